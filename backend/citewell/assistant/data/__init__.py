"""Answers from connected databases, with or without a chat model."""
