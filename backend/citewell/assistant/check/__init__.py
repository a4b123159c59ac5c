"""Holds a written answer to its sources, sentence by sentence."""
