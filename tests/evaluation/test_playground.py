import pytest

from tests.support.server import body

SEARCH = "/api/admin/search"
STAGES = ("keywords", "vectors", "fusion", "reranker", "final", "reader")
LEAVE = """# Leave

## Annual leave

Leave is booked in the staff portal. Every employee gets 27 days of annual leave a year.

## Parental leave

Parental leave lasts 16 weeks. It can be split into three parts.
"""
PARKING = "# Parking\n\nVisitors park behind the warehouse. The barrier KV-4137 opens at six in the morning.\n"
QUESTION = "How many days of annual leave do employees get?"


async def explain(admin, query, user="admin", **fields):
    return body(await admin.post(SEARCH, json={"query": query, "user": user, "explain": True, **fields}))["explanation"]


async def test_the_explanation_agrees_with_the_search_and_the_chat(admin):
    await admin.upload("leave.md", LEAVE)
    await admin.upload("parking.md", PARKING)

    told = await explain(admin, QUESTION)

    best, gate = told["passages"][0], told["gate"]
    assert "27 days" in best["hit"]["text"]
    assert [best[stage]["rank"] for stage in STAGES] == [1] * len(STAGES)
    assert [each["hit"]["chunkId"] for each in told["passages"]] == [
        hit["chunkId"] for hit in await admin.search(QUESTION)
    ]
    parking = next(each for each in told["passages"] if each["hit"]["document"] == "parking.md")
    assert parking["keywords"] is None
    assert parking["vectors"]["score"] < best["vectors"]["score"]
    (quote,) = gate["quotes"]
    assert (gate["isAnswered"], gate["rule"]) == (True, "confidence")
    assert sum(signal["contribution"] for signal in quote["signals"]) == pytest.approx(gate["confidence"])
    assert (await admin.ask(QUESTION))["citations"][0]["quote"] == quote["text"]

    # The confidence is the very figure at which the chat turns to refusing.
    for step, outcome in ((-0.01, "answered"), (0.01, "not_found")):
        body(await admin.patch("/api/admin/settings", json={"answerThreshold": gate["confidence"] + step}))
        assert (await admin.ask(QUESTION))["outcome"] == outcome
    held_back = (await explain(admin, QUESTION))["gate"]
    assert (held_back["isAnswered"], held_back["quotes"][0]["text"]) == (False, quote["text"])


async def test_a_refusal_names_its_rule_and_shows_only_what_the_asker_may_read(admin, guest):
    await admin.upload("leave.md", LEAVE, "Private")
    await admin.upload("parking.md", PARKING)

    off_topic = (await explain(admin, "What is the boiling point of mercury?"))["gate"]
    other_code = (await explain(admin, "When does the barrier KV-4173 open?"))["gate"]
    as_guest = await explain(admin, QUESTION, user=None)

    assert (off_topic["isAnswered"], off_topic["rule"], off_topic["confidence"]) == (False, "off_topic", None)
    assert off_topic["relevance"] < off_topic["relevanceNeeded"]
    assert (other_code["rule"], other_code["unknownCode"]) == ("unknown_code", "KV-4173")
    assert not as_guest["gate"]["isAnswered"]
    assert "27 days" not in str(as_guest)
    assert (await guest.post(SEARCH, json={"query": QUESTION, "user": "admin", "explain": True})).status_code == 401


@pytest.mark.slow
async def test_a_follow_up_is_explained_as_it_is_searched_for(admin):
    await admin.upload("leave.md", LEAVE)
    await admin.upload("parking.md", PARKING, "Site")

    told = await explain(admin, "Can I split it?", after="How long is parental leave?")
    narrowed = await explain(admin, QUESTION, collections=["Site"])

    assert "parental leave" in told["query"]
    assert "three parts" in told["passages"][0]["hit"]["text"]
    assert {each["hit"]["document"] for each in narrowed["passages"]} == {"parking.md"}
    assert body(await admin.get("/api/chat/conversations"))["total"] == 0


@pytest.mark.slow
async def test_an_empty_index_is_explained_and_a_plain_search_is_not(admin):
    told = await explain(admin, QUESTION)

    assert (told["passages"], told["gate"]["isAnswered"]) == ([], False)
    assert body(await admin.post(SEARCH, json={"query": QUESTION, "user": None})) == {"hits": []}
    blank = await admin.post(SEARCH, json={"query": " ", "user": None, "explain": True})
    assert blank.is_client_error
    assert "query" in blank.json()["detail"]


@pytest.mark.slow
async def test_a_chat_model_is_not_called_for_an_explanation(admin, chat_server):
    await admin.upload("leave.md", LEAVE)

    assert (await explain(admin, QUESTION))["gate"]["passagesForModel"] > 0
    assert (await explain(admin, "What is the boiling point of mercury?"))["gate"]["passagesForModel"] == 0
    assert not chat_server.asked()
