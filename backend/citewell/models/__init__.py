"""Adapters for the models that embed, rerank and read."""
