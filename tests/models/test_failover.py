import asyncio

import pytest

from citewell.models import failover
from citewell.models.chat import (
    AssistantMessage,
    ChatRequest,
    ModelUnavailableError,
    Restarted,
    ToolCall,
    ToolMessage,
    ToolSpec,
)
from tests.support.chat_server import Refuse, Say
from tests.support.providers import KEY, QUESTION, deltas_of, text_of
from tests.support.waiting import eventually

SEARCH = ToolSpec("search", "Searches.", {"type": "object", "properties": {}})


def asked_models(bench):
    return [request.body["model"] for request in bench.service.requests]


@pytest.mark.parametrize(
    ("refusal", "tries"),
    [
        (Refuse(503), 3),
        (Refuse(400), 1),
        (Refuse(401), 1),
        (Refuse(404), 1),
        (Refuse(429, headers={"retry-after": "3600"}), 1),
    ],
)
async def test_the_fallback_takes_over_for_the_rest_of_the_answer(bench, refusal, tries):
    bench.service.replies["answer"] = lambda request: refusal if request.body["model"] == "first" else "Nine."
    model = bench.model("first", "second")

    deltas = await deltas_of(model)
    await deltas_of(model)

    assert isinstance(deltas[0], Restarted)
    assert "fallback" in deltas[0].notice
    assert text_of(deltas) == "Nine."
    assert asked_models(bench) == ["first"] * tries + ["second"] * 2


async def test_a_silent_model_is_left_for_the_fallback(bench, monkeypatch):
    bench.service.script("Warm.", Say("At te", hang=True), "At nine.")
    model = bench.model("first", "second")
    await deltas_of(model)
    monkeypatch.setattr(failover, "SILENCE_BEFORE_FALLBACK", 1)

    assert text_of(await deltas_of(model)) == "At nine."

    assert asked_models(bench) == ["first", "first", "second"]
    await asyncio.wait_for(bench.service.requests[1].closed.wait(), 10)


async def test_the_last_failure_names_no_key_or_address(bench, caplog):
    bench.service.replies["answer"] = Refuse(400, f"{KEY} is no good at {bench.service.url}")

    with pytest.raises(ModelUnavailableError) as raised:
        await deltas_of(bench.model("first", "second"))

    assert str(raised.value) == "The chat model answered with error 400."
    assert "is no good" in caplog.text
    assert KEY not in caplog.text


async def test_cancelling_before_the_first_token_closes_the_connection(bench):
    bench.service.script(lambda request: asyncio.Event().wait())
    asking = asyncio.create_task(deltas_of(bench.model()))
    await eventually(lambda: bench.service.requests)

    asking.cancel()

    await asyncio.wait_for(bench.service.requests[0].closed.wait(), 10)


@pytest.mark.parametrize(
    "refusal",
    [
        Refuse(400, "registry.ollama.ai/library/gemma:2b does not support tools"),
        Refuse(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        Refuse(500, "tools param requires --jinja flag"),
        Refuse(404, "No endpoints found that support tool use."),
        Refuse(400, "Function calling is not enabled for this model"),
    ],
)
async def test_a_model_without_tools_reads_their_results_as_text(bench, refusal):
    bench.service.script(refusal, "Nine.")
    model, call = bench.model(), ToolCall("1", "search", "{}")
    messages = [*QUESTION.messages, AssistantMessage("", (call,)), ToolMessage("It opens at nine.", call)]

    assert text_of(await deltas_of(model, ChatRequest(messages, [SEARCH]))) == "Nine."

    sent = bench.service.requests[1]
    assert (model.calls_tools, sent.tools) == (False, [])
    assert [message["role"] for message in sent.messages] == ["user", "assistant", "user"]
    assert "It opens at nine." in sent.text
