"""Open protocols over the one pipeline: OpenAI's chat completions, MCP and A2A."""
