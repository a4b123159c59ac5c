"""Questions to connected databases."""
