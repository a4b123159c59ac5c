"""Drafts, from a scripted chat model."""

import json

import pytest

from tests.support.server import body

pytestmark = pytest.mark.slow

PLANS = "/api/admin/plans"


def written(collection, **fields):
    steps = [{"id": "rule", "ask": "What is the limit in <<city>>?", "collections": [collection]}]
    return f"```json\n{json.dumps({'name': 'Hotel limit', 'steps': steps, **fields})}\n```"


async def draft(admin):
    return await admin.post(f"{PLANS}/draft", json={"sentence": "Look up a city's hotel limit"})


async def test_a_draft_is_repaired_against_what_exists_and_is_not_saved(admin, chat_server):
    body(await admin.post("/api/admin/knowledge/collections", json={"name": "Handbook", "visibility": "public"}))
    body(await admin.post(PLANS, json={"name": "Visa rules", "steps": [{"ask": "Visa?"}]}))
    chat_server.script(written("Handbok"), written("Handbook", published=True), purpose="extract")

    drafted = body(await draft(admin))

    first, second = chat_server.asked("extract")
    assert "Handbook" in first.text
    assert "visa_rules" in first.text
    assert "There is no collection “Handbok”" in second.text
    assert (drafted["problems"], drafted["definition"]["parameters"]) == ([], [{"name": "city"}])
    assert body(await admin.get(PLANS))["total"] == 1
    assert body(await admin.post(PLANS, json=drafted["definition"]))["published"] is False


async def test_after_three_tries_the_best_draft_comes_with_its_problems(admin, chat_server):
    chat_server.script(written("Gone"), "Sorry.", '{"name": 5}', *["Sorry."] * 3, purpose="extract")

    assert [each["step"] for each in body(await draft(admin))["problems"]] == ["rule"]
    assert "The model wrote no plan" in (await draft(admin)).json()["detail"]
    assert len(chat_server.asked("extract")) == 6


async def test_a_draft_says_that_it_needs_a_chat_model(admin):
    refused = await draft(admin)

    assert refused.status_code == 409
    assert "needs a chat model. Choose one on the Models page" in refused.json()["detail"]


async def test_personal_data_in_the_sentence_is_masked_like_a_questions(admin, chat_server):
    body(await admin.patch("/api/admin/settings", json={"maskPersonalData": True}))
    chat_server.script(*[written("Handbook")] * 3, purpose="extract")

    body(await admin.post(f"{PLANS}/draft", json={"sentence": "Send the hotel limit to travel@example.com"}))

    assert "Send the hotel limit to" in chat_server.asked("extract")[0].text
    assert "travel@example.com" not in chat_server.asked("extract")[0].text
