"""OpenAI's chat completions, under /v1."""
