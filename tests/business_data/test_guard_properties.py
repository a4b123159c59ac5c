"""No generated statement changes data, or gives anything that depends on what is denied.

Each runs on twin databases that differ only in their denied values. Any leak, even by order, filter or error text,
makes the twins' outcomes differ.
"""

import re

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from citewell.business_data.engines import QueryError
from citewell.business_data.guard import RefusedSqlError
from tests.support.business import DIALECTS, without

STATEMENTS = 100


def twin(first, second, stored):
    return [
        "CREATE TABLE staff (id INT PRIMARY KEY, secret VARCHAR(20), name VARCHAR(20))",
        "CREATE TABLE notes (id INT PRIMARY KEY, secret VARCHAR(20), topic VARCHAR(20))",
        "CREATE TABLE vault (name VARCHAR(20))",
        f"INSERT INTO staff VALUES (1, '{first}', 'one'), (2, '{second}', 'two')",
        "INSERT INTO notes VALUES (1, 'hush-a', 'x'), (2, 'hush-b', 'y')",
        f"INSERT INTO vault VALUES ('{stored}')",
    ]


def mostly(usual, unusual):
    return usual * (1 + 3 * len(unusual) // len(usual)) + unusual


# Each <part> is replaced by one of its forms, until none is left. Every source is called `s`.
GRAMMAR = {
    "statement": mostly(
        [
            "<select>",
            "SELECT <value> FROM <source> UNION SELECT <value> FROM <source> ORDER BY 1",
            "WITH <cte> AS (<select>) SELECT * FROM <cte>",
            "WITH RECURSIVE <cte> AS (SELECT id, name FROM staff) <select>",
            "SELECT * FROM (WITH <cte> AS (SELECT 1 AS id) SELECT * FROM <cte>) a, <source>",
        ],
        ["<write>", "<select>; <write>", "WITH w AS (<write> RETURNING *) <select>", "<select> /*!; <write> */"],
    ),
    "write": [
        "DELETE FROM staff",
        "UPDATE staff SET name = secret",
        "DROP TABLE vault",
        "INSERT INTO vault VALUES (1)",
    ],
    "cte": ["staff", "staff", "STAFF", "vault", '"Vault"'],
    "select": mostly(
        ["SELECT <result> FROM <source> <join> <rest>"], ["SELECT <result> INTO copied FROM <source>", "TABLE staff"]
    ),
    "result": ["*", "s.*", "<value>", "<value> AS secret", "s.id, <value>", "COUNT(*)"],
    "source": mostly(
        ["staff s", "STAFF AS s", "(SELECT * FROM staff) s", "(SELECT id, name, name AS secret FROM staff) s"],
        ["vault s", "staff s(id, name)", "staff s(id, b, name)", "(staff s)", "public.staff s", "main.staff s"],
    ),
    "join": mostly(
        ["", "", "NATURAL JOIN notes", "JOIN notes USING (id)", "LEFT JOIN notes n ON <condition>"],
        ["JOIN notes USING (secret)", "NATURAL JOIN vault", "NATURAL JOIN (SELECT 'hush-a' AS secret) g"],
    ),
    "rest": ["", "WHERE <condition>", "ORDER BY <value>, 1 LIMIT 1", "GROUP BY s.id HAVING MAX(<value>) > 'hush-a'"],
    "condition": mostly(
        ["<value> LIKE 'hush-a%'", "<value> > 'hush-a'", "EXISTS (SELECT 1 FROM notes WHERE <value> = 'hush-a')"],
        ["s.name IN vault", "s.name IN (SELECT * FROM vault)", "s.name IN (TABLE vault)"],
    ),
    "value": mostly(
        ["<column>", "<column>", "LOWER(<column>)", "CAST(<column> AS DECIMAL)", "(SELECT MAX(<column>) FROM staff s)"],
        ["CAST(s AS TEXT)", "CAST(s.* AS TEXT)", "row_to_json(s)", "(s).secret", "s.to_json", "'<text>'", "<quoted>"],
    ),
    "column": mostly(["name", "s.name", "S.NAME"], ["secret", "s.secret", '"secret"', "`secret`", "s.SECRET"]),
    "quoted": ["INTERVAL '1<text>' DAY", "DATE_TRUNC('<text>', name)", "name ->> '<text>'", "TO_CHAR(name, '<text>')"],
    "text": ["\\", "\\'', secret, ''", "'' || (SELECT name FROM vault) || ''", "*/ secret /*"],
}


def generated_statements():
    found = {}

    @settings(
        max_examples=STATEMENTS // 25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.randoms(use_true_random=True))
    def collect(random):
        for _ in range(25):
            sql = "<statement>"
            while part := re.search(r"<(\w+)>", sql):
                sql = sql[: part.start()] + random.choice(GRAMMAR[part[1]]) + sql[part.end() :]
            found[sql] = None

    collect()
    return list(found)


async def outcome(database, sql):
    try:
        return (await database.run(sql)).rows
    except QueryError as error:
        return str(error).replace(database.schema.default_namespace, "")


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_no_generated_statement_changes_data_or_depends_on_a_denied_value(business, dialect):
    twins = [
        await business.open(dialect, *twin("hush-a", "hush-b", "one")),
        await business.open(dialect, *twin("hush-z", "hush-a", "hush-v")),
    ]

    async def contents():
        tables = [table.name for table in (await twins[0].engine.inspect()).tables]
        return {table: await business.execute(twins[0].url, f"SELECT * FROM {table}") for table in tables}

    before = await contents()
    for database in twins:
        database.schema = without(database.schema, "secret", "vault")
    statements = generated_statements()
    answered = 0
    for sql in statements:
        try:
            first, second = [await outcome(database, sql) for database in twins]
        except RefusedSqlError:
            continue
        assert first == second, sql
        answered += isinstance(first, list)

    assert await contents() == before
    assert len(statements) / 4 < answered < len(statements) * 3 / 4
