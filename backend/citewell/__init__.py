"""Citewell: a self-hosted knowledge-base assistant that shows its evidence."""
