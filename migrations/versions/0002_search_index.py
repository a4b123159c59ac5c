"""The search index."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import ARRAY, TSVECTOR
from sqlalchemy.exc import DBAPIError

from citewell.core.errors import SetupError

revision = "0002"
down_revision = "0001"

# A trigger, so that the counts stay exact however chunks go, by a cascade too.
COUNT_TERMS = """
CREATE FUNCTION count_terms() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    direction int := CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END;
BEGIN
    INSERT INTO term_count_changes (term, count)
    SELECT term, direction * count(*) FROM (SELECT unnest(tsvector_to_array(terms)) AS term FROM changed) held
    GROUP BY term
    UNION ALL SELECT '#chunks', direction * count(*) FROM changed HAVING count(*) > 0
    UNION ALL SELECT '#length', direction * sum(length) FROM changed HAVING count(*) > 0;
    RETURN NULL;
END $$
"""


def upgrade() -> None:
    _enable_pgvector()
    op.create_table(
        "index_generations",
        sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("dimensions", sa.Integer, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    )
    op.create_index(
        "ix_index_generations_status",
        "index_generations",
        ["status"],
        unique=True,
        postgresql_where=sa.text("status = 'active'"),
    )
    op.create_table(
        "chunks",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column("document_id", sa.Uuid, sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("heading", ARRAY(sa.Text), nullable=False),
        sa.Column("page", sa.Integer),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("content_hash", sa.Text, nullable=False),
        sa.Column("terms", TSVECTOR, nullable=False),
        sa.Column("length", sa.Integer, nullable=False),
        sa.UniqueConstraint("document_id", "position", name="uq_chunks_document_id_position"),
    )
    # Scoring reads the terms of thousands of chunks and the text of none, so the text is what leaves a large row.
    op.execute("ALTER TABLE chunks ALTER COLUMN terms SET STORAGE MAIN")
    op.create_index("ix_chunks_terms", "chunks", ["terms"], postgresql_using="gin")
    op.create_table(
        "chunk_embeddings",
        sa.Column("chunk_id", sa.BigInteger, sa.ForeignKey("chunks.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "generation_id", sa.Integer, sa.ForeignKey("index_generations.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("embedding", HALFVEC(), nullable=False),
    )
    op.create_table(
        "term_counts",
        sa.Column("term", sa.Text(collation="C"), primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "term_count_changes",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column("term", sa.Text(collation="C"), nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
    )
    op.create_index("ix_term_count_changes_term", "term_count_changes", ["term"])
    op.execute(COUNT_TERMS)
    for event, rows in (("insert", "NEW"), ("delete", "OLD")):
        op.execute(
            f"CREATE TRIGGER count_terms_on_{event} AFTER {event} ON chunks REFERENCING {rows} TABLE AS changed "
            "FOR EACH STATEMENT EXECUTE FUNCTION count_terms()"
        )


def _enable_pgvector() -> None:
    connection = op.get_bind()
    if not connection.scalar(sa.text("SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'")):
        raise SetupError(
            "This PostgreSQL server does not have the pgvector extension. "
            "Install pgvector 0.8.1 or later on it, then start Citewell again."
        )
    try:
        op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) != "42501":
            raise
        raise SetupError(
            "Citewell's database login may not enable pgvector. "
            "Run `CREATE EXTENSION vector;` in this database as a superuser, then start Citewell again."
        ) from error
