import json
from contextlib import aclosing

from tests.support.audiences import collection, narrow
from tests.support.chat_server import Say
from tests.support.server import DOCUMENTS, body, events_of
from tests.support.shop import messages_of
from tests.support.waiting import eventually

SEVERANCE = "The severance scheme is called Quillfeather."
PENSION = "The pension scheme is called Evergreen."
QUESTION = "What is the severance scheme called?"
WITHHELD = "This answer drew on a document that you can no longer read."


async def replayed(client, run_id):
    async with client.stream("GET", f"/api/chat/runs/{run_id}/events") as response:
        return [event.data async for event in events_of(response)]


async def leaks(client, answer):
    """The parts of a conversation that hold the word or the title."""
    path = f"/api/chat/conversations/{answer['conversationId']}"
    messages = await messages_of(client, answer)
    parts = {
        "messages": messages,
        "events": [await replayed(client, message["runId"]) for message in messages],
        "summary": body(await client.get(f"{path}/summary")),
        "title": body(await client.get(path)),
        "list": body(await client.get("/api/chat/conversations")),
    }
    return {name for name, part in parts.items() if any(w in json.dumps(part) for w in ("Quillfeather", "layoffs"))}


async def test_what_a_model_made_of_a_document_is_withheld_while_access_is_lost(admin, person, chat_server):
    await collection(admin, "People", groups=["HR"])
    await admin.upload("layoffs.md", SEVERANCE, "People")
    await admin.upload("pension.md", PENSION)
    body(await admin.patch("/api/admin/settings", json={"memoryMessages": 2}))
    reader = await person("reader", groups=["HR"])
    chat_server.replies |= {"title": "About Quillfeather", "summary": "It is Quillfeather."}
    chat_server.script(
        Say(calls=[("read_document", {"name": "layoffs.md"})]),
        f"{SEVERANCE} [1]",
        Say(f"{PENSION} [1]", reasoning="Not Quillfeather this time."),
    )
    first = await reader.ask(QUESTION)
    second = await reader.ask("What is the pension scheme called?", conversationId=first["conversationId"])
    assert (first["outcome"], second["outcome"]) == ("answered", "answered")

    async def is_everywhere():
        return len(await leaks(reader, first)) == 5

    await eventually(is_everywhere)
    before = await messages_of(reader, first)

    body(await admin.patch(reader.account, json={"groups": []}))
    assert await leaks(reader, first) == set()
    left = [(each["answer"]["answer"], each["withheld"]) for each in await messages_of(reader, first)]
    assert left == [(WITHHELD, True), (second["answer"], False)]
    assert [(each["type"], each["answer"]) for each in await replayed(reader, first["runId"])] == [("final", WITHHELD)]
    path = f"/api/chat/conversations/{first['conversationId']}"
    assert body(await reader.get(path))["title"] == QUESTION

    body(await admin.patch(reader.account, json={"groups": ["HR"]}))
    assert await is_everywhere()
    assert await messages_of(reader, first) == before

    body(await reader.patch(path, json={"title": "My own"}))
    body(await admin.patch(reader.account, json={"groups": []}))
    assert body(await reader.get(path))["title"] == "My own"
    run = f"/api/chat/runs/{first['runId']}"
    for theirs in (path, f"{path}/messages", f"{path}/summary", f"{run}/events", f"{run}/table.csv"):
        assert (await admin.get(theirs)).status_code == 404
    assert (await admin.delete(path)).status_code == 404


async def test_a_run_under_way_is_not_replayed_once_a_document_that_it_only_named_is_lost(admin, guest, chat_server):
    documents = [await admin.upload(f"layoffs-{year}.md", f"Nothing in {year}.") for year in (2024, 2025)]
    chat_server.script(Say(calls=[("read_document", {"name": "offs"})]), Say(hang=True))
    async with guest.stream("POST", "/api/chat/stream", json={"question": QUESTION}) as response:
        events = events_of(response)
        run_id = (await anext(events)).data["runId"]
        assert "layoffs-2024" in await anext(
            event.data["result"] async for event in events if event.type == "tool-result"
        )
    await narrow(admin, [], documents[0])

    async def is_withheld():
        async with (
            guest.stream("GET", f"/api/chat/runs/{run_id}/events") as again,
            aclosing(events_of(again)) as events,
        ):
            return (await anext(events)).data.get("answer") == WITHHELD

    await eventually(is_withheld, timeout=20)
    body(await guest.post(f"/api/chat/runs/{run_id}/stop"))


async def test_a_deleted_documents_quote_stays_only_with_its_last_audience(admin, person):
    await collection(admin, "People", "signed-in")
    document = await admin.upload("layoffs.md", SEVERANCE, "People")
    stayer, leaver = await person("stayer", groups=["HR"]), await person("leaver")
    kept, lost = await stayer.ask(QUESTION), await leaver.ask(QUESTION)
    refused = await leaver.ask("What is KV-9912?", conversationId=lost["conversationId"])
    assert [each["document"] for each in refused["nearest"]] == ["layoffs.md"]

    await narrow(admin, ["HR"], document)
    body(await admin.delete(f"{DOCUMENTS}/{document['id']}"))

    [message] = await messages_of(stayer, kept)
    assert [(each["quote"], each["source"]) for each in message["answer"]["citations"]] == [(SEVERANCE, "gone")]
    assert await leaks(leaver, lost) == set()
    assert [each["answer"]["answer"] for each in await messages_of(leaver, lost)] == [WITHHELD, refused["answer"]]
