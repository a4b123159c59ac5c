import csv
import io

import pytest

from citewell.api.limits import RATINGS_PER_MINUTE
from tests.support.accounts import signed_in_as
from tests.support.feedback import ANSWERS, GAPS, LEAVE, LEAVE_QUESTION, RATINGS, gaps, rate, work_on_gaps
from tests.support.server import body


async def rating_in_history(client, answer):
    (turn,) = body(await client.get(f"/api/chat/conversations/{answer['conversationId']}/messages"))["items"]
    return turn["rating"]


async def test_a_guests_rating_is_kept_changed_exported_and_taken_back(admin, guest):
    await admin.upload("leave.md", LEAVE)
    answer = await guest.ask(LEAVE_QUESTION)
    comment = '=SUM(A1), "größer"\n二十八'
    body(await rate(guest, answer, "up"))
    body(await rate(guest, answer, "down", f" {comment}\x00 "))
    assert await rating_in_history(guest, answer) == {"thumb": "down", "comment": comment}

    exported = await admin.get(f"{RATINGS}/export")
    (row,) = csv.DictReader(io.StringIO(exported.content.decode("utf-8-sig"), newline=""))
    assert (row["thumb"], row["comment"], row["actor"]) == ("down", f"'{comment}", "(guest)")
    assert (row["question"], row["sources"]) == (LEAVE_QUESTION, "leave.md")
    assert row["answer"] == "Employees get 25 days of annual leave each year."
    for query, total in (({"thumb": "up"}, 0), ({"thumb": "down", "text": "größer"}, 1), ({"text": "%"}, 0)):
        assert body(await admin.get(RATINGS, params=query))["total"] == total

    body(await rate(guest, answer, None))
    assert await rating_in_history(guest, answer) is None
    assert body(await admin.get(RATINGS))["total"] == 0


async def test_only_its_asker_rates_an_answer_and_only_admins_read_feedback(server, admin, guest):
    async with signed_in_as(server, "editor", "editor") as editor:
        answer = await editor.ask(LEAVE_QUESTION)
        assert [(await rate(each, answer, "up")).status_code for each in (guest, admin, editor)] == [404, 404, 204]
        for thumb, comment, cause in (
            ("sideways", "", "thumb"),
            (None, "Why", "needs a thumb"),
            ("up", "x" * 2001, "2,000"),
        ):
            refusal = await rate(editor, answer, thumb, comment)
            assert refusal.is_client_error
            assert cause in refusal.text
        assert await rating_in_history(editor, answer) == {"thumb": "up", "comment": ""}
        for path in (RATINGS, f"{RATINGS}/export", GAPS, ANSWERS):
            assert [(await each.get(path)).status_code for each in (guest, editor, admin)] == [401, 403, 200]


@pytest.mark.slow
async def test_ratings_are_limited_by_the_minute(guest):
    answer = await guest.ask(LEAVE_QUESTION)
    statuses = [(await rate(guest, answer, "up")).status_code for _ in range(RATINGS_PER_MINUTE + 1)]
    assert statuses == [204] * RATINGS_PER_MINUTE + [429]


@pytest.mark.slow
async def test_a_thumbs_down_outlasts_a_new_answer_and_a_refusal_made_again_counts_once(server, admin, guest):
    await admin.upload("leave.md", LEAVE)
    for question in (LEAVE_QUESTION, "What do penguins eat?"):
        answer = await guest.ask(question)
        if answer["outcome"] == "answered":
            body(await rate(guest, answer, "down", "It is 28."))
        await guest.ask(question, conversationId=answer["conversationId"], regenerate=answer["runId"])
    await work_on_gaps(server)
    assert [(gap["refusals"], gap["thumbsDown"]) for gap in await gaps(admin, sort="latest")] == [(1, 0), (0, 1)]
    assert [each["comment"] for each in body(await admin.get(RATINGS))["items"]] == ["It is 28."]
