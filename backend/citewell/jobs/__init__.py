"""Durable background jobs, kept in PostgreSQL."""
