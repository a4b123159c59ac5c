"""Users, their groups, sessions and rate limits, and the audit log."""
