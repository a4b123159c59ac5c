"""Citewell from Python, with no web server, database or local model. `citewell` exports what is public."""
