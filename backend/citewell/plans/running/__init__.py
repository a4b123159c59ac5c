"""Running a plan: each step is a run of its own, and the plan moves on whenever one ends."""
