"""The parts of a model's query that need no server: the prompt, the reply, and the check of figures."""

from datetime import date
from uuid import uuid4

import pytest

from citewell.assistant.check.figures import Figures
from citewell.assistant.data.querying import fits_a_query
from citewell.assistant.sources import Sources
from citewell.business_data.extraction import sql_in
from citewell.business_data.footprint import footprint, still_allowed
from citewell.business_data.relevance import TableIndex
from citewell.business_data.schema import Column, ColumnValues, Join, Measure, Schema, Table
from citewell.business_data.writing import SqlWriter
from citewell.core.results import ResultTable

SQL = "SELECT name\nFROM parts"
MARKETS = ResultTable(
    "SELECT country, SUM(total) AS revenue, share FROM sales WHERE day >= '2024-01-01' GROUP BY 1 LIMIT 5",
    ["country", "revenue", "share"],
    [["USA", 1234567.891, 0.253], ["Canada", 303.96000000000004, 0.1], ["United Kingdom", 523.06, 0.05]],
    ["text", "number", "number"],
    is_cut=False,
    data_source="Shop",
)
MONTHS = ResultTable(
    "SELECT month, COUNT(*) AS orders FROM orders GROUP BY 1",
    ["month", "orders"],
    [["2024-02", 41], ["2024-03", 57]],
    ["date", "number"],
    is_cut=False,
    data_source="Shop",
)
COUNT = ResultTable("SELECT COUNT(*) AS n FROM orders WHERE total > 100", ["n"], [[412]], ["number"], False, "Shop")
NOTHING = ResultTable("SELECT id FROM orders WHERE year = 2031", ["id"], [], ["number"], False, "Shop")


def table(name, *columns):
    return Table(name, [Column(column, "text") for column in ("id", *columns)], primary_key=["id"])


@pytest.mark.parametrize(
    "reply",
    [
        SQL,
        f"```sql\n{SQL}\n```",
        f"```PostgreSQL\r\n{SQL}\r\n```",
        f"```{SQL}```",
        f"```sql {SQL}```",
        f"```sql\n{SQL}",
        f"First:\n```sql\nSELECT 1\n```\nNo, better:\n```sql\n{SQL}\n```\nIt gives:\n```\nbolt\n```",
        f"I will select the names, with care.\n\n{SQL}\n\nThis lists them.",
        f"SQL: {SQL}",
        f"Use `{SQL}` for that.",
    ],
)
def test_sql_is_taken_out_of_whatever_wraps_it(reply):
    assert sql_in(reply) == SQL


def test_prose_is_not_taken_for_sql():
    assert sql_in("I cannot select anything with these tables.") is None


@pytest.mark.parametrize("filler", ["log_{n}", "shipments_archive_{n}"])
async def test_two_real_tables_are_found_among_900_and_the_prompt_fits_8k(filler):
    fillers = [table(filler.format(n=n), "name", "weight", *(f"field_{k}" for k in range(10))) for n in range(900)]
    wide = table("Shipments", "carrier_id", *(f"extra_{n}" for n in range(1500)), "GrossWeight")
    schema = Schema(
        "postgres",
        [*fillers[:450], wide, table("carriers", "name", "home_port", "api_key"), *fillers[450:]],
        joins=[Join("Shipments", ["carrier_id"], "carriers", ["id"])],
        measures=[Measure("tonnage", "Shipments", '"GrossWeight" / 1000')],
    )
    values = {"home_port": ["Le Havre", "Oslo"], "api_key": ["k-7731"]}
    index = TableIndex(schema, {("carriers", name): ColumnValues(each, is_whole=True) for name, each in values.items()})
    question, prompts = "weight of shipments by carrier name, from le havre", []

    async def complete(messages):
        prompts.append(messages)
        return SQL

    async def run(_sql):
        return COUNT

    relevant = index.find(question)
    writer = SqlWriter(complete, lambda messages: fits_a_query(messages, 8192), date(2024, 5, 6))
    await writer.answer(question, index, relevant, None, run)

    prompt = "\n".join(message.text for message in prompts[0])
    assert {each.name for each in relevant.tables[:2]} == {"Shipments", "carriers"}
    assert len(prompt) < 2 * 8192
    assert ("Oslo" in prompt, "k-7731" in prompt) == (True, False)
    for part in (
        '"GrossWeight" text',
        "home_port = 'Le Havre'",
        "carrier_id = carriers.id",
        "tonnage = SUM(",
        "2024-05-06",
    ):
        assert part in prompt


