"""Services that offer tools, and the switches of each tool."""

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    pass
