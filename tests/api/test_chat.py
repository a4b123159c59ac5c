import pytest

from tests.support.server import COLLECTIONS, DOCUMENTS, body

LEAVE = "# Leave\n\n## Holidays\n\nEvery employee gets 25 days of paid leave a year. Requests go to your manager.\n"
QUESTION = "How many days of paid leave do I get?"


async def test_a_guest_gets_a_quoted_answer_whose_citation_opens(admin, guest):
    await admin.upload("leave.md", LEAVE)

    answer = await guest.ask(QUESTION)

    assert answer["outcome"] == "answered"
    assert "25" in answer["answer"]
    assert "[1]" in answer["answer"]
    (citation,) = answer["citations"]
    assert (citation["number"], citation["document"], citation["heading"][-1]) == (1, "leave.md", "Holidays")
    passage = body(await guest.get(f"/api/passages/{citation['chunkId']}"))
    assert citation["quote"] in passage["text"]


async def test_an_unknown_fact_is_not_found_and_a_greeting_is_greeted(admin, guest):
    await admin.upload("leave.md", LEAVE)

    refusal = await guest.ask("What is the boiling point of mercury?")
    greeting = await guest.ask("Hello!")

    assert (refusal["outcome"], refusal["citations"]) == ("not_found", [])
    assert (greeting["outcome"], greeting["citations"]) == ("answered", [])


async def test_a_private_collection_is_closed_to_guests_until_it_is_opened(admin, guest):
    await admin.upload("leave.md", LEAVE, "Private")
    passage = f"/api/passages/{(await admin.ask(QUESTION))['citations'][0]['chunkId']}"

    refusal = await guest.ask(QUESTION, collections=["Private"])
    assert (refusal["outcome"], refusal["nearest"]) == ("not_found", [])
    assert await guest.search("paid leave") == []
    assert (await guest.get(passage)).status_code == 404
    assert body(await guest.get("/api/portal"))["collections"] == []

    (collection,) = body(await admin.get(COLLECTIONS))["items"]
    body(await admin.patch(f"{COLLECTIONS}/{collection['id']}", json={"visibility": "public"}))
    assert (await guest.ask(QUESTION))["outcome"] == "answered"
    assert (await guest.get(passage)).status_code == 200


async def test_a_search_can_be_narrowed_to_collections(admin, guest):
    await admin.upload("leave.md", LEAVE, "Staff")
    await admin.upload("leave-copy.md", LEAVE, "Archive")

    assert [hit["document"] for hit in await guest.search("paid leave", collections=["Staff"])] == ["leave.md"]
    assert len(await guest.search("paid leave")) == 2
    assert len(await guest.search("paid leave", limit=1)) == 1


async def test_deleted_document_stops_answering(admin, guest):
    document = await admin.upload("leave.md", LEAVE)
    assert (await guest.ask(QUESTION))["outcome"] == "answered"

    body(await admin.delete(f"{DOCUMENTS}/{document['id']}"))

    assert (await guest.ask(QUESTION))["outcome"] == "not_found"
    assert await guest.search("paid leave") == []


async def test_a_follow_up_borrows_its_subject_from_the_conversation(admin, guest):
    for model, price, years in [("Falcon", 240, 2), ("Heron", 410, 5)]:
        text = f"# {model} printer\n\nThe {model} printer costs {price} euros.\n\nIts warranty lasts {years} years.\n"
        await admin.upload(f"{model}.md", text)

    for model, years in [("Falcon", "2 years"), ("Heron", "5 years")]:
        first = await guest.ask(f"How much does the {model} printer cost?")
        second = await guest.ask("and the warranty?", conversationId=first["conversationId"])
        assert years in second["answer"].replace("*", "")


async def test_a_nul_in_a_question_is_dropped(admin, guest):
    await admin.upload("leave.md", LEAVE)

    assert "25" in (await guest.ask(QUESTION.replace("paid", "pa\0id")))["answer"]


@pytest.mark.parametrize("path", ["/api/chat", "/api/chat/stream"])
async def test_a_bad_question_gets_a_clear_error_and_starts_no_conversation(admin, path):
    for request, status, clue in [
        ({"json": {"question": " \0\n"}}, 400, "empty"),
        ({"json": {"question": "why " * 2000}}, 400, "4,000"),
        ({"content": b" " * (56 * 2**20)}, 413, "55 MB"),
        ({"json": {}}, 400, "question"),
        ({"json": {"question": "Why?", "conversationId": "7"}}, 400, "conversationId"),
        ({"json": {"question": "Why?", "conversationId": "0" * 32}}, 404, "conversation"),
        ({"content": b'{"question": '}, 400, "not valid"),
        ({"content": b'{"question": "\xff"}'}, 400, "not valid"),
        ({"content": b""}, 400, "not valid"),
        ({"content": b'{"question": "Why?", "x": ' + b"[" * 100_000}, 400, "not valid"),
    ]:
        response = await admin.post(path, **request)
        assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json"), clue
        assert clue in response.json()["detail"]
    assert body(await admin.get("/api/chat/conversations"))["total"] == 0


async def test_guests_are_rate_limited_and_admins_are_not(admin, guest):
    body(await admin.patch("/api/admin/settings", json={"guestQuestionsPerMinute": 2}))

    responses = [await guest.post("/api/chat", json={"question": "Hi"}) for _ in range(3)]

    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 1 <= int(responses[-1].headers["retry-after"]) <= 60
    assert [(await admin.ask("Hi"))["outcome"] for _ in range(3)] == ["answered"] * 3
