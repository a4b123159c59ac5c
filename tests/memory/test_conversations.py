import asyncio

from citewell.core.answers import Reply
from citewell.runs.callers import OPERATOR
from citewell.runs.live import LiveRun
from tests.support.chat_server import Refuse, Say
from tests.support.server import COLLECTIONS, body
from tests.support.waiting import eventually

PRINTER = "# Inkwell printer\n\nThe Inkwell printer costs 199 euros. The Inkwell printer has a warranty of two years."
PRICE, ASK_PRICE = "The Inkwell printer costs 199 euros [1].", "What does the Inkwell printer cost?"
WARRANTY = "The Inkwell printer has a warranty of two years [1]."


def path(answer):
    return f"/api/chat/conversations/{answer['conversationId']}"


async def field(client, answer, name, route=""):
    return body(await client.get(path(answer) + route))[name]


def rewrite_of(events):
    return [each.data for each in events if each.type == "stage" and each.data["stage"] == "rewrite"][-1]


async def test_a_follow_up_is_rewritten_by_the_model_and_by_the_rules_when_it_hangs(admin, chat_server):
    await admin.upload("printer.md", PRINTER)
    chat_server.script(PRICE, WARRANTY, WARRANTY)
    rewritten = "How long is the Inkwell printer's warranty?"
    chat_server.script(f"<think>Hm.</think>{rewritten}", Say(hang=True), purpose="rewrite")
    chat_server.script(Say(["<thi", 'nk>A price.</think>Title: "Printer price"']), purpose="title")

    first = await admin.ask(ASK_PRICE)
    assert not chat_server.asked("rewrite")
    by_model = rewrite_of(await admin.ask_streaming("and the warranty?", conversationId=first["conversationId"]))
    by_rules = rewrite_of(await admin.ask_streaming("what is its warranty?", conversationId=first["conversationId"]))

    assert (by_model["query"], by_model["detail"]) == (rewritten, "Rewritten by the model.")
    assert "Inkwell" in by_rules["query"]
    assert "rules, because the model took over 3 s" in by_rules["detail"]
    await eventually(chat_server.asked("rewrite")[1].closed.is_set)
    assert [each["content"] for each in chat_server.asked()[1].messages[1:3]] == [ASK_PRICE, PRICE.replace(" [1]", "")]
    assert await field(admin, first, "title") == "Printer price"
    assert len(chat_server.asked("title")) == 1


async def test_a_late_title_keeps_a_rename_and_background_calls_end_at_shutdown(admin, chat_server, server):
    await admin.upload("printer.md", PRINTER)
    body(await admin.patch("/api/admin/settings", json={"memoryMessages": 0}))
    renamed = asyncio.Event()

    async def late(_):
        await renamed.wait()
        return "Too late"

    chat_server.replies |= {"answer": PRICE, "title": late, "summary": Say(hang=True)}
    answer = await admin.ask(ASK_PRICE)
    await eventually(lambda: chat_server.asked("title"))
    body(await admin.patch(path(answer), json={"title": "Mine"}))
    renamed.set()
    (summarising,) = await eventually(lambda: chat_server.asked("summary"))

    assert await field(admin, answer, "title") == "Mine"
    assert (await admin.ask(ASK_PRICE, conversationId=answer["conversationId"]))["outcome"] == "answered"
    await server.backend.memory.close()
    await eventually(summarising.closed.is_set)


async def talk_at_length(run):
    run.query = "QX"
    return Reply("answered", "There is much to say about that. " * 40, [], [])


