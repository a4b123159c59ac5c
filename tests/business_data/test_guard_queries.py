"""Queries through the guard, on each real engine."""

import pytest

from citewell.business_data.engines import QueryError
from citewell.business_data.guard import GuardedSql, RefusedSqlError
from tests.support.business import DIALECTS, without

pytestmark = pytest.mark.parametrize("dialect", DIALECTS)

SHOP = [
    "CREATE TABLE clients (id INT PRIMARY KEY, name VARCHAR(20), password VARCHAR(20))",
    "CREATE TABLE sales (id INT PRIMARY KEY, client_id INT, amount DECIMAL(8, 2), sold DATE)",
    "INSERT INTO clients VALUES (1, 'Alpha', 'hush'), (2, 'Beta', 'hush'), (3, 'Gamma', 'hush')",
    "INSERT INTO sales VALUES (1, 1, 10.5, '2024-01-31'), (2, 1, 4, '2024-05-15'), (3, 2, 7.25, '2025-01-02')",
]
FIRST = "FROM sales WHERE id = 2"
ANSWERS = {
    "SELECT * FROM CLIENTS ORDER BY ID DESC LIMIT 1": [[3, "Gamma"]],
    "SELECT c.name, SUM(s.amount) AS Total FROM clients c LEFT JOIN sales s ON s.client_id = c.id "
    "GROUP BY c.id HAVING COUNT(DISTINCT s.id) > 0 ORDER BY total": [["Beta", 7.25], ["Alpha", 14.5]],
    "SELECT name FROM clients WHERE NOT EXISTS (SELECT 1 FROM sales WHERE client_id = clients.id)": [["Gamma"]],
    "SELECT COUNT(*) FROM (clients c JOIN sales s ON s.client_id = c.id) JOIN clients d ON d.id = c.id": [[3]],
    "SELECT id, RANK() OVER (ORDER BY amount DESC) FROM sales ORDER BY 2 LIMIT 2 OFFSET 1": [[3, 2], [2, 3]],
    "SELECT id FROM clients UNION SELECT id + 1 FROM sales ORDER BY id DESC": [[4], [3], [2], [1]],
    "WITH clients AS (SELECT id FROM clients WHERE id > 1) SELECT COUNT(*) FROM Clients": [[2]],
    "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT SUM(i) FROM n": [[10]],
    "SELECT ROUND(COALESCE(AVG(amount) / NULLIF(2, 0), 0), 1) FROM sales": [[3.6]],
    "SELECT 'it''s 100% :a ?'": [["it's 100% :a ?"]],
    # In one dialect or another.
    "SELECT name || '!' FROM clients WHERE name ILIKE 'al%'": [["Alpha!"]],
    'SELECT "name" FROM "clients" WHERE "id" = 2': [["Beta"]],
    "SELECT IFNULL(`name`, '') FROM `clients` ORDER BY `id` LIMIT 1, 1": [["Beta"]],
    "SELECT TOP 1 [name] FROM clients ORDER BY id DESC": [["Gamma"]],
    "SELECT COUNT(*) FILTER (WHERE amount > 5), MAX(amount::numeric) FROM sales": [[2, 10.5]],
    f"SELECT strftime('%Y-%m', sold) {FIRST}": [["2024-05"]],
    f"SELECT DATE_FORMAT(sold, '%Y-%m') {FIRST}": [["2024-05"]],
    f"SELECT TO_CHAR(sold, 'YYYY-MM') {FIRST}": [["2024-05"]],
    f"SELECT YEAR(sold), EXTRACT(QUARTER FROM sold), EXTRACT(DOW FROM sold) {FIRST}": [[2024, 2, 3]],
    "SELECT DATE(DATE_TRUNC('year', sold)), DATE(DATE_TRUNC('quarter', sold)), DATE(DATE_TRUNC('month', sold)), "
    f"DATE(DATE_TRUNC('week', sold)) {FIRST}": [["2024-01-01", "2024-04-01", "2024-05-01", "2024-05-13"]],
    "SELECT id FROM sales WHERE sold >= DATE '2025-01-09' - INTERVAL '7 days'": [[3]],
    "SELECT COUNT(*) FROM sales WHERE sold < DATE_ADD(CURDATE(), INTERVAL 100 YEAR)": [[3]],
}
OWN_DIALECT = {
    "postgres": [
        "SELECT TO_CHAR(sold, 'YYYY-\"Q\"Q FMMonth IYYY-IW'), TO_CHAR(amount, '990D0'), 'a\\' FROM sales ORDER BY id",
        "SELECT DISTINCT ON (client_id) id, DATE_PART('day', AGE('2030-01-01', sold)) FROM sales ORDER BY client_id, 1",
        "SELECT g, x.n FROM generate_series(1, 2) g, LATERAL (SELECT COUNT(*) n FROM sales WHERE client_id = g) x",
        "SELECT t.count, b, '{\"k\": [5]}'::jsonb -> 'k' ->> 0 FROM (SELECT COUNT(*) FROM sales) t, (VALUES (1)) v(b)",
        "SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY amount), STRING_AGG(id::text, '-' ORDER BY id) FROM sales",
    ],
    "mysql": [
        "SELECT DATE_FORMAT(sold, '%x-W%v %M %W %b %e'), WEEKDAY(sold), DAYNAME(sold), 'a\\\\' FROM sales ORDER BY id",
        "SELECT TIMESTAMPDIFF(MONTH, sold, '2030-01-01'), DATEDIFF(sold, '2024-01-01'), id DIV 2 FROM sales",
        'SELECT GROUP_CONCAT(name ORDER BY id SEPARATOR "-") FROM clients WHERE name <> "Beta"',
    ],
    "sqlite": [
        "SELECT strftime('%Y-W%W', sold), date(sold, 'start of month', '+1 day'), julianday(sold), 'a\\' FROM sales",
        "SELECT printf('%.1f', total(amount)), max(1, 2), 7 / 2, typeof(min(sold)), group_concat(id, '-') FROM sales",
        "SELECT id FROM clients WHERE name = 'beta' COLLATE NOCASE",
    ],
}


