import pytest

from citewell.evaluation.verdicts import shown_text
from tests.support.feedback import ANSWERS, LEAVE, LEAVE_QUESTION, gaps, rate, work_on_gaps
from tests.support.server import DOCUMENTS, body


def send(admin, questions, answer, **fields):
    form = {"title": "Answer", "collection": "Public", "questions": questions, "answer": answer} | fields
    return admin.post(ANSWERS, json=form)


async def write(admin, questions, answer, **fields):
    return await admin.settled(body(await send(admin, questions, answer, **fields))["id"])


async def test_a_written_answer_is_cited_closes_its_gap_and_can_be_edited(server, admin, guest):
    question, text = "can i bring my dog to work", "Only on Fridays. Tell reception a day before."
    await admin.upload("leave.md", LEAVE)
    assert (await guest.ask(question))["outcome"] == "not_found"
    await work_on_gaps(server)
    (gap,) = await gaps(admin)
    written = await write(admin, [question], text, title="Dogs", gapId=gap["id"])

    answer = await guest.ask("Can I bring my dog to work?")
    assert shown_text(answer["answer"]).strip() == text
    assert [citation["document"] for citation in answer["citations"]] == ["Dogs.md"]
    await work_on_gaps(server)
    assert [each["writtenAnswerId"] for each in await gaps(admin, "closed")] == [written["id"]]

    body(await admin.put(f"{ANSWERS}/{written['id']}", json={"questions": [question], "answer": "No."}))
    await admin.settled(written["id"])
    assert shown_text((await guest.ask(question))["answer"]).strip() == "No."

    await admin.upload("Dogs.md", LEAVE)
    assert [each["writtenAnswerId"] for each in await gaps(admin)] == [None]


@pytest.mark.slow
async def test_each_of_many_like_wordings_gets_the_answer(admin, guest):
    openings = ("Can I", "May I", "Could I", "Am I allowed to", "Is it fine to")
    questions = [
        f"{each} bring {dog} to {place}?"
        for each in openings
        for dog in ("my dog", "a dog")
        for place in ("work", "the office")
    ]
    await admin.upload("leave.md", LEAVE)
    await write(admin, questions, "Ask Facilities.")
    assert [each for each in questions if "Ask Facilities." not in (await guest.ask(each))["answer"]] == []


@pytest.mark.slow
async def test_a_written_answer_corrects_a_document(server, admin, guest):
    await admin.upload("leave.md", LEAVE)
    body(await rate(guest, await guest.ask(LEAVE_QUESTION), "down"))
    await write(admin, [LEAVE_QUESTION], "Since January, 28.")
    assert "Since January, 28." in (await guest.ask(LEAVE_QUESTION))["answer"]
    await work_on_gaps(server)
    assert len(await gaps(admin, "closed")) == 1


@pytest.mark.slow
async def test_any_question_gets_all_that_was_typed_for_it(admin, guest):
    await admin.upload("leave.md", LEAVE)
    long = " ".join(
        f"Form {number} goes to the desk on floor {number + 1} before the month ends." for number in range(7)
    )
    typed = {
        "wifi password": "Ask at reception.",
        "What is the price of the KV-4999?": "It is no longer sold.",
        "Wo kann ich mein Fahrrad abstellen?": "Im Hof, hinter der Kantine.",
        "可以带宠物上班吗？": "只有周五可以。",
        "What does <b>#3</b> *mean*?": "# Use <b>C:\\temp</b> & {{ name }}, *not* `this` | that_one_.",
        "How do I reset the router?": "Do this:\n1. Unplug it.\n2. Wait a minute.\n- Call us if it fails.",
        "Where do the forms go?": long,
        "What is the total of all fees?": "It comes to 120 euros.",
    }
    for number, (question, text) in enumerate(typed.items()):
        await write(admin, [question], text, title=f"Answer {number}")
    shown = {question: shown_text((await guest.ask(question))["answer"]).split() for question in typed}
    assert shown == {question: text.split() for question, text in typed.items()}


@pytest.mark.slow
async def test_a_written_answer_is_a_document_like_any_other(admin, guest):
    question = "Who approves a bonus?"
    await admin.upload("leave.md", LEAVE, "Private")
    written = await write(admin, [question], "The finance lead.", collection="Private")
    assert [(await each.ask(question))["outcome"] for each in (admin, guest)] == ["answered", "not_found"]

    for questions, text, fields, cause in (
        ([question], "Nobody.", {}, "Choose another title"),
        ([question], " ", {"title": "Other"}, "answer"),
        (["x" * 200], "Nobody.", {"title": "Other"}, "199"),
        ([question], "Nobody.", {"collection": "Missing"}, "no collection"),
    ):
        refusal = await send(admin, questions, text, **{"collection": "Private"} | fields)
        assert refusal.is_client_error
        assert cause in refusal.json()["detail"]
    assert [each["answer"] for each in body(await admin.get(ANSWERS))["items"]] == ["The finance lead."]

    body(await admin.delete(f"{DOCUMENTS}/{written['id']}"))
    assert body(await admin.get(ANSWERS))["total"] == 0
    assert (await admin.ask(question))["outcome"] == "not_found"
