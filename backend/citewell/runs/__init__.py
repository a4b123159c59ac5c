"""Runs: work that reports numbered events, which any replica can follow."""
