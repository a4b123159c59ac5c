from io import BytesIO
from random import Random

import pytest
from msgspec.structs import replace
from openpyxl import Workbook

from citewell.business_data import values
from citewell.business_data.guard import guard
from citewell.business_data.plain.guessing import WordModels
from citewell.business_data.plain.interpreter import Interpreter
from citewell.business_data.plain.readings import Unclear, Understood, Unrelated
from citewell.business_data.schema import Column, Example, Join, Measure, Schema, Table
from citewell.core.results import ResultTable
from tests.support.business import DIALECTS, without
from tests.support.nursery import DELIVERIES, LINES, TODAY, Nursery, statements
from tests.support.server import body
from tests.support.shop import SOURCES, add_source


@pytest.fixture
async def nursery(business):
    return await Nursery.open(business)


async def test_an_answer_says_its_result_and_how_the_question_was_read(nursery):
    reading = await nursery.read("Which grower has the most plants?")
    rows = await nursery.database.run(reading.sql)
    said = reading.sentence(ResultTable(reading.sql, rows.columns, rows.rows, rows.kinds, rows.is_cut, "Nursery"))
    assert "Mossbank (2)" in said
    assert "Reedholm (2)" in said

    words = (await nursery.read("revenue from ghent in December")).words
    for part in ("total", "client city is “Ghent”", "December 2024"):
        assert part in words


async def test_a_word_of_like_meaning_is_taken_and_said_but_an_unlike_one_is_not(nursery, models):
    word_models = WordModels(await models.embedder(), await models.reranker())

    async def read(question):
        return await nursery.interpreter.read(question, today=TODAY, models=word_models)

    reading = await read("how many customers do we have")
    assert (await nursery.database.run(reading.sql)).rows == [[6]]
    assert "“customers” is taken as client" in reading.words
    assert not isinstance(await read("how many lawsuits do we have"), Understood)


async def test_an_unknown_verb_is_named_and_can_be_left_out(nursery):
    reading = await nursery.read("How many plants are cultivated by Mossbank?")

    assert "“cultivated”" in reading.problem
    assert await nursery.rows(reading.choices[-1].question) == [(2,)]


async def test_a_follow_up_to_no_query_is_left_to_the_documents_first(nursery):
    assert (await nursery.read("And white plants?")).is_bare
    assert not (await nursery.read("Which plants are white?")).is_bare


async def test_top_with_no_number_gives_ten(nursery):
    rows = await nursery.rows("top months by revenue")
    assert len(rows) == 10 < len({(each.day.year, each.day.month) for each in DELIVERIES})


async def test_an_admins_measures_are_used_and_replace_the_inferred_revenue(nursery):
    measures = [
        Measure("revenue", "delivery_lines", '"quantity" * "unit_price" * 2'),
        Measure("payload", "delivery_lines", '"quantity" * "plants"."weight_grams"', synonyms=["tonnage"]),
    ]
    await nursery.set_schema(nursery.database.schema, measures=measures)

    assert await nursery.rows("total revenue") == [(2 * sum(each.total for each in DELIVERIES),)]
    payload = sum(line.quantity * line.plant.grams for line in LINES if line.delivery.day.year == 2024)
    assert await nursery.rows("payload in 2024") == await nursery.rows("tonnage in 2024") == [(payload,)]


async def test_an_admins_synonyms_name_tables_and_columns(nursery):
    question, schema = "number of patrons per burgh", nursery.database.schema
    assert not isinstance(await nursery.read(question), Understood)
    clients = next(table for table in schema.tables if table.name == "clients")
    columns = [replace(each, synonyms=["burgh"]) if each.name == "city" else each for each in clients.columns]
    renamed = replace(clients, synonyms=["patron"], columns=columns)
    await nursery.set_schema(schema, tables=[renamed if each is clients else each for each in schema.tables])

    assert sorted(await nursery.rows(question)) == [("Ghent", 2), ("Porto", 2), ("Turku", 2)]


async def test_tables_with_no_key_between_them_are_joined_once_an_admin_declares_it(nursery):
    question, schema = "number of transfers per haulier", nursery.database.schema
    assert "declare" in (await nursery.read(question)).problem
    await nursery.set_schema(schema, joins=[*schema.joins, Join("transfers", ["driver"], "hauliers", ["badge"])])

    assert sorted(await nursery.rows(question)) == [("Longcart", 1), ("Swiftwheel", 3)]


