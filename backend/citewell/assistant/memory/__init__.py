"""What a model is told of a conversation, and keeping that within its context."""
