import asyncio
import subprocess
import sys

import pytest

import citewell
from citewell.events import TokenEvent, ToolResultEvent
from tests.support.chat_server import Refuse, Say


@citewell.tool
def stock(part: str):
    if part == "none":
        raise citewell.ToolError("There is no such part.")
    if part == "secret":
        raise KeyError("hunter2")
    return 12


def test_importing_citewell_loads_nothing_else():
    code = "import sys, citewell; print([name for name in sys.modules if name.startswith(('citewell.', 'pydantic'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert all(getattr(citewell, name) for name in citewell.__all__)


async def test_agent_calls_tools_and_leaves_the_answer_as_written(chat, model):
    calls = [("stock", {"part": part}) for part in ("A", "none", "secret", 5)]
    chat.script(Say(calls=calls), "Use counts[0] or counts[9], which is 12.", "Yes.")
    agent = citewell.Agent(model, [stock], instructions="You keep the stores.")

    *events, result = [event async for event in agent.stream("How many?")]

    assert result.text == "Use counts[0] or counts[9], which is 12."
    assert "".join(event.text for event in events if isinstance(event, TokenEvent)) == result.text
    assert sorted(event.ok for event in events if isinstance(event, ToolResultEvent)) == [False, False, False, True]
    told = chat.asked()[1].text
    assert told.startswith("You keep the stores.")
    assert all(part in told for part in ("<retrieved>\n12\n", "no such part", "KeyError", "$.part"))
    assert not any(part in told for part in ("hunter2", "knowledge base"))

    await agent.run("Sure?", history=result.history)
    assert [message["content"] for message in chat.asked()[2].messages[1:]] == ["How many?", result.text, "Sure?"]


async def test_a_risky_tool_needs_the_callback_and_its_true(chat, model):
    paid, asked = [], []

    @citewell.tool(risk="high")
    def pay(euros: int):
        paid.append(euros)

    async def approve(call):
        asked.append(call)
        return call.arguments["euros"] < 10 or "no"

    paying = Say(calls=[("pay", {"euros": 5}), ("pay", {"euros": 500})])
    chat.script(paying, "I cannot.", paying, "One is paid.")

    await citewell.Agent(model, [stock, pay]).run("Pay both.")
    assert (chat.asked()[0].tools, paid) == (["stock"], [])

    await citewell.Agent(model, [stock, pay], approve=approve).run("Pay both.")
    assert (paid, asked[1]) == ([5], citewell.RiskyCall("pay", {"euros": 500}, "high"))
    assert "declined" in chat.asked()[3].text


async def test_a_guard_forces_an_answer_from_the_results_so_far(chat, model):
    chat.replies["answer"] = lambda request: Say(calls=[("stock", {"part": "A"})]) if request.tools else "Twelve."

    result = await citewell.Agent(model, [stock], max_steps=2).run("How many?")

    assert (result.text, result.notice) == ("Twelve.", "The model has reached its limit of 2 steps.")
    assert 'stock {"part": "A"}\n12' in chat.asked()[-1].text


async def test_leaving_a_stream_stops_the_model_in_sync_and_async_code(chat, model):
    chat.replies["answer"] = Say("One two", hang=True)
    agent = citewell.Agent(model)

    async for _ in agent.stream("Count."):
        break
    first = await asyncio.to_thread(lambda: next(iter(agent.stream("Count."))))

    assert isinstance(first, TokenEvent)
    async with asyncio.timeout(30):
        assert [await request.closed.wait() for request in chat.asked()] == [True, True]


@pytest.mark.slow
async def test_a_tool_that_hangs_does_not_keep_the_program_from_ending(chat):
    code = f"""import asyncio, threading, citewell
wait = citewell.tool(name="wait")(lambda: threading.Event().wait())
agent = citewell.Agent(citewell.Model("openai", "scripted", base_url="{chat.url}"), [wait], tool_timeout=0.1)
print(asyncio.run(agent.run("Wait.")).text)"""
    chat.script(Say(calls=[("wait", {})]), "It took too long.")

    printed = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", code], timeout=120)

    assert printed == b"It took too long.\n"


async def test_failures_say_their_cause_and_a_key_stays_with_its_provider(chat, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for openai.com only")
    chat.script(Refuse(404, "No such model"), Refuse(404, "No such model"), "Hello.")
    with pytest.raises(citewell.CitewellError, match=r"404 .No such model"):
        await citewell.Agent(model).run("Hi")

    with_fallback = citewell.Model("openai", "other", base_url=chat.url, api_key="given", fallback=model)
    result = await citewell.Agent(with_fallback).run("Hi")
    assert (result.text, bool(result.notice)) == ("Hello.", True)
    assert [request.headers.get("authorization") for request in chat.asked()] == [None, "Bearer given", None]

    with pytest.raises(citewell.CitewellError, match="must be one of: openai"):
        citewell.Model("opnai", "any")
    with pytest.raises(citewell.CitewellError, match="out of range"):
        citewell.Agent(model, max_steps=0)
    with pytest.raises(citewell.CitewellError, match=r"Put @citewell\.tool"):
        citewell.Agent(model, [lambda: 1])
    with pytest.raises(citewell.CitewellError, match="Each turn"):
        await citewell.Agent(model).run("Hi", history=["Hello"])
