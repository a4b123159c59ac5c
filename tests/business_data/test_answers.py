"""Questions to a database with no chat model, through the same door as questions to documents."""

from io import BytesIO

from markdown_it import MarkdownIt
from openpyxl import load_workbook

from citewell.assistant.data.desk import Where
from citewell.cli.ask import ask
from tests.support.server import body
from tests.support.shop import SHOP, add_source, member_of, messages_of, set_policy

COUNT = "How many orders are there?"


def stages(events):
    return {event.data["stage"] for event in events if event.type == "stage"}


async def test_a_question_goes_to_the_data_or_the_documents_unless_told_where(admin, guest, business):
    await add_source(admin, await business.make("sqlite", *SHOP))
    await admin.upload("refunds.md", "# Refunds\n\nCustomers can cancel orders within 14 days.")

    events = await admin.ask_streaming(COUNT)
    answer = events[-1].data
    assert (answer["outcome"], answer["table"]["rows"], stages(events)) == ("answered", [[4]], {"query"})
    assert [(each["document"], each["quote"]) for each in answer["citations"]] == [("Shop", answer["table"]["sql"])]
    assert [event.data["table"] for event in events if event.type == "table"] == [answer["table"]]
    assert "[1]" in answer["answer"]

    quoted = await admin.ask("Within how many days can customers cancel orders?")
    assert (quoted["table"], quoted["citations"][0]["document"]) == (None, "refunds.md")
    unknown = await admin.ask("How many zorbly orders are there?")
    assert (unknown["outcome"] in {"not_found", "needs_input"}, "zorbly" in unknown["answer"]) == (True, True)

    for client, fields in [(admin, {"lookIn": "documents"}), (admin, {"collections": ["Public"]}), (guest, {})]:
        assert "query" not in stages(await client.ask_streaming(COUNT, **fields))
    events = await admin.ask_streaming("Who won the cup?", lookIn="data")
    assert (events[-1].data["outcome"], stages(events)) == ("not_found", set())
    assert "no data source" in (await guest.ask(COUNT, lookIn="data"))["answer"]
    assert (await guest.post("/api/chat", json={"question": COUNT, "dataSource": "Shop"})).status_code == 404
    both = {"question": COUNT, "dataSource": "Shop", "lookIn": "documents"}
    assert (await admin.post("/api/chat", json=both)).status_code == 400


async def test_sources_that_tie_are_offered_and_follow_ups_stay_with_the_chosen_one(admin, business):
    await add_source(admin, await business.make("sqlite", *SHOP), "North")
    await add_source(admin, await business.make("sqlite", *SHOP, "DELETE FROM orders WHERE id = 4"), "South")

    tie = await admin.ask(COUNT)
    assert (tie["outcome"], [choice["dataSource"] for choice in tie["choices"]]) == ("needs_input", ["North", "South"])

    async def then(question, **fields):
        return await admin.ask(question, conversationId=tie["conversationId"], **fields)

    assert (await then(tie["choices"][1]["question"], dataSource="South"))["table"]["rows"] == [[3]]
    assert (await then("only Germany"))["table"]["rows"] == [[2]]
    await then("Thanks!")
    by_month = await then("by month")
    assert ([row[-1] for row in by_month["table"]["rows"]], by_month["table"]["dataSource"]) == ([1, 1], "South")
    assert (await admin.ask("", regenerate=by_month["runId"]))["table"] == by_month["table"]
    await then("What is the dress code?")
    assert (await then("only France"))["table"] is None


async def test_stored_text_stays_text_and_a_source_that_is_gone_says_so(server, admin, business, capsys):
    url = await business.make("sqlite", *SHOP)
    await add_source(admin, url, maxRows=2)
    answer = await admin.ask("Which customer has the highest total amount?")
    assert "[Cedar](x) *Yard* &lt;b&gt;" in MarkdownIt().render(answer["answer"])

    assert await ask(server.backend, question="list customers", where=Where(data_source="Shop"), as_json=False)
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("Birch Mill", "Only the first 2 rows", "SELECT", "[1] Shop"))

    (business.folder / url.rpartition("/")[2]).unlink()
    events = await admin.ask_streaming(COUNT)
    assert (events[-1].data["outcome"], "error" in {event.type for event in events}) == ("failed", True)
    assert "could not be queried" in events[-1].data["answer"]


async def test_history_replay_and_export_follow_the_policy_as_it_is_now(server, admin, guest, business):
    source = await add_source(admin, await business.make("sqlite", *SHOP), groups=["sales"])
    async with member_of(server, admin, "sales") as member:
        count = await member.ask(COUNT)
        total = await member.ask("total amount of orders", conversationId=count["conversationId"])
        run = f"/api/chat/runs/{total['runId']}"

        async def shown():
            return [message["answer"]["table"] is not None for message in await messages_of(member, count)]

        assert "6910.75" in (await member.get(f"{run}/table.csv")).text
        assert load_workbook(BytesIO((await member.get(f"{run}/table.xlsx")).content)).active["A2"].value == 6910.75
        assert [(await other.get(f"{run}/table.csv")).status_code for other in (guest, admin)] == [404, 404]
        assert await shown() == [True, True]

        await set_policy(admin, source, groups=["sales"], deniedColumns=["orders.amount"])
        assert await shown() == [True, False]
        assert (await member.get(f"{run}/table.xlsx")).status_code == 404
        assert "910.75" not in (await member.get(f"{run}/events")).text + str(await messages_of(member, count))

        misspelt = await member.ask("How many customers are in Germny?")
        assert "Germany" in str(await messages_of(member, misspelt))
        await set_policy(admin, source, groups=["sales"], deniedColumns=["customers.country"])
        assert "Germany" not in str(await messages_of(member, misspelt))

        await set_policy(admin, source, groups=[])
        assert await shown() == [False, False]
        await set_policy(admin, source, groups=["sales"])
        assert await shown() == [True, True]
        body(await admin.delete(source))
        assert await shown() == [False, False]
