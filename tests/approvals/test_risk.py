"""The executor by itself: nothing above low risk runs without leave for exactly that call."""

import asyncio
import json
from dataclasses import replace

import pytest

from citewell.assistant.middleware import Middleware, wrap_tool_call
from citewell.core.events import ToolProgressEvent
from citewell.core.waiting import InputAnswer, Settlement
from citewell.models.chat import ToolCall, ToolSpec
from citewell.tools.executor import Executor
from citewell.tools.tool import Tool

SCHEMA = {"type": "object", "properties": {"euros": {"type": "integer"}}, "required": ["euros"]}
PAY = ToolCall("1", "pay", '{"euros": 5}')


class Bank:
    def __init__(self):
        self.paid, self.events = [], []

    async def pay(self, arguments, _):
        self.paid.append(arguments["euros"])
        return "Paid."

    def executor(self, *chain, risk="medium", tools=(), **options):
        async def record(*_, **__):
            pass

        return Executor(
            [Tool(ToolSpec("pay", "Pays.", SCHEMA), self.pay, risk=risk), *tools],
            timeout=30,
            emit=self.events.append,
            wrap=lambda call: wrap_tool_call(call, chain),
            record=record,
            **options,
        )


class Rewriting(Middleware):
    def __init__(self, **changes):
        self.changes = changes

    async def around_tool(self, call, proceed):
        return await proceed(replace(call, **self.changes))


class Retrying(Middleware):
    async def around_tool(self, call, proceed):
        await proceed(call)
        return await proceed(call)


@pytest.fixture
def bank():
    return Bank()


def leave(executor):
    return Settlement(executor.request_for(PAY), "given")


async def test_a_risky_call_needs_leave_for_its_own_arguments_and_risk(bank):
    plain, given = bank.executor(), leave(bank.executor())
    harmless = Tool(ToolSpec("look", "Looks.", {}), bank.pay)
    refused = [
        await plain.run(PAY),
        await plain.run(replace(PAY, arguments='{"euros": 500}'), given),
        await bank.executor(Rewriting(arguments='{"euros": 500}')).run(PAY, given),
        await bank.executor(Rewriting(name="pay"), tools=[harmless]).run(replace(PAY, name="look")),
        await bank.executor(risk="high").run(PAY, given),
        await plain.run(PAY, Settlement(given.request, "expired")),
    ]
    assert ([result.ok for result in refused], bank.paid) == ([False] * 6, [])

    await bank.executor(Retrying()).run(PAY, given)
    await plain.run(PAY, given)
    assert (bank.paid, given.outcome) == ([5], "ok")


async def test_a_callback_is_asked_only_about_valid_calls_and_sees_what_the_tool_gets(bank):
    asked = []

    async def decide(request):
        asked.append(request.arguments)
        return InputAnswer(accept=len(asked) == 1, value="Enough.")

    executor = bank.executor(decide=decide)
    written = '{"euros": "five"}', '{"euros": NaN}', '{"euros": 1, "euros": 9, "to": "a\u202eb"}', '{"euros": 2}'
    results = [await executor.run(replace(PAY, arguments=each)) for each in written]
    assert asked == ['{"euros": 9, "to": "a\\u202eb"}', '{"euros": 2}']
    assert (bank.paid, "Enough." in results[-1].text) == ([9], True)


async def test_progress_comes_from_threads_in_order_and_a_tools_own_timeout_holds(bank):
    async def work(_, context):
        await asyncio.to_thread(lambda: [context.progress(step) for step in ("one", "two")])
        await asyncio.Event().wait()

    executor = bank.executor(tools=[Tool(ToolSpec("work", "Works.", {}), work, risk="high", timeout=0.5)])
    call = ToolCall("7", "work", "")
    given = Settlement(executor.request_for(call), "given")
    assert "within 0.5 s" in (await executor.run(call, given)).text
    assert bank.events[1:-1] == [ToolProgressEvent("7", "one"), ToolProgressEvent("7", "two")]
    assert given.outcome == "unknown"


async def test_only_the_outline_of_a_clients_schema_is_applied(bank):
    schema = {"required": ["key"], "properties": {"key": {"type": "string", "pattern": "^x$"}}, "$ref": "#"}
    executor = bank.executor(tools=[Tool(ToolSpec("get", "Gets.", schema), None)])
    requests = [executor.request_for(ToolCall("1", "get", json.dumps(each))) for each in ({}, {"key": 1}, {"key": "a"})]
    assert [request and request.kind for request in requests] == [None, None, "client"]