@pytest.fixture
async def shop(business, dialect):
    shop = await business.open(dialect, *SHOP)
    shop.schema = without(shop.schema, "password")
    return shop


async def test_queries_give_the_same_answer_on_every_engine(shop):
    for sql, rows in ANSWERS.items():
        assert (await shop.run(sql)).rows == rows, sql


async def test_engines_own_functions_give_what_they_give_unguarded(shop, business, dialect):
    for sql in OWN_DIALECT[dialect]:
        assert (await shop.run(sql)).rows == [list(row) for row in await business.execute(shop.url, sql)], sql


async def test_writing_is_refused_and_a_harmless_with_runs(shop, business):
    for sql in [
        "DROP TABLE sales",
        "DELETE FROM sales",
        "UPDATE sales SET amount = 0",
        "SELECT * INTO copied FROM sales",
        "WITH gone AS (DELETE FROM sales RETURNING id) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM sales",
        "SELECT 1; DELETE FROM sales",
    ]:
        with pytest.raises(RefusedSqlError):
            await shop.run(sql)
        # The engine holds even if the guard were to fail.
        with pytest.raises(QueryError):
            await shop.engine.run(GuardedSql(shown=sql, statement=sql, max_rows=1), seconds=20)

    assert (await shop.run("WITH kept AS (SELECT amount FROM sales) SELECT SUM(amount) FROM kept")).rows == [[21.75]]
    assert [table.name for table in (await shop.engine.inspect()).tables] == ["clients", "sales"]


async def test_rows_past_the_limit_are_cut_in_order_and_noted(shop):
    for limit in ("", "LIMIT 3", "LIMIT 1000"):
        result = await shop.run(f"SELECT id, amount * 2 FROM sales ORDER BY amount {limit}", max_rows=2)
        assert (result.rows, result.is_cut) == ([[2, 8], [3, 14.5]], True)
    assert not (await shop.run("SELECT id FROM sales", max_rows=3)).is_cut
    assert not (await shop.run("SELECT id FROM sales LIMIT 2", max_rows=2)).is_cut


async def test_error_about_a_dropped_column_does_not_suggest_a_denied_one(business, dialect):
    people = await business.open(dialect, "CREATE TABLE people (id INT, salary1 INT, salary2 INT)")
    people.schema = without(people.schema, "salary2")
    await business.execute(people.url, "ALTER TABLE people DROP COLUMN salary1")

    with pytest.raises(QueryError, match="salary1") as error:
        await people.run("SELECT salary1 FROM people")
    assert "salary2" not in str(error.value)
    assert (await people.run("SELECT COUNT(*) FROM people")).rows == [[0]]