def test_a_table_that_only_links_two_others_is_shown_too():
    tables = [table("pupils"), table("xref", "a", "b"), table("clubs"), *(table(f"t{n}") for n in range(60))]
    joins = [Join("xref", ["a"], "pupils", ["id"]), Join("xref", ["b"], "clubs", ["id"])]
    found = TableIndex(Schema("sqlite", tables, joins=joins), {}).find("pupils per club")
    assert {each.name for each in found.tables} == {"pupils", "xref", "clubs"}


@pytest.mark.parametrize(
    ("result", "true", "invented"),
    [
        (MARKETS, "Canada brought in $303.96.", "Canada brought in $303.69."),
        (MARKETS, "Revenue in the USA was 1,234,567.89 in 2024.", "Revenue in the USA was 1,234,567.89 in 2022."),
        (MARKETS, "The USA had revenue of $1.2 million.", "The USA had revenue of $1.4 million."),
        (MARKETS, "Canada had 304 in revenue.", "Canada had 300 in revenue."),
        (MARKETS, "Canada had about 300 in revenue.", "Canada had about 400 in revenue."),
        (MARKETS, "The United Kingdom had over 500.", "The United Kingdom had over 600."),
        (MARKETS, "The USA has a share of 25.3%.", "The USA has a share of 35%."),
        (
            MARKETS,
            "Canada had 303.96 and the United Kingdom 523.06.",
            "Canada had 523.06 and the United Kingdom 303.96.",
        ),
        (MARKETS, "The USA has the highest revenue.", "Canada has the highest revenue."),
        (MARKETS, "Revenue in Canada was 303.96.", "Revenue in Mexico was 303.96."),
        (MARKETS, "The top 5 countries by revenue follow.", "Canada grew thanks to lower import duties."),
        (MARKETS, "Der Umsatz in Canada betrug 303,96 €.", "Canada had revenue of 5."),
        (MARKETS, "There are 3 countries.", "There are 5 countries."),
        (MONTHS, "There were 57 orders in March 2024.", "There were 41 orders in March 2024."),
        (MONTHS, "February had 41 orders.", "Together there were 98 orders."),
        (COUNT, "There are 412 orders over 100.", "There are 100 orders."),
        (COUNT, "412", "There is 1 order."),
        (NOTHING, "There were no orders in 2031.", "There were 12 orders in 2031."),
    ],
)
def test_figures_from_the_rows_pass_and_invented_ones_do_not(result, true, invented):
    source = Sources().add_rows("revenue by country, orders", result, length=4000)
    figures = Figures(source, source.rows)
    assert figures.weigh(true, is_cited=True).reason is None
    assert figures.weigh(invented, is_cited=True).reason


@pytest.mark.parametrize(
    ("sql", "stays"),
    [
        ("SELECT COUNT(*), MAX(name) FROM staff", True),
        ("SELECT name FROM staff ORDER BY PAY", False),
        ("SELECT * FROM staff", False),
        ("SELECT s FROM staff s", False),
        ("SELECT c FROM staff s(a, b, c)", False),
    ],
)
def test_an_answer_is_withheld_only_if_it_can_have_read_what_is_now_hidden(sql, stays):
    source, before = uuid4(), Schema("postgres", [table("staff", "name", "pay")])
    read = footprint(source, before, sql)
    assert still_allowed(read, [(source, before)]) == read
    assert (still_allowed(read, [(source, Schema("postgres", [table("staff", "name")]))]) == read) is stays