async def test_a_verified_question_runs_its_own_sql_and_a_longer_one_does_not(nursery):
    example = Example("How many plants are there?", "SELECT COUNT(*) FROM plants WHERE grower_id IS NOT NULL")
    await nursery.set_schema(nursery.database.schema, examples=[example])

    assert (await nursery.read("how many  PLANTS are there")).is_verified
    assert await nursery.rows("how many  PLANTS are there") == [(5,)]
    assert await nursery.rows("How many purple plants are there?") == [(3,)]


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("How many poisonous plants are there?", "poisonous"),
        ("revenue from Zanzibar", "Zanzibar"),
        ("average humidity by habitat", "humidity"),
    ],
)
async def test_a_word_that_nothing_explains_is_named(nursery, question, word):
    assert f"“{word}”" in (await nursery.read(question)).problem


async def test_a_misspelt_value_is_offered_and_not_assumed(nursery):
    (choice,) = (await nursery.read("How many plants from Mosbank?")).choices
    assert await nursery.rows(choice.question) == [(2,)]


async def test_two_readings_that_tie_become_choices_that_answer(nursery):
    reading = await nursery.read("list the regions")
    assert isinstance(reading, Unclear), reading

    assert {each.label: sorted(await nursery.rows(each.question)) for each in reading.choices} == {
        "Client region": [("Archipelago",), ("Douro",), ("Flanders",)],
        "Grower region": [("Fenland",), ("Highlands",)],
    }


async def test_two_keys_to_one_table_become_choices_that_answer(nursery):
    reading = await nursery.read("number of transfers per depot")
    assert isinstance(reading, Unclear), reading

    assert {each.label: sorted(await nursery.rows(each.question)) for each in reading.choices} == {
        "Through origin": [("Northgate", 3), ("Southgate", 1)],
        "Through destination": [("Northgate", 1), ("Southgate", 3)],
    }


async def test_follow_ups_refine_the_last_query_until_a_new_question_comes(nursery):
    def revenue(year, *cities):
        return sum(each.total for each in DELIVERIES if each.day.year == year and each.client.city in cities)

    cities, thread = ("Ghent", "Porto", "Turku"), []
    for question, expected in [
        ("revenue in 2024", [(revenue(2024, *cities),)]),
        ("by city", [(city, revenue(2024, city)) for city in cities]),
        ("only Ghent", [("Ghent", revenue(2024, "Ghent"))]),
        ("what about Porto?", [("Porto", revenue(2024, "Porto"))]),
        ("and in 2025", [("Porto", revenue(2025, "Porto"))]),
        ("How many deliveries are there?", [(len(DELIVERIES),)]),
    ]:
        assert sorted(await nursery.rows(question, thread)) == expected, question
        thread = (await nursery.read(question, thread)).thread
    assert thread == ["How many deliveries are there?"]


async def test_a_denied_column_cannot_be_listed_grouped_filtered_or_suggested(nursery):
    questions = ["list the passphrases", "number of clients by passphrase", "How many clients have quillon?"]
    for question in questions:
        assert isinstance(await nursery.read(question), Understood), question
    await nursery.set_schema(without(nursery.database.schema, "passphrase"))

    for question in questions:
        assert not isinstance(await nursery.read(question), Understood), question
    for slip in ("number of clients by pasphrase", "How many clients have quilon?"):
        assert (await nursery.read(slip)).choices == []
    assert "passphrase" not in repr(await nursery.read("only Ghent", [questions[1]]))


async def test_questions_for_documents_are_not_answered_from_data(nursery):
    for question in (
        "What is the refund policy?",
        "How do I water a Magnolia?",
        "Can a client cancel a delivery?",
        "How do deliveries work?",
        "Why are plants purple?",
        "What should I do if a delivery is late?",
        "How many days of holiday do I get?",
        "What is a habitat?",
    ):
        for previous in ([], ["revenue by city"]):
            reading = await nursery.read(question, previous)
            assert not isinstance(reading, Understood), (question, previous, reading.words)
    reading = await nursery.read("Where is the fire exit?")
    assert isinstance(reading, Unrelated) or reading.share == 0


async def test_a_question_that_only_names_a_table_goes_to_the_documents_first(admin, guest, business):
    url = await business.make("sqlite", *statements("sqlite"))
    await add_source(admin, url, allowedTables=["habitats", "depots"], deniedColumns=[], visibility="public")
    await admin.upload("glossary.md", "# Glossary\n\nThe habitats are the natural places in which plants grow.")

    defined = await guest.ask("What are the habitats?")
    assert defined["table"] is None
    assert "natural places" in defined["answer"]
    assert (await guest.ask("How many habitats are there?"))["table"]["rows"] == [[3]]
    listed = await guest.ask("What are the depots?")
    assert listed["table"], (listed["outcome"], listed["answer"])
    assert sorted(listed["table"]["rows"]) == [["Northgate"], ["Southgate"]]


