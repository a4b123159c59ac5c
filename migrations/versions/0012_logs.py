"""The audit and system logs, and what the dashboard counts."""

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    pass
