"""Widgets that other sites embed."""