async def test_a_question_past_the_limit_of_words_is_told_the_limit(nursery):
    assert "60 words" in (await nursery.read("plants " * 61)).problem


SALAD = """how many, total, average, top, 3, 0, 1000000000000000000000, 2.5, by, per, each, of, in, with, and,
    or, not, no, only, most, lowest, latest, cheapest, heavier than, over, at least, between, kg, which, who,
    when, list, different, sorted by, plants, clients, deliveries, growers, habitats, depots, transfers, origin,
    city, region, colour, price, weight, crates, quantity, revenue, sold, name, month, weekly, 2024, March, Q4,
    last year, since, last 9999 years, Ghent, purple, Lupin, Meadow, starts with, ', ", [, ], (, ?, %, \\, 植物, 🌱"""


@pytest.mark.parametrize("previous", [[], ["revenue by city"]])
async def test_ranking_by_a_count_of_nothing_runs_no_query(nursery, previous):
    assert isinstance(await nursery.read("top how many 2024", previous), Unclear | Unrelated)


async def test_no_salad_of_words_raises_or_gives_sql_that_cannot_run(nursery):
    random, words, understood = Random(1), [word.strip() for word in SALAD.split(",")], 0

    for _ in range(500):
        question = " ".join(random.choices(words, k=random.randint(0, 7)))
        previous = random.choice([[], [], ["revenue by city"], ["the 2 cheapest plants"]])
        try:
            reading = await nursery.read(question, previous)
            if isinstance(reading, Understood):
                understood += 1
                guarded = guard(reading.sql, nursery.database.schema, max_rows=20)
                rows = await nursery.database.engine.run(guarded, seconds=20)
                assert reading.sentence(ResultTable(reading.sql, rows.columns, rows.rows, rows.kinds, rows.is_cut, ""))
        except Exception as error:
            error.add_note(f"{question!r} after {previous}")
            raise
    assert understood > 20


async def test_the_sheets_of_a_workbook_are_joined_by_an_id_that_proves_unique(admin, guest):
    async def answer(*racks):
        book = Workbook()
        book.active.title = "Racks"
        for row in [("ID", "Name"), *racks]:
            book.active.append(row)
        sheet = book.create_sheet("Jars")
        for row in [("Label", "Rack ID", "Weight"), ("Plum", 1, 10), ("Fig", 1, 20), ("Pear", 2, 5)]:
            sheet.append(row)
        book.save(file := BytesIO())
        document = await admin.upload("pantry.xlsx", file.getvalue())
        body(await admin.post(f"{SOURCES}/from-document", json={"documentId": document["id"]}))
        return body(await guest.post("/api/chat", json={"question": "total weight by rack", "dataSource": "pantry"}))

    joined = await answer((1, "Cellar"), (2, "Attic"))
    assert joined["table"], joined["answer"]
    assert sorted(joined["table"]["rows"]) == [["Attic", 5], ["Cellar", 30]]
    # A join on the repeated ID would count two jars twice.
    repeated = await answer((1, "Cellar"), (1, "Porch"), (2, "Attic"))
    assert repeated["table"] is None
    assert "No join" in repeated["answer"]


@pytest.mark.parametrize(("table", "noun"), [("shelves", "shelf"), ("warehouses", "warehouse"), ("movies", "movie")])
async def test_a_column_named_after_a_table_refers_to_it_with_no_constraint(table, noun):
    one = Table(table, [Column("id", "integer", is_unique=True), Column("name", "text")])
    many = Table("jars", [Column("label", "text"), Column(f"{noun}_id", "integer")])

    reading = await Interpreter(Schema("sqlite", [one, many]), {}).read(f"number of jars per {noun}", today=TODAY)

    assert isinstance(reading, Understood), reading
    assert f'JOIN "{table}"' in reading.sql


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_key_must_be_unique_and_filled_in_throughout_a_table_that_was_read_whole(
    business, dialect, monkeypatch
):
    monkeypatch.setattr(values, "ROWS_LOOKED_AT", 3)
    database = await business.open(
        dialect,
        "CREATE TABLE bins (id INTEGER, bin_id INTEGER, bid INTEGER, code TEXT, rack_id INTEGER)",
        "INSERT INTO bins VALUES (1, 1, 1, 'a', 1), (2, 1, 2, 'b', 2), (3, 2, NULL, 'c', 3)",
        "CREATE TABLE racks (id INTEGER)",
        "INSERT INTO racks VALUES (1), (2), (3), (4), (1)",
        "CREATE TABLE trays (id INTEGER)",
    )
    reading = values.ValueReading(database.schema, lambda sql, _, most: database.run(sql, max_rows=most))

    await reading.read()

    assert reading.keys == {("bins", "id"), ("bins", "code")}
