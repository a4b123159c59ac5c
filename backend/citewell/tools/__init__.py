"""What a model can call, and the one executor that runs it."""
