import asyncio
from uuid import uuid4

import pytest

from citewell.assistant.memory.history import History
from citewell.assistant.rewriting import ModelRewriter, is_rewrite
from citewell.core.answers import Reply, SentenceCheck
from citewell.models.chat import Finished, TextDelta
from citewell.runs.turns import PastTurn

PAST = "User: What does the Inkwell X200 cost?\nAssistant: The Inkwell X200 costs 199 euros.\n墨井打印机多少钱"


def history_of(reply):
    return History(None, [PastTurn(uuid4(), "What does the X200 cost?", "", None, reply, frozenset())], [], frozenset())


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("and the warranty?", "What is the warranty of the Inkwell X200?"),
        ("tell me more", "Tell me more about the Inkwell X200."),
        ("Is it cheaper than the kv4137?", "Is the Inkwell X200 cheaper than the KV-4137?"),
        ("How do I book leave?", "How do I book leave?"),
        ("它保修多久？", "墨井打印机保修多久？"),
    ],
)
def test_a_question_made_to_stand_alone_is_accepted(question, text):
    assert is_rewrite(text, question, PAST)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("and the warranty?", ""),
        ("and the warranty?", "The warranty of the Inkwell X200 is two years."),
        ("and the warranty", "The warranty of the Inkwell X200 is two years."),
        ("and the warranty?", "What is the warranty of the Inkwell X300?"),
        ("and the warranty?", "The user wants the X200's warranty, so what is the warranty?"),
        ("and the warranty?", "Warranties matter a lot. What is the warranty of the X200?"),
        ("and the warranty?", "What is the warranty of the X200? " * 10),
        ("and the warranty?", "How can I help you today?"),
        ("and the warranty?", "What does the Inkwell X200 cost?"),
        ("Is it cheaper than the KV-4137?", "Is the Inkwell X200 cheaper?"),
        ("它保修多久？", "墨井打印机保修两年。"),
    ],
)
def test_an_answer_a_ramble_reasoning_or_an_invented_code_is_discarded(question, text):
    assert not is_rewrite(text, question, PAST)


class Model:
    context_tokens, calls, hangs = 4096, 0, True

    async def stream(self, request):
        self.calls += 1
        if self.hangs:
            await asyncio.Event().wait()
        yield TextDelta("What is the warranty of the X200?")
        yield Finished()


async def test_two_timeouts_in_a_row_rest_the_model_for_a_minute():
    now, model = 0, Model()
    rewriter = ModelRewriter(timeout=0.01, clock=lambda: now)

    async def rewrite(*, hangs):
        model.hangs = hangs
        return (await rewriter.rewrite(model, "and the warranty?", history_of(Reply("answered", "199", [], [])))).text

    assert [bool(await rewrite(hangs=hangs)) for hangs in (True, False, True, False)] == [False, True, False, True]
    await rewrite(hangs=True)
    await rewrite(hangs=True)
    now = 59
    assert (await rewrite(hangs=False), model.calls) == (None, 6)
    now = 61
    assert await rewrite(hangs=False) == "What is the warranty of the X200?"


def test_history_has_no_markers_no_flags_and_no_claim_that_failed_the_check():
    answer = (
        "It prints `a[1]` pages [1][2]. It costs **5** euros. *(not supported by the sources)* "
        "Ink is wet. *(general knowledge, not from the sources)*"
    )
    reply = Reply("answered", answer, [], [], [SentenceCheck("It costs **5** euros.", "unsupported", [])])

    assert history_of(reply).messages[-1].text == "It prints `a[1]` pages. Ink is wet."
