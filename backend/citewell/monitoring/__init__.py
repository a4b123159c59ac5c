"""Metrics, traces and the form of the log."""
