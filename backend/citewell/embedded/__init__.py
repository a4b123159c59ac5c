"""PostgreSQL and Redis, run by Citewell itself when the operator names none."""
