"""Turns a CSV file or a workbook into an SQLite database with typed columns."""
