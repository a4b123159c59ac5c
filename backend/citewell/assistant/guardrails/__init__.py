"""The middleware that comes with Citewell, and the loading of an operator's own."""
