"""REST and SSE controllers."""
