from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select, update

from citewell.console.retention import prune
from citewell.db.feedback_tables import GapQuestion
from citewell.db.run_tables import Conversation, Run
from citewell.evaluation.gaps import rechecks
from tests.support.accounts import signed_in_as
from tests.support.chat_server import scripted_chat
from tests.support.feedback import (
    GAPS,
    LEAVE,
    LEAVE_QUESTION,
    PARKING,
    PARKING_QUESTION,
    RATINGS,
    gaps,
    rate,
    waiting_jobs,
    wordings,
    work_on_gaps,
)
from tests.support.server import DOCUMENTS, body
from tests.support.widgets import add_widget, visitor

PENGUINS = "What do penguins eat?"


async def count_of(server, table, *conditions):
    async with server.backend.database.session() as session:
        return await session.scalar(select(func.count()).select_from(table).where(*conditions))


async def test_refusals_are_grouped_and_an_ingestion_closes_those_that_it_answers(server, admin, guest):
    reworded = "What does a parking permit cost?"
    for question in (PARKING_QUESTION.lower(), PARKING_QUESTION, reworded, PENGUINS, "Thank you!"):
        await guest.ask(question)
    await work_on_gaps(server)
    assert wordings(await gaps(admin)) == [[PARKING_QUESTION, reworded], [PENGUINS]]
    assert wordings(await gaps(admin, search="PENGUIN")) == [[PENGUINS]]

    await admin.upload("leave.md", LEAVE)
    parking = await admin.upload("parking.md", PARKING)
    assert len(await waiting_jobs(server)) == 1
    figures = body(await admin.get("/api/admin/dashboard"))
    await work_on_gaps(server)
    (closed,) = await gaps(admin, "closed")
    assert (closed["count"], wordings(await gaps(admin))) == (3, [[PENGUINS]])
    assert all("40 euros" in question["answer"]["text"] for question in closed["questions"])
    assert body(await admin.get("/api/admin/dashboard")) == figures
    assert await count_of(server, Run) == 5

    body(await admin.delete(f"{DOCUMENTS}/{parking['id']}"))
    assert [gap["count"] for gap in await gaps(admin)] == [3, 1]


@pytest.mark.slow
async def test_topics_hold_in_other_languages_and_after_a_change_of_model(server, admin, guest):
    dogs, parking = ["可以带宠物狗上班吗？", "我可以带宠物狗去上班吗"], ["停车证每月多少钱？"]
    for question in (dogs[0], *parking, PARKING_QUESTION):
        await guest.ask(question)
    await work_on_gaps(server)
    async with server.backend.database.begin() as session:
        await session.execute(update(GapQuestion).values(embedder="another 3", embedding=[1, 0, 0]))
    for question in (dogs[1], "What is the price of parking?"):
        await guest.ask(question)
    await work_on_gaps(server)
    assert wordings(await gaps(admin)) == [[PARKING_QUESTION, "What is the price of parking?"], dogs, parking]


@pytest.mark.slow
async def test_a_question_is_asked_again_with_its_askers_access_and_collections(server, admin, guest):
    await admin.upload("leave.md", LEAVE)
    await guest.ask(PARKING_QUESTION)
    await admin.ask(PARKING_QUESTION)
    await admin.ask(PARKING_QUESTION, collections=["Public"])
    parking = await admin.upload("parking.md", PARKING, "Private")
    await work_on_gaps(server)
    (gap,) = await gaps(admin)
    assert [(each["count"], each["open"]) for each in gap["questions"]] == [(3, 2)]

    body(await admin.post(f"{DOCUMENTS}/move", json={"ids": [parking["id"]], "collection": "Public"}))
    body(await admin.post(f"{GAPS}/recheck"))
    await work_on_gaps(server)
    assert [each["id"] for each in await gaps(admin, "closed")] == [gap["id"]]


@pytest.mark.slow
async def test_a_visitors_question_is_asked_again_within_the_widget(server, admin):
    await admin.upload("leave.md", LEAVE, "Help")
    async with visitor(server, await add_widget(admin, collections=["Help"], allowsAnonymous=True)) as client:
        body(await rate(client, await client.ask(PARKING_QUESTION), "down"))
    for collection, status in (("Public", "open"), ("Help", "closed")):
        await admin.upload("parking.md", PARKING, collection)
        await work_on_gaps(server)
        assert [gap["thumbsDown"] for gap in await gaps(admin, status)] == [1]


