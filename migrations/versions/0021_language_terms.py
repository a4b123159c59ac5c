"""Passages in other languages gain their stems. A worker adds them, and until then their plain terms are searched."""

from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.execute(
        "INSERT INTO pgqueuer (priority, status, entrypoint) "
        "SELECT 0, 'queued', 'restem-chunks' WHERE EXISTS (SELECT FROM chunks)"
    )
