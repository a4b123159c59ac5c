"""Plans: saved jobs of several steps, and their runs."""