@pytest.mark.slow
async def test_a_thumbs_down_is_closed_only_by_something_new(server, admin, guest):
    await admin.upload("leave.md", LEAVE)
    answer = await guest.ask(LEAVE_QUESTION)
    body(await rate(guest, answer, "down", "It is 28 now."))
    await admin.upload("leave.md", f"{LEAVE}\n\n# Canteen\n\nThe canteen opens at noon.")
    await work_on_gaps(server)
    (gap,) = await gaps(admin)
    assert gap["checkedAt"]
    assert gap["questions"][0]["comments"] == ["It is 28 now."]
    assert "25 days" in gap["questions"][0]["rejectedAnswer"]

    await admin.upload("leave.md", LEAVE.replace("25", "28"))
    await work_on_gaps(server)
    assert "28 days" in (await gaps(admin, "closed"))[0]["questions"][0]["answer"]["text"]

    body(await admin.post(f"{GAPS}/{gap['id']}/reopen"))
    await admin.upload("parking.md", PARKING)
    await work_on_gaps(server)
    assert len(await gaps(admin)) == 1

    body(await rate(guest, answer, "up"))
    assert await gaps(admin) == []


@pytest.mark.slow
async def test_a_dismissed_gap_stays_away_until_it_is_reopened(server, admin, guest):
    await guest.ask(PARKING_QUESTION)
    await work_on_gaps(server)
    (gap,) = await gaps(admin)
    body(await admin.post(f"{GAPS}/{gap['id']}/dismiss"))
    await guest.ask(PARKING_QUESTION)
    await work_on_gaps(server)
    await admin.upload("parking.md", PARKING)
    await work_on_gaps(server)
    assert [(each["count"], each["checkedAt"]) for each in await gaps(admin, "dismissed")] == [(2, None)]
    body(await admin.post(f"{GAPS}/{gap['id']}/reopen"))
    await work_on_gaps(server)
    assert len(await gaps(admin, "closed")) == 1


@pytest.mark.slow
async def test_what_was_typed_goes_with_its_conversation_its_user_and_retention(server, admin, guest):
    async with signed_in_as(server, "member") as member:
        answers = []
        for client, question in ((guest, PENGUINS), (member, PARKING_QUESTION), (guest, LEAVE_QUESTION)):
            answers.append(await client.ask(question))
            body(await rate(client, answers[-1], "down", "Please add this."))
    await work_on_gaps(server)

    async def left():
        return len(await gaps(admin)), body(await admin.get(RATINGS))["total"], await count_of(server, GapQuestion)

    assert await left() == (3, 3, 3)
    body(await guest.delete(f"/api/chat/conversations/{answers[0]['conversationId']}"))
    assert await left() == (2, 2, 2)
    body(await admin.delete(member.user_path))
    assert await left() == (1, 1, 1)
    backend = server.backend
    await backend.settings.change({"retentionDays": 1})
    async with backend.database.begin() as session:
        await session.execute(update(Conversation).values(updated_at=datetime.now(UTC) - timedelta(days=2)))
    await prune(backend.database, backend.settings, backend.audit)
    assert await left() == (0, 0, 0)


@pytest.mark.slow
async def test_with_collecting_off_only_a_thumbs_down_shows_a_refusal(server, admin, guest):
    await server.backend.settings.change({"collectRefusals": False})
    await guest.ask(PENGUINS)
    body(await rate(guest, await guest.ask(PARKING_QUESTION), "down"))
    await work_on_gaps(server)
    assert wordings(await gaps(admin)) == [[PARKING_QUESTION]]


@pytest.mark.slow
async def test_a_pass_is_bounded_and_the_next_takes_what_it_left(server, admin, guest, monkeypatch):
    monkeypatch.setattr(rechecks, "MOST_ASKED", 2)
    for question in (PARKING_QUESTION, PENGUINS, LEAVE_QUESTION):
        await guest.ask(question)
    await admin.upload("parking.md", PARKING)
    await work_on_gaps(server)
    assert await count_of(server, GapQuestion, GapQuestion.checked_at.is_not(None)) == 2
    assert await gaps(admin, "closed") == []
    body(await admin.post(f"{GAPS}/recheck"))
    await work_on_gaps(server)
    assert wordings(await gaps(admin, "closed")) == [[PARKING_QUESTION]]


@pytest.mark.slow
async def test_asking_again_spends_nothing_on_the_chat_model(server, admin, guest):
    await guest.ask(PARKING_QUESTION)
    await admin.upload("parking.md", PARKING)
    async with scripted_chat() as service:
        body(await admin.put("/api/admin/ai/chat", json=service.form()))
        before = len(service.requests)
        await work_on_gaps(server)
        assert len(service.requests) == before
    assert len(await gaps(admin, "closed")) == 1
