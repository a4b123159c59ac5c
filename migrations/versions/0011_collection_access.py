"""Who may see each collection and document."""

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    pass
