"""Backing up a whole installation, and restoring it."""
