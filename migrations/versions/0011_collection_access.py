"""Who may see each collection and document."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("collections", sa.Column("group_ids", sa.ARRAY(sa.Uuid), nullable=False, server_default="{}"))
    op.add_column("documents", sa.Column("group_ids", sa.ARRAY(sa.Uuid)))
    op.add_column("conversations", sa.Column("title_documents", sa.ARRAY(sa.Uuid), nullable=False, server_default="{}"))
    op.create_table(
        "deleted_documents",
        sa.Column("id", sa.Uuid),
        sa.Column("collection_id", sa.Uuid, nullable=False),
        sa.Column("visibility", sa.Text, nullable=False),
        sa.Column("collection_group_ids", sa.ARRAY(sa.Uuid), nullable=False),
        sa.Column("group_ids", sa.ARRAY(sa.Uuid)),
        sa.Column("name", sa.Text),
        sa.Column("sha256", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_deleted_documents"),
    )
    op.create_index(
        "ix_deleted_documents_collection_id",
        "deleted_documents",
        ["collection_id"],
        postgresql_where=sa.text("name IS NOT NULL"),
    )
