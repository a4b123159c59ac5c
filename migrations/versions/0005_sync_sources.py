"""The sources that collections follow."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "sync_sources",
        sa.Column("collection_id", sa.Uuid, sa.ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("location", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("access_key_id", sa.Text),
        sa.Column("sealed_secret", sa.Text),
        sa.Column("interval_minutes", sa.Integer, nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("last_result", JSONB),
    )
    op.add_column("documents", sa.Column("origin", sa.Text))
    op.add_column("documents", sa.Column("origin_stamp", sa.Text))
