"""Term counts become postings, kept apart by who may see them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0022"
down_revision = "0021"

BLOCK = 2048


def postings_of(rows: str, *, into: str, direction: str = "1") -> str:
    """`rows` selects chunks, each with its document's `collection_id` and `group_ids`."""
    return f"""
        WITH source AS NOT MATERIALIZED ({rows})
        INSERT INTO {into} (term, collection_id, group_ids, block, count, postings)
        SELECT lexeme COLLATE "C", collection_id, group_ids, id / {BLOCK}, {direction} * count(*),
            string_agg(int8send((id << 24) + (cardinality(positions) << 16) + least(length, 65535)), '')
        FROM source, unnest(terms) GROUP BY 1, 2, 3, 4
        UNION ALL
        SELECT term, collection_id, group_ids, 0, {direction} * sum(count), ''
        FROM source, LATERAL (VALUES ('#chunks', 1), ('#length', length)) AS totals (term, count) GROUP BY 1, 2, 3
    """


def chunks_in(chunks: str, documents: str = "documents") -> str:
    return (
        "SELECT chunk.id, terms, length, collection_id, group_ids "
        f"FROM {chunks} AS chunk JOIN {documents} AS document ON document.id = chunk.document_id"
    )


def moved_chunks(documents: str) -> str:
    return f"{chunks_in('chunks', documents)} WHERE chunk.document_id = ANY(moved)"


FUNCTIONS = [
    f"""
    CREATE FUNCTION count_terms() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        direction int := TG_ARGV[0];
    BEGIN
        -- So that no document moves between this reading of its audience and the commit.
        PERFORM FROM documents WHERE id IN (SELECT document_id FROM changed) ORDER BY id FOR SHARE;
        IF FOUND THEN
            {postings_of(chunks_in("changed"), into="term_count_changes", direction="direction")};
        END IF;
        RETURN NULL;
    END $$
    """,
    f"""
    CREATE FUNCTION move_terms() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        moved uuid[] := ARRAY(
            SELECT id FROM (
                SELECT id, collection_id, group_ids FROM later EXCEPT SELECT id, collection_id, group_ids FROM earlier
            ) AS different
        );
    BEGIN
        IF cardinality(moved) > 0 THEN
            {postings_of(moved_chunks("earlier"), into="term_count_changes", direction="-1")};
            {postings_of(moved_chunks("later"), into="term_count_changes")};
        END IF;
        RETURN NULL;
    END $$
    """,
    """
    CREATE FUNCTION delete_chunks() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        -- A cascade would come after the document has gone, and its audience with it.
        IF EXISTS (SELECT FROM chunks WHERE document_id = OLD.id) THEN
            DELETE FROM chunks WHERE document_id = OLD.id;
        END IF;
        RETURN OLD;
    END $$
    """,
    """
    CREATE FUNCTION postings_without(held bytea, removed bytea) RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
    DECLARE
        place int;
    BEGIN
        IF removed IS NULL THEN
            RETURN held;
        END IF;
        -- The usual case, and many times quicker than a query. A match across two postings is no match.
        place := position(removed IN held);
        IF place % 8 = 1 THEN
            RETURN overlay(held PLACING '' FROM place FOR length(removed));
        END IF;
        RETURN coalesce(string_agg(posting, ''), '') FROM (
            SELECT substr(held, start, 8) AS posting FROM generate_series(1, length(held), 8) AS start
            EXCEPT ALL SELECT substr(removed, start, 8) FROM generate_series(1, length(removed), 8) AS start
        ) AS kept;
    END $$
    """,
]


def upgrade() -> None:
    op.execute("DROP FUNCTION count_terms CASCADE")
    op.drop_index("ix_chunks_terms")
    for table in ("term_counts", "term_count_changes"):
        op.drop_table(table)
        op.create_table(
            table,
            sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
            sa.Column("block", sa.BigInteger, nullable=False),
            sa.Column("count", sa.BigInteger, nullable=False),
            sa.Column("collection_id", sa.Uuid, nullable=False),
            sa.Column("group_ids", ARRAY(sa.Uuid)),
            sa.Column("term", sa.Text(collation="C"), nullable=False),
            sa.Column("postings", sa.LargeBinary, nullable=False),
        )
        # Compressing them at every write would cost more than it saves.
        op.execute(f"ALTER TABLE {table} ALTER COLUMN postings SET STORAGE EXTERNAL")
    op.execute(postings_of(chunks_in("chunks"), into="term_counts"))
    for table in ("term_counts", "term_count_changes"):
        op.create_index(f"ix_{table}_term_block", table, ["term", "block"])

    for function in FUNCTIONS:
        op.execute(function)
    for event, rows in (("insert", "new"), ("delete", "old"), ("update", "old"), ("update", "new")):
        op.execute(
            f"CREATE TRIGGER count_{rows}_terms_on_{event} AFTER {event} ON chunks REFERENCING {rows} TABLE AS changed "
            f"FOR EACH STATEMENT EXECUTE FUNCTION count_terms('{1 if rows == 'new' else -1}')"
        )
    op.execute(
        "CREATE TRIGGER move_terms AFTER UPDATE ON documents REFERENCING OLD TABLE AS earlier NEW TABLE AS later "
        "FOR EACH STATEMENT EXECUTE FUNCTION move_terms()"
    )
    op.execute("CREATE TRIGGER delete_chunks BEFORE DELETE ON documents FOR EACH ROW EXECUTE FUNCTION delete_chunks()")
