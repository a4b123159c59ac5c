"""Services that offer tools, and the switches of each tool."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "tool_services",
        sa.Column("id", sa.Uuid),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("sealed_headers", JSONB, nullable=False),
        sa.Column("forward_headers", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("forward_cookies", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("skipped", JSONB, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("refreshed_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.PrimaryKeyConstraint("id", name="pk_tool_services"),
        sa.UniqueConstraint("folded_name", name="uq_tool_services_folded_name"),
    )
    op.create_table(
        "tools",
        sa.Column("owner", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("service_id", sa.Uuid),
        sa.Column("operation", sa.Text),
        sa.Column("definition", sa.Text),
        sa.Column("enabled", sa.Boolean),
        sa.Column("risk", sa.Text),
        sa.Column("visibility", sa.Text, nullable=False),
        sa.Column("group_ids", sa.ARRAY(sa.Uuid), nullable=False),
        sa.Column("exposed", sa.Boolean, nullable=False),
        sa.Column("reviewed", sa.Text),
        sa.PrimaryKeyConstraint("owner", "name", name="pk_tools"),
        sa.ForeignKeyConstraint(["service_id"], ["tool_services.id"], name="fk_tools_service_id", ondelete="CASCADE"),
    )
    op.create_index("ix_tools_service_id", "tools", ["service_id"])
    op.create_index("ix_tools_name", "tools", ["name"], unique=True, postgresql_where=sa.text("service_id IS NOT NULL"))
