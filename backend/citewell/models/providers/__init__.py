"""Chat services. Each provider's module is imported at its first use, because the SDKs take seconds to load."""
