"""Ratings, gaps, and the answers that admins write."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import JSONB

revision = "0019"
down_revision = "0018"

_INDEXED = {
    "ratings": ("conversation_id", "user_id"),
    "gaps": ("document_id",),
    "gap_questions": ("conversation_id", "gap_id", "wording", "created_at"),
    "gap_answers": ("document_id",),
}


def upgrade() -> None:
    op.add_column("runs", sa.Column("asker", JSONB))
    op.create_table(
        "ratings",
        sa.Column("id", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("run_id", sa.Uuid, nullable=False),
        sa.Column("conversation_id", sa.Uuid, nullable=False),
        sa.Column("user_id", sa.Uuid),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("actor", "thumb", "comment", "question", "outcome", "answer", "sources")
        ),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.PrimaryKeyConstraint("id", name="pk_ratings"),
        sa.UniqueConstraint("run_id", name="uq_ratings_run_id"),
        _refers("ratings", "conversation_id", "conversations.id"),
        _refers("ratings", "user_id", "users.id"),
    )
    op.create_table(
        "gaps",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("is_dismissed", sa.Boolean, nullable=False),
        sa.Column("document_id", sa.Uuid),
        sa.PrimaryKeyConstraint("id", name="pk_gaps"),
        _refers("gaps", "document_id", "documents.id", "SET NULL"),
    )
    op.create_table(
        "gap_questions",
        sa.Column("run_id", sa.Uuid, nullable=False),
        sa.Column("conversation_id", sa.Uuid, nullable=False),
        sa.Column("gap_id", sa.Uuid),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("wording", sa.Text, nullable=False),
        sa.Column("asker", JSONB, nullable=False),
        sa.Column("is_refused", sa.Boolean, nullable=False),
        sa.Column("is_disliked", sa.Boolean, nullable=False),
        sa.Column("rejected_quotes", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("rejected_at", sa.DateTime(timezone=True)),
        sa.Column("embedder", sa.Text),
        sa.Column("embedding", HALFVEC()),
        sa.Column("checked_at", sa.DateTime(timezone=True)),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="pk_gap_questions"),
        _refers("gap_questions", "conversation_id", "conversations.id"),
        _refers("gap_questions", "gap_id", "gaps.id", None),
    )
    op.create_table(
        "gap_answers",
        sa.Column("run_id", sa.Uuid, nullable=False),
        sa.Column("document_id", sa.Uuid, nullable=False),
        sa.Column("reply", JSONB, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.PrimaryKeyConstraint("run_id", name="pk_gap_answers"),
        _refers("gap_answers", "run_id", "gap_questions.run_id"),
        _refers("gap_answers", "document_id", "documents.id"),
    )
    op.create_table(
        "written_answers",
        sa.Column("document_id", sa.Uuid, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("questions", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("document_id", name="pk_written_answers"),
        _refers("written_answers", "document_id", "documents.id"),
    )
    for table, columns in _INDEXED.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])


def _refers(table: str, column: str, target: str, on_delete: str | None = "CASCADE") -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=f"fk_{table}_{column}", ondelete=on_delete)
