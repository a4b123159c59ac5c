"""Who may see each collection and document."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("collections", sa.Column("group_ids", sa.ARRAY(sa.Uuid), nullable=False, server_default="{}"))
    op.add_column("documents", sa.Column("group_ids", sa.ARRAY(sa.Uuid)))
    op.add_column("conversations", sa.Column("title_documents", sa.ARRAY(sa.Uuid), nullable=False, server_default="{}"))
    # A title that a person gave cannot be told from a model's here, so both are taken for a model's.
    op.execute(
        """
        UPDATE conversations SET title_documents = opening.documents
        FROM (
            SELECT DISTINCT ON (conversation_id) conversation_id, documents
            FROM runs WHERE query IS NOT NULL ORDER BY conversation_id, created_at
        ) AS opening
        WHERE opening.conversation_id = conversations.id AND is_titled AND opening.documents <> '{}'
        """
    )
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
