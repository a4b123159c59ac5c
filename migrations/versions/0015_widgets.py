"""Widgets, with their origins and collections."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "widgets",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("origins", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("collection_ids", sa.ARRAY(sa.Uuid), nullable=False),
        sa.Column("data_source_ids", sa.ARRAY(sa.Uuid), nullable=False),
        sa.Column("tools", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("group_ids", sa.ARRAY(sa.Uuid), nullable=False),
        sa.Column("allows_anonymous", sa.Boolean, nullable=False),
        sa.Column("sealed_secret", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_widgets"),
    )
