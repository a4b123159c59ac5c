"""PostgreSQL describes both sides. Alembic's own comparison passes over checks, primary keys and an index's WHERE."""

import importlib
import pkgutil

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import text

import citewell.db
from citewell.db.base import Table
from citewell.db.connection import Database
from citewell.db.migrate import alembic_config

# Constraints go by what they say, since the early migrations left their names to PostgreSQL.
DESCRIBE = text("""
    WITH ours AS (
        SELECT oid, relname FROM pg_class WHERE relnamespace = to_regnamespace(current_schema()) AND relkind = 'r'
        AND relname NOT LIKE 'pgqueuer%' AND relname <> 'alembic_version'
    )
    SELECT concat_ws(
        ' ', relname || '.' || attname, format_type(atttypid, atttypmod), nullif(attcollation, 0)::regcollation,
        CASE WHEN attnotnull THEN 'NOT NULL' END, pg_get_expr(adbin, adrelid), attidentity, attgenerated
    )
    FROM ours JOIN pg_attribute ON attrelid = ours.oid AND attnum > 0 AND NOT attisdropped
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL
    SELECT relname || ' ' || pg_get_constraintdef(pg_constraint.oid)
    FROM ours JOIN pg_constraint ON conrelid = ours.oid AND contype <> 'n'
    UNION ALL
    SELECT pg_get_indexdef(indexrelid, 0, true) FROM ours JOIN pg_index ON indrelid = ours.oid
    WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND conrelid = indrelid)
""")


@pytest.fixture(scope="module")
async def connection(databases):
    async with databases.fresh() as url:
        database = Database(url)
        async with database.engine.connect() as connection:
            yield connection
        await database.close()


@pytest.fixture(scope="module")
async def modelled(connection):
    for module in pkgutil.iter_modules(citewell.db.__path__, "citewell.db."):
        importlib.import_module(module.name)
    await connection.execute(text("CREATE SCHEMA modelled"))
    await connection.execute(text("SET LOCAL search_path = modelled, public"))
    await connection.run_sync(Table.metadata.create_all, checkfirst=False)
    return await described(connection)


async def described(connection):
    try:
        return set(await connection.scalars(DESCRIBE))
    finally:
        await connection.rollback()


async def test_the_tables_equal_the_migrations(connection, modelled):
    migrated = await described(connection)

    assert not migrated ^ modelled, "\n".join(
        f"Only the {'models' if line in modelled else 'migrations'} have {line}" for line in sorted(migrated ^ modelled)
    )


@pytest.mark.parametrize(
    "drift",
    [
        "CREATE TABLE stray (id int)",
        "ALTER TABLE chunks DROP COLUMN page",
        "ALTER TABLE chunks ALTER page TYPE bigint",
        "ALTER TABLE chunks ALTER page SET NOT NULL",
        "ALTER TABLE chunks ALTER place SET DEFAULT '[]'",
        "ALTER TABLE chunks ALTER id DROP IDENTITY",
        'ALTER TABLE chunks ALTER text TYPE text COLLATE "C"',
        "ALTER TABLE chunks ADD CHECK (page > 0)",
        "ALTER TABLE chunks DROP CONSTRAINT uq_chunks_document_id_position",
        "ALTER TABLE chunk_embeddings DROP CONSTRAINT chunk_embeddings_pkey",
        "ALTER TABLE checkpoints DROP CONSTRAINT fk_checkpoints_run_id, ADD FOREIGN KEY (run_id) REFERENCES runs",
        "DROP INDEX ix_index_generations_status; CREATE UNIQUE INDEX ix_index_generations_status "
        "ON index_generations (status)",
    ],
)
async def test_a_drift_is_seen(connection, drift):
    before = await described(connection)
    for statement in drift.split(";"):
        await connection.execute(text(statement))

    assert await described(connection) != before


def test_the_migrations_form_one_line():
    scripts = list(ScriptDirectory.from_config(alembic_config()).walk_revisions())

    assert [script.revision for script in scripts] == [f"{number:04}" for number in range(len(scripts), 0, -1)]
    assert [script.down_revision for script in scripts] == [*(script.revision for script in scripts[1:]), None]
