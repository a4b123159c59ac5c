"""Tools that another system offers: an HTTP API, an MCP server or an A2A agent."""
