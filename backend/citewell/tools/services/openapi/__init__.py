"""Reading OpenAPI 3 and Swagger 2 files into operations."""
