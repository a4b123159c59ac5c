"""`citewell eval`."""
