"""Judging answers: feedback, gaps, question sets and the playground."""
