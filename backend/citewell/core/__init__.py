"""Configuration, errors and events: what every other package shares."""
