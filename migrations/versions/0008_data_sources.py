"""Groups, the audit log, and data sources."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "groups",
        sa.Column("id", sa.Uuid),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.PrimaryKeyConstraint("id", name="pk_groups"),
        sa.UniqueConstraint("folded_name", name="uq_groups_folded_name"),
    )
    op.create_table(
        "memberships",
        sa.Column("user_id", sa.Uuid),
        sa.Column("group_id", sa.Uuid),
        sa.PrimaryKeyConstraint("user_id", "group_id", name="pk_memberships"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_memberships_user_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_memberships_group_id", ondelete="CASCADE"),
    )
    op.create_index("ix_memberships_group_id", "memberships", ["group_id"])
    op.create_table(
        "audit",
        sa.Column("id", sa.BigInteger, sa.Identity()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("actor_id", sa.Uuid),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("target_id", sa.Uuid),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("duration_ms", sa.Integer),
        sa.Column("detail", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_target_id_id", "audit", ["target_id", "id"])
    op.create_table(
        "data_sources",
        sa.Column("id", sa.Uuid),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("sealed_url", sa.Text),
        sa.Column("address", sa.Text),
        sa.Column("can_write", sa.Boolean, nullable=False),
        sa.Column("document_id", sa.Uuid),
        sa.Column("file_key", sa.Text),
        sa.Column("notation", JSONB),
        sa.Column("warnings", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("inspected", JSONB, nullable=False),
        sa.Column("grant", JSONB),
        sa.Column("visibility", sa.Text, nullable=False),
        sa.Column("notes", JSONB, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("refreshed_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.PrimaryKeyConstraint("id", name="pk_data_sources"),
        sa.UniqueConstraint("folded_name", name="uq_data_sources_folded_name"),
        sa.UniqueConstraint("document_id", name="uq_data_sources_document_id"),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_data_sources_document_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "data_source_groups",
        sa.Column("source_id", sa.Uuid),
        sa.Column("group_id", sa.Uuid),
        sa.PrimaryKeyConstraint("source_id", "group_id", name="pk_data_source_groups"),
        sa.ForeignKeyConstraint(
            ["source_id"], ["data_sources.id"], name="fk_data_source_groups_source_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_data_source_groups_group_id", ondelete="CASCADE"),
    )
    op.create_index("ix_data_source_groups_group_id", "data_source_groups", ["group_id"])
