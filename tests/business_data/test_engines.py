"""Inspecting and querying each real engine."""

import asyncio
import json
import threading

import asyncpg
import msgspec
import pytest
from sqlalchemy import text

from citewell.business_data.engines import QueryError, QueryTimeoutError
from citewell.business_data.engines.cells import MAX_CELL_CHARACTERS
from citewell.business_data.engines.engine import MAX_CONCURRENT_QUERIES
from citewell.business_data.guard import GuardedSql
from citewell.business_data.schema import Join
from tests.support.business import DIALECTS
from tests.support.waiting import eventually

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
# Type, value, and the cell that it must become.
CELLS = {
    "postgres": [
        ("date", "'2024-02-29'", "2024-02-29"),
        ("date", "'infinity'", "infinity"),
        ("timestamp", "'2024-02-29 10:00:00.123456'", "2024-02-29 10:00:00.123456"),
        ("numeric", "12345678901234567.89", "12345678901234567.89"),
        ("numeric", "19.90", 19.9),
        ("numeric", "'NaN'", "NaN"),
        ("money", "12.5", 12.5),
        ("bigint", "9007199254740993", "9007199254740993"),
        ("float8", "'-Infinity'", "-Infinity"),
        ("real", "0.1", 0.1),
        ("interval", "'1 year 2 months 03:00'", "1 year 2 mons 03:00:00"),
        ("uuid", f"'{UUID}'", UUID),
        ("bytea", "'\\x00ff'", "\\x00ff"),
        ("boolean", "false", False),
        ("jsonb", "'{\"a\": 12345678901234567.89}'", '{"a": 12345678901234567.89}'),
        ("int[]", "'{1,NULL}'", "[1,null]"),
        ("int4range", "'[1,3)'", "[1,3)"),
        ("text", "NULL", None),
    ],
    "mysql": [
        ("DATE", "'2024-02-29'", "2024-02-29"),
        ("DATETIME(6)", "'2024-02-29 10:00:00.123456'", "2024-02-29 10:00:00.123456"),
        ("DECIMAL(20, 2)", "12345678901234567.89", "12345678901234567.89"),
        ("DECIMAL(20, 2)", "19.90", 19.9),
        ("BIGINT UNSIGNED", "18446744073709551615", "18446744073709551615"),
        ("TIME", "'-100:00:01'", "-100:00:01"),
        ("BLOB", "x'00ff'", "\\x00ff"),
        ("BIT(8)", "b'101'", 5),
        ("JSON", "'{\"a\": 1}'", '{"a": 1}'),
        ("TEXT CHARACTER SET utf8mb4", "'a\\0b 😀'", "a\ufffdb 😀"),
        ("TEXT", "NULL", None),
    ],
    "sqlite": [
        ("DATE", "'2024-02-29'", "2024-02-29"),
        ("INTEGER", "9007199254740993", "9007199254740993"),
        ("REAL", "9e999", "Infinity"),
        ("NUMERIC", "19.90", 19.9),
        ("BLOB", "x'00ff'", "\\x00ff"),
        ("TEXT", "CAST(x'6100ff' AS TEXT)", "a\ufffd\ufffd"),
        ("TEXT", "NULL", None),
    ],
}
DIGITS = ["CREATE TABLE digits (n INT)", "INSERT INTO digits VALUES " + ", ".join(f"({n})" for n in range(10))]
ENDLESS = f"SELECT SUM({' + '.join(f'd{n}.n' for n in range(12))}) FROM {', '.join(f'digits d{n}' for n in range(12))}"
RUNNING = {
    "postgres": "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'citewell'",
    "mysql": "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT SUM%'",
}


def kinds(table):
    return {column.name: column.kind for column in table.columns}


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_every_value_becomes_storable_json_with_no_digit_lost(business, database, dialect):
    types, values, cells = zip(*CELLS[dialect], strict=True)
    source = await business.open(
        dialect,
        f"CREATE TABLE things ({', '.join(f'c{at} {name}' for at, name in enumerate(types))})",
        f"INSERT INTO things VALUES ({', '.join(values)})",
    )

    result = await source.run("SELECT * FROM things")

    assert [(cell, type(cell)) for cell in result.rows[0]] == [(cell, type(cell)) for cell in cells]
    assert (result.kinds[0], result.kinds[3], result.kinds[-1]) == ("date", "number", "text")
    async with database.session() as session:
        encoded = msgspec.json.encode(result.rows).decode()
        stored = await session.scalar(text("SELECT CAST(CAST(:rows AS text) AS jsonb)::text"), {"rows": encoded})
    assert json.loads(stored) == [list(cells)]


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_inspection_finds_tables_views_keys_and_kinds(business, dialect):
    source = await business.open(
        dialect,
        "CREATE TABLE makers (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, a INT, b INT, UNIQUE (a, b))",
        "CREATE TABLE parts (maker INT, n INT, price DECIMAL(6, 2), weight FLOAT, made DATE, seen TIMESTAMP, "
        "is_sold BOOLEAN, PRIMARY KEY (maker, n), FOREIGN KEY (maker) REFERENCES makers (id))",
        "CREATE VIEW prices AS SELECT price FROM parts",
    )

    makers, parts, prices = source.schema.tables
    assert [column.name for column in makers.columns if column.is_unique] == ["id", "code"]
    assert (parts.primary_key, parts.namespace) == (["maker", "n"], None)
    assert list(kinds(parts).values()) == ["integer", "integer", "decimal", "decimal", "date", "datetime", "boolean"]
    assert kinds(prices) == {"price": "decimal"}
    assert source.schema.joins == [Join("parts", ["maker"], "makers", ["id"])]
    assert (await source.run(f"SELECT n FROM {source.schema.default_namespace}.parts")).columns == ["n"]


