"""Citewell as an MCP server."""
