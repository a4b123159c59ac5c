"""Citewell as an A2A agent. Only `routes` is imported at the start, since the SDK takes seconds to load."""
