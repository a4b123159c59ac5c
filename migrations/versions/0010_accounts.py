"""Roles, profiles, API keys and outside identities."""

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pass
