"""The guarded loop in which a chat model writes an answer. It needs no database."""
