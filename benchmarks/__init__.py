"""Measurements of a real server. Run each as `python -m benchmarks.NAME`."""
