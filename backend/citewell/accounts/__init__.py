"""Users, their sessions and rate limits."""