async def test_thirty_turns_and_a_long_document_fit_a_small_context(admin, chat_server, server):
    body(await admin.put("/api/admin/ai/chat", json=chat_server.form(contextTokens=4096)))
    await admin.upload("printer.md", PRINTER)
    await admin.upload("log.md", "Nothing was noted on that day at all. " * 120)
    chat_server.replies["answer"] = PRICE
    conversation = None
    for number in range(30):
        turn = await server.backend.conversations.add_turn(OPERATOR, conversation, f"What of QX-{number + 100}?")
        conversation = turn.conversation_id
        await server.backend.runs.start(LiveRun(turn.id, conversation), talk_at_length).result()
    chat_server.script(Say(calls=[("read_document", {"name": "log.md", "part": part}) for part in range(1, 4)]))

    answer = await admin.ask(ASK_PRICE, conversationId=str(conversation))

    assert answer["outcome"] == "answered"
    last = chat_server.asked()[-1].text
    assert all(each in last for each in (ASK_PRICE, "costs 199 euros", "Nothing was noted", "QX-129"))
    assert "QX-100" not in last
    assert max(len(request.text) for request in chat_server.requests) < 4 * 3072
    assert await eventually(lambda: field(admin, answer, "summary", "/summary")) == "A summary."
    assert "QX-100" in chat_server.asked("summary")[0].text


async def test_what_came_from_a_document_that_turned_private_no_longer_reaches_the_model(admin, guest, chat_server):
    await admin.upload("printer.md", PRINTER)
    await admin.upload("merger.md", "The merger's code name is Bluefinch.", collection="Board")
    body(await admin.patch("/api/admin/settings", json={"memoryMessages": 2}))
    chat_server.script(*["The merger's code name is Bluefinch [1]."] * 2)
    chat_server.replies |= {
        "answer": PRICE,
        "summary": lambda asked: "Bluefinch." * ("Bluefinch" in asked.text) or "Ink.",
    }
    first = await guest.ask("What is the merger's code name?")
    await guest.ask("What is the merger's code name?", conversationId=first["conversationId"])
    assert await eventually(lambda: field(guest, first, "summary", "/summary")) == "Bluefinch."

    (board,) = [each for each in body(await admin.get(COLLECTIONS))["items"] if each["name"] == "Board"]
    body(await admin.patch(f"{COLLECTIONS}/{board['id']}", json={"visibility": "private"}))
    chat_server.requests.clear()
    assert await field(guest, first, "summary", "/summary") is None
    for _ in range(2):
        await guest.ask(ASK_PRICE, conversationId=first["conversationId"])

    assert await eventually(lambda: field(guest, first, "summary", "/summary")) == "Ink."
    assert not [request for request in chat_server.requests if "Bluefinch" in request.text]


async def test_regenerating_replaces_the_latest_turn_unless_it_fails(admin, guest, chat_server):
    await admin.upload("printer.md", PRINTER)
    body(await admin.patch("/api/admin/settings", json={"blockedOutputPatterns": ["rubbish"]}))
    chat_server.script(PRICE, WARRANTY, "Rubbish.", Say(hang=True), "The warranty is two years [1].")
    chat_server.replies["title"] = Refuse(400)
    first = await admin.ask(ASK_PRICE)
    second = await admin.ask("How long is the Inkwell's warranty?", conversationId=first["conversationId"])

    async def turns():
        return [each["runId"] for each in await field(admin, first, "items", "/messages")]

    async def again(client, answer):
        return await client.post("/api/chat", json={"regenerate": answer["runId"]})

    assert ((await again(admin, first)).status_code, (await again(guest, second)).status_code) == (409, 404)
    failed = body(await again(admin, second))
    assert (failed["outcome"], await turns()) == ("failed", [second["runId"], first["runId"]])

    hanging = asyncio.create_task(again(admin, second))
    await eventually(lambda: len(chat_server.asked()) == 4)
    assert (await again(admin, second)).status_code == 409
    running, _ = await turns()
    body(await admin.post(f"/api/chat/runs/{running}/stop"))
    assert (body(await hanging)["outcome"], await turns()) == ("stopped", [second["runId"], first["runId"]])

    new = body(await again(admin, failed))
    assert await turns() == [new["runId"], first["runId"]]
    assert [each["role"] for each in chat_server.asked()[-1].messages] == ["system", "user", "assistant", "user"]
