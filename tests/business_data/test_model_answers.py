"""Questions to a database with a chat model, which is scripted."""

import json

from sqlalchemy import text

from tests.support.chat_server import Refuse, Say
from tests.support.server import body
from tests.support.shop import SHOP, add_source, member_of, messages_of, set_policy
from tests.support.waiting import eventually

BY_COUNTRY = """SELECT c.country, SUM(o.amount) AS total FROM orders o JOIN customers c ON c.id = o.customer_id
GROUP BY c.country ORDER BY total DESC"""


def query(question, **more):
    return Say(calls=[("query_business_data", {"question": question, **more})])


async def test_one_answer_cites_a_passage_and_a_query(admin, guest, business, chat_server):
    await add_source(admin, await business.make("sqlite", *SHOP))
    await admin.upload("refunds.md", "# Refunds\n\nA refund for an order is paid within 14 days.")
    chat_server.script(
        query("total order amount by country, with Germany"),
        "A refund for an order is paid within 14 days [1]. Germany's orders total about 6,500 [2]. "
        "France's orders total 999 [2]. France's orders total 410 [2], and a refund is paid within 14 days [1]. "
        "France's orders total 410 [2], and a refund is paid within 30 days [1].",
    )
    chat_server.script(Say(f"<think>SELECT 1?</think>Here:\n```sql\n{BY_COUNTRY};\n```\nEnjoy."), purpose="sql")

    events = await admin.ask_streaming("When is a refund for an order paid, and what is the total by country?")

    answer = events[-1].data
    assert [check["sources"] for check in answer["checks"]] == [[1], [2], [], [1, 2], []]
    passage, cited = answer["citations"]
    assert (passage["document"], cited["document"], cited["quote"]) == ("refunds.md", "Shop", answer["table"]["sql"])
    assert answer["table"]["rows"] == [["Germany", 6500.75], ["France", 410]]
    assert [event.data["table"] for event in events if event.type == "table"] == [answer["table"]]
    prompt = chat_server.asked("sql")[0].text
    assert all(part in prompt for part in ("SQLite", "Today is", "orders.customer_id = customers.id", "'Germany'"))
    assert "Shop: " in json.dumps(chat_server.asked()[0].body["tools"])
    everything = json.dumps([request.body for request in chat_server.requests])
    assert "door_phrase" not in everything
    assert "swordfish" not in everything

    chat_server.script("NOT_FOUND", "NOT_FOUND")
    await guest.ask("What is the total by country?")
    await admin.ask("What is the total by country?", lookIn="documents")
    assert ["query_business_data" in request.tools for request in chat_server.asked()[-2:]] == [False, False]


async def test_sql_of_another_dialect_is_translated_and_bad_sql_is_repaired_twice_at_most(admin, business, chat_server):
    url = await business.make("postgres", *SHOP)
    source = await add_source(admin, url)
    chat_server.replies["answer"] = "NOT_FOUND"

    async def ask(*replies, question="Wie lautet die Antwort?"):
        before = len(chat_server.asked("sql"))
        chat_server.script(*replies, purpose="sql")
        return await admin.ask(question, dataSource="shop"), chat_server.asked("sql")[before:]

    for foreign in (
        "SELECT `name` FROM `customers` ORDER BY `id` LIMIT 1",
        "SELECT TOP 1 name FROM customers ORDER BY id",
    ):
        answer, calls = await ask(f"```sql\n{foreign}\n```")
        assert (answer["table"]["rows"], len(calls)) == ([["Alder Works"]], 1)

    answer, calls = await ask("SELECT nick FROM customers", "SELECT SUM(name) FROM customers", BY_COUNTRY)
    assert answer["table"]["rows"][0] == ["Germany", 6500.75]
    assert "nick" in calls[1].messages[-1]["content"]
    assert "sum(text)" in calls[2].messages[-1]["content"]

    answer, calls = await ask("```sql\nDROP TABLE orders\n```", "SELECT door_phrase FROM customers", "No idea.")
    assert (answer["outcome"], answer["table"], len(calls)) == ("failed", None, 3)
    assert "no query that could run" in answer["answer"]
    assert len(await business.execute(url, "SELECT * FROM orders")) == 4

    answer, calls = await ask("CANNOT_ANSWER")
    assert (answer["outcome"], len(calls)) == ("not_found", 1)

    example = {"question": "Which are our best markets?", "sql": BY_COUNTRY}
    body(await admin.put(f"{source}/notes", json={"examples": [example]}))
    answer, calls = await ask(question="which are our  best markets")
    assert (len(answer["table"]["rows"]), calls) == (2, [])
    _, calls = await ask(BY_COUNTRY, question="Which were our best markets long ago?")
    assert "Verified examples:\n-- Which are our best markets?" in calls[0].text


async def test_among_several_sources_the_fitting_or_named_one_is_queried(admin, business, chat_server):
    await add_source(admin, await business.make("sqlite", *SHOP))
    fleet = await business.make("sqlite", "CREATE TABLE vans (plate TEXT)", "INSERT INTO vans VALUES ('K-1')")
    await add_source(admin, fleet, "Fleet", allowedTables=["vans"], deniedColumns=[])
    chat_server.replies["sql"] = "SELECT COUNT(*) AS vans FROM vans"
    tries = [query("Wie viele?"), query("Wie viele Wagen?", source="Nowhere"), query("Zahl", source="fleet")]
    chat_server.script(*tries, "Vans: 1 [1].", query("number of vans"), "Vans: 1 [1].")

    for _ in range(2):
        assert (await admin.ask("Wie viele Wagen haben wir?"))["table"]["dataSource"] == "Fleet"

    assert "Say which source is meant: Fleet, Shop." in chat_server.asked()[2].text
    assert "no source named Nowhere" in chat_server.asked()[2].text
    asked_back = await admin.ask("Wie viele Wagen haben wir?", lookIn="data")
    assert [choice["dataSource"] for choice in asked_back["choices"]] == ["Fleet", "Shop"]


