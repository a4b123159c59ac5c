"""The guard alone, with no database."""

import pytest

from citewell.business_data.guard import RefusedSqlError, guard
from citewell.business_data.guard.names import References, Source
from citewell.business_data.guard.second_look import check_statement
from citewell.business_data.schema import Column, Schema, Table
from tests.support.business import DIALECTS


def table(name, *columns, namespace=None):
    return Table(name=name, columns=[Column(column, "text") for column in columns], namespace=namespace)


USERS = table("users", "id", "name")


def shown(sql, *tables, dialect="postgres"):
    return guard(sql, Schema(dialect, list(tables) or [USERS]), max_rows=10).shown


def refusal(sql, *tables, dialect="postgres"):
    with pytest.raises(RefusedSqlError) as refused:
        shown(sql, *tables, dialect=dialect)
    return str(refused.value)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_whatever_does_more_than_read_allowed_tables_is_refused(dialect):
    for sql in [
        "",
        "-- nothing",
        "EXPLAIN ANALYZE DELETE FROM users",
        "PRAGMA table_info(users)",
        "TABLE users",
        "SELECT id FROM users FOR UPDATE",
        "SELECT id FROM users LOCK IN SHARE MODE",
        "SELECT id FROM users INTO OUTFILE 'out'",
        "SELECT @a := 1",
        "SELECT @@version",
        "SELECT current_user",
        "SELECT load_file('file')",
        "SELECT load_extension('file')",
        "SELECT pg_read_file('file')",
        "SELECT set_config('a.b', 'c', false)",
        "SELECT pg_advisory_lock(1)",
        "SELECT nextval('s')",
        "SELECT sleep(1)",
        "SELECT other.lower(name) FROM users",
        "SELECT query_to_xml('SELECT * FROM users', true, true, '')",
        "SELECT u FROM users u",
        "SELECT (NULL::users).*",
        "SELECT 'users'::regclass",
        "SELECT g.pg_sleep FROM generate_series(1, 2) g",
        "SELECT 1 AS vault WHERE 'a' IN vault",
        "SELECT * FROM pragma_table_info('users')",
        "SELECT * FROM information_schema.columns",
        "SELECT * FROM other.users",
        "SELECT * FROM sqlite_master",
        "WITH a AS (SELECT * FROM vault), vault AS (SELECT 1) SELECT * FROM a",
        "SELECT * FROM users LIMIT (SELECT 1000)",
        "SELECT 'a\0'",
        "SELECT '\ud800'",
    ]:
        assert refusal(sql, dialect=dialect), sql


def test_refusal_says_what_to_change():
    assert refusal("SELECT nme FROM users") == (
        "There is no column nme that may be read. The columns are: users.id, users.name."
    )
    assert refusal("SELECT 1 FROM user_list") == "There is no table user_list that may be read. The tables are: users."
    assert "u is not a table or an alias" in refusal("SELECT u.id FROM users")
    assert "single quotes" in refusal('SELECT id FROM users WHERE name = "Ada"', dialect="sqlite")
    assert "PG_SLEEP is not allowed" in refusal("SELECT pg_sleep(1)")
    assert "one statement" in refusal("SELECT 1; SELECT 2")
    assert "cannot be read near" in refusal("SELECT id FROM users WHERE (id = 1 ORDER")


def test_names_match_as_people_write_them():
    tables = [table("Order Line", "UnitPrice"), table("Bills", "Total", namespace="Sales"), USERS]
    assert shown('select L.unitprice from "order line" l', *tables) == 'SELECT l."UnitPrice" FROM "Order Line" AS l'
    for name in ("bills", "sales.BILLS", '"Sales.Bills"'):
        assert shown(f"SELECT total FROM {name}", *tables) == 'SELECT "Total" FROM "Sales"."Bills"'
    assert shown("\ufeffSELECT public.USERS.ID FROM public.users; -- all", *tables) == "SELECT users.id FROM users"


def test_name_that_fits_two_tables_must_say_which():
    tables = [table("bills", "id", namespace="north"), table("bills", "id", namespace="south")]
    assert "north.bills or south.bills" in refusal("SELECT id FROM bills", *tables)
    assert shown("SELECT id FROM bills", *tables, table("bills", "id")) == "SELECT id FROM bills"


def test_comments_and_hints_do_not_reach_the_database():
    sql = "SELECT id /*! , secret */ FROM users # note"
    statement = guard(sql, Schema("mysql", [USERS]), max_rows=10).statement
    assert statement == "SELECT `id` FROM (SELECT `users`.`id` AS `id` FROM `users`) AS `users` LIMIT 11"


def test_what_would_change_its_meaning_in_translation_is_refused():
    assert "one argument" in refusal("SELECT date('now', '-1 month')", dialect="mysql")
    assert "date format" in refusal("SELECT to_char(name, 'YYYY-Q') FROM users", dialect="sqlite")
    assert "DISTINCT ON" in refusal("SELECT DISTINCT ON (name) id FROM users", dialect="sqlite")
    assert "FULL JOIN" in refusal("SELECT count(*) FROM users a FULL JOIN users b ON a.id = b.id", dialect="mysql")


def test_sql_that_would_take_exponential_work_is_refused(monkeypatch):
    monkeypatch.setattr("citewell.business_data.guard.budget._CPU_SECONDS", 0.1)
    doubling = "".join(f", t{n + 1} AS (SELECT * FROM t{n} a, t{n} b)" for n in range(40))
    for sql in [
        "SELECT 1 FROM users " + " ".join(f"JOIN users u{n}" for n in range(40)),
        "SELECT " + "GREATEST(1, " * 23 + "id" + ")" * 23 + " FROM users",
        f"WITH t0 AS (SELECT * FROM users){doubling} SELECT 1",
    ]:
        assert "too complex" in refusal(sql, dialect="sqlite")


def test_overlong_and_overdeep_sql_is_refused():
    assert "20,000 characters" in refusal("SELECT " + "1, " * 7000 + "1")
    assert "24 levels" in refusal("SELECT " + "(" * 25 + "1" + ")" * 25)
    assert "simpler query" in refusal("SELECT " + "NOT " * 3000 + "true")
    assert "date calculation" in refusal(
        "SELECT " + "date_trunc('quarter', " * 20 + "name" + ")" * 20 + " FROM users", dialect="sqlite"
    )
    assert shown("SELECT id FROM users WHERE id IN (" + "1, " * 500 + "1)")


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM users",
        "SELECT users.secret AS a FROM users",
        "SELECT 1 FROM users WHERE 1",
        "SELECT 1 FROM vault",
    ],
)
def test_statement_that_rewriting_left_unconfined_is_caught(statement):
    references = References(tables=[Source("users", [], None, USERS)])
    check_statement("SELECT users.id AS id FROM users", references, "postgres")
    with pytest.raises(RefusedSqlError):
        check_statement(statement, references, "postgres")
