"""Collections that follow a server folder or an S3 prefix."""
