"""Spreadsheets and delimited text: their raw rows, and how a person sees them."""