async def test_postgres_schemas_comments_enums_and_partitions(business):
    source = await business.open(
        "postgres",
        "CREATE TYPE mood AS ENUM ('glad')",
        "CREATE DOMAIN quantity AS int",
        "CREATE TABLE teams (id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE teams_all PARTITION OF teams DEFAULT",
        'CREATE SCHEMA "HR"',
        'CREATE TABLE "HR".pay (team int REFERENCES teams, mood mood, sum money, days quantity, id uuid)',
        'CREATE UNIQUE INDEX ON "HR".pay (team) WHERE days > 0',
        """COMMENT ON TABLE "HR".pay IS 'Wages'""",
        """COMMENT ON COLUMN "HR".pay.team IS 'Who earns'""",
        "INSERT INTO teams VALUES (1)",
        """INSERT INTO "HR".pay VALUES (1, 'glad', 2, 3)""",
    )

    pay, teams = source.schema.tables
    assert (pay.full_name, teams.full_name) == ("HR.pay", "teams")
    assert (pay.description, pay.columns[0].description, pay.columns[0].is_unique) == ("Wages", "Who earns", False)
    assert list(kinds(pay).values()) == ["integer", "text", "decimal", "integer", "other"]
    assert source.schema.joins == [Join("HR.pay", ["team"], "teams", ["id"])]
    assert (await source.run("SELECT * FROM pay")).rows == [[1, "glad", 2, 3, None]]


async def test_mysql_comments_enums_and_a_broken_view(business):
    source = await business.open(
        "mysql",
        "CREATE TABLE pay (mood ENUM('glad') COMMENT 'How it feels') COMMENT 'Wages'",
        "CREATE TABLE gone (id INT)",
        "CREATE VIEW broken AS SELECT id FROM gone",
        "DROP TABLE gone",
    )

    [pay] = source.schema.tables
    assert (pay.description, pay.columns[0].description, kinds(pay)) == ("Wages", "How it feels", {"mood": "text"})


async def test_sqlite_columns_get_the_kind_of_what_they_hold(business):
    source = await business.open(
        "sqlite",
        "CREATE TABLE Makers (Id INTEGER PRIMARY KEY)",
        "CREATE TABLE things (maker REFERENCES MAKERS, price, name STRING, day TEXT, moment TEXT, zip TEXT, "
        "seconds DATETIME, lost REFERENCES nowhere (id), empty DATE)",
        "INSERT INTO things VALUES (1, 2, 'a', '2024-01-31', '2024-01-31T10:00:00Z', '01234', 1700000000, 1, NULL), "
        "(1, 2.5, '2024-01-31', '', '2024-01-31', '99999', NULL, 1, NULL)",
        "CREATE VIEW broken AS SELECT id FROM nowhere",
    )

    _, things = source.schema.tables
    assert " ".join(kinds(things).values()) == "integer decimal text date datetime text integer integer date"
    assert source.schema.joins == [Join("things", ["maker"], "Makers", ["Id"])]


async def test_sqlite_cannot_be_made_to_open_another_file(business):
    source = await business.open("sqlite", *DIGITS)
    other = business.folder / "other.db"

    for sql in (f"VACUUM INTO '{other}'", f"ATTACH '{other}' AS other"):
        with pytest.raises(QueryError, match="authoriz"):
            await source.engine.run(GuardedSql(shown=sql, statement=sql, max_rows=1), seconds=20)
    assert not other.exists()


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_giant_cells_and_results_are_cut(business, dialect):
    source = await business.open(
        dialect, *DIGITS, "CREATE TABLE pages (body TEXT)", f"INSERT INTO pages VALUES ('{'x' * 60_000}')"
    )

    result = await source.run("SELECT body FROM pages, digits a, digits b, digits c WHERE c.n < 2", max_rows=1000)

    assert result.rows[0] == ["x" * (MAX_CELL_CHARACTERS - 1) + "…"]
    assert (len(result.rows), result.is_cut) == (124, True)


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_slow_query_is_stopped_by_the_timeout_or_by_cancelling(business, dialect):
    source = await business.open(dialect, *DIGITS)

    async def running():
        if dialect == "sqlite":
            return sum(thread.name.startswith("data-source") for thread in threading.enumerate())
        return len(await business.execute(source.url, RUNNING[dialect]))

    async def until_running(count):
        async def probe():
            return await running() == count

        await eventually(probe)

    with pytest.raises(QueryTimeoutError, match=r"0\.1 s"):
        await source.run(ENDLESS, seconds=0.1)
    await until_running(0)

    queries = [asyncio.create_task(source.run(ENDLESS, seconds=600)) for _ in range(MAX_CONCURRENT_QUERIES + 2)]
    try:
        await until_running(MAX_CONCURRENT_QUERIES)
    finally:
        for query in queries:
            query.cancel()
    await source.engine.close()
    await until_running(0)
    assert (await source.run("SELECT COUNT(*) FROM digits")).rows == [[10]]


@pytest.mark.slow
async def test_postgres_ends_a_query_whose_cancellation_it_missed(business, monkeypatch):
    source = await business.open("postgres", *DIGITS)
    monkeypatch.setattr(asyncpg.Connection, "_cancel_current_command", lambda *_: None)
    query = asyncio.create_task(source.run(ENDLESS, seconds=600))
    await eventually(lambda: business.execute(source.url, f"{RUNNING['postgres']} AND query LIKE 'SELECT left(%'"))
    await asyncio.sleep(0.5)

    query.cancel()
    await source.engine.close()

    async def has_ended():
        return not await business.execute(source.url, RUNNING["postgres"])

    assert await eventually(has_ended, timeout=10)
