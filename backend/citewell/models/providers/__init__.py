"""Chat services. Each provider's module is imported at its first use, because an SDK takes seconds to load."""