async def test_long_numbers_keep_their_digits_and_cut_rows_are_told(server, admin, business, chat_server):
    url = await business.make(
        "postgres",
        "CREATE TABLE ledger (n INT, balance NUMERIC, ratio FLOAT8, span INTERVAL, tag UUID, raw BYTEA, note TEXT)",
        """INSERT INTO ledger SELECT n, 12345678901234567.89, 'NaN', '3 days', gen_random_uuid(), 'ab', NULL
            FROM generate_series(1, 90) n""",
    )
    await add_source(admin, url, allowedTables=["ledger"], deniedColumns=[], maxRows=80)
    chat_server.script("SELECT * FROM ledger ORDER BY n", purpose="sql")
    chat_server.script("The balance is 12,345,678,901,234,567.89 [1]. The balance is 12,345,678,901,234,567.12 [1].")

    answer = await admin.ask("Show the ledger", lookIn="data")

    assert [check["verdict"] for check in answer["checks"]] == ["supported", "unsupported"]
    assert (len(answer["table"]["rows"]), answer["table"]["isCut"]) == (80, True)
    assert answer["table"]["rows"][0][1] == "12345678901234567.89"
    assert "more than 80 rows, and only the first" in chat_server.asked()[0].text
    assert "\n60 | " not in chat_server.asked()[0].text
    assert (await messages_of(admin, answer))[0]["answer"]["table"] == answer["table"]
    assert "12345678901234567.89" in (await admin.get(f"/api/chat/runs/{answer['runId']}/table.csv")).text
    await server.backend.redis.delete(f"citewell:run:{answer['runId']}")
    last_tag = answer["table"]["rows"][-1][4]
    assert last_tag in (await admin.get(f"/api/chat/runs/{answer['runId']}/events")).text
    async with server.backend.database.session() as session:
        assert last_tag not in str((await session.execute(text("SELECT data FROM run_events"))).all())


async def test_a_model_without_tools_gets_the_query_made_and_a_failed_one_is_done_without(admin, business, chat_server):
    await add_source(admin, await business.make("sqlite", *SHOP))
    body(await admin.put("/api/admin/ai/chat", json=chat_server.form(callsTools=False)))
    chat_server.script(BY_COUNTRY, BY_COUNTRY, purpose="sql")
    chat_server.script("Germany leads with 6,500.75 [1].", "Germany leads with 7,000.10 [1].")

    first = await admin.ask("total amount of orders by country")
    assert (first["answer"], first["notice"]) == ("Germany leads with 6,500.75 [1].", None)

    second = await admin.ask("only Germany", conversationId=first["conversationId"])
    assert (
        f"Previous query:\n-- total amount of orders by country\n{first['table']['sql']}"
        in chat_server.asked("sql")[1].text
    )
    assert (second["answer"], second["table"]) == ("The query gave 2 rows. [1]", first["table"])
    assert "did not pass the check" in second["notice"]

    for calls_tools in (False, True):
        body(await admin.put("/api/admin/ai/chat", json=chat_server.form(callsTools=calls_tools)))
        chat_server.replies["answer"] = chat_server.replies["sql"] = Refuse(401)
        plain = await admin.ask("How many orders are there?")
        assert (plain["outcome"], plain["table"]["rows"]) == ("answered", [[4]])
        assert "read without it" in plain["notice"]


async def test_what_was_read_is_kept_from_prompts_and_summaries_once_it_is_denied(server, admin, business, chat_server):
    source = await add_source(admin, await business.make("sqlite", *SHOP), groups=["sales"])
    await admin.upload("refunds.md", "# Refunds\n\nA refund is paid within 14 days.")
    body(await admin.patch("/api/admin/settings", json={"memoryMessages": 2}))
    chat_server.replies["answer"] = Say("A refund is paid within 14 days [1].", reasoning="Earlier I said 6,500.75.")
    chat_server.replies["summary"] = "Germany had 6,500.75."
    chat_server.script(BY_COUNTRY, purpose="sql")
    chat_server.script("Germany leads with 6,500.75 [1].")
    async with member_of(server, admin, "sales") as member:
        first = await member.ask("total amount by country", dataSource="Shop")
        conversation = first["conversationId"]
        await member.ask("When is a refund paid?", conversationId=conversation)

        async def summary():
            return body(await member.get(f"/api/chat/conversations/{conversation}/summary"))["summary"]

        assert "6,500.75" in await eventually(summary)
        assert "6,500.75" not in "".join(request.text for request in chat_server.asked("title"))

        await set_policy(admin, source, groups=["sales"], deniedColumns=["orders.amount"])

        assert await summary() is None
        history = await messages_of(member, first)
        assert [message["answer"]["outcome"] for message in history] == ["not_found", "answered"]
        assert "500" not in json.dumps([(each["answer"]["answer"], each["events"]) for each in history])
        asked_before = len(chat_server.requests)
        await member.ask("When is a refund paid?", conversationId=conversation)
        assert not any("6,500" in request.text for request in chat_server.requests[asked_before:])
