"""The loop by itself, with no database, against the scripted service."""

import asyncio

import pytest

from citewell.assistant.agent.guards import Budget
from citewell.assistant.agent.loop import Agent, NoAnswerError
from citewell.assistant.memory.fitting import TokenMeter
from citewell.assistant.middleware import BlockedError, Middleware, wrap_tool_call
from citewell.assistant.sources import Sources
from citewell.core.events import GuardEvent, RetractEvent, TokenEvent, ToolResultEvent
from citewell.core.settings import Settings
from citewell.models.chat import ToolSpec
from citewell.models.failover import Failover, Member
from citewell.models.providers.adapter import Endpoint
from citewell.models.providers.pool import Adapters
from citewell.tools.executor import MAX_RESULT_LENGTH, Executor
from citewell.tools.tool import Tool
from tests.support.chat_server import Say, scripted_chat

SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


class Bench:
    def __init__(self, service, model):
        self.service, self.model = service, model
        self.audited = []
        self.events, self.queries, self.sources = [], [], Sources()

    async def record(self, action, **entry):
        self.audited.append((entry["target"], entry["outcome"]))

    async def note(self, arguments, _):
        self.queries.append(arguments["query"])
        return "Leave is 25 days."

    async def answer(self, run=None, *, retrieves=False, chain=(), **changes):
        settings, emit = Settings(**changes), self.events.append
        tools = [Tool(ToolSpec("find", "Finds.", SCHEMA), run or self.note, retrieves)]
        executor = Executor(
            tools,
            timeout=settings.tool_timeout_seconds,
            emit=emit,
            wrap=lambda call: wrap_tool_call(call, chain),
            record=self.record,
        )
        budget = Budget.from_now(settings.time_budget_seconds)
        agent = Agent(
            self.model, executor, self.sources, settings=settings, budget=budget, meter=TokenMeter(), emit=emit
        )
        return await agent.answer("How much leave?", [])

    def calls_for_ever(self, queries):
        queries = iter(queries)
        self.service.replies["answer"] = lambda request: find(next(queries)) if request.tools else "The end."

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def guards(self):
        return [event.guard for event in self.of(GuardEvent)]


def find(*queries):
    return Say(calls=[("find", {"query": query}) for query in queries])


@pytest.fixture
async def bench():
    async with scripted_chat() as service:
        adapters = Adapters()
        endpoint = Endpoint("openai", "scripted", service.url, None, None)

        async def reach():
            return endpoint

        await adapters.at(endpoint)
        yield Bench(service, Failover([Member("scripted", 128_000, True, reach, reach)], adapters.at))
        await adapters.close()


async def test_an_identical_call_runs_once_and_the_loop_ends(bench):
    bench.calls_for_ever(["leave"] * 30)
    assert await bench.answer() == "The end."
    assert (bench.queries, bench.guards) == (["leave"], ["repeated-call"])
    assert "Leave is 25 days." in bench.service.asked()[-1].text


async def test_a_reworded_call_is_caught(bench):
    bench.calls_for_ever(["annual leave days", "days of annual leave", "How many annual leave days?", "leave"])
    assert await bench.answer() == "The end."
    assert (len(bench.queries), bench.guards) == (2, ["repeated-call"])


async def test_searches_that_find_nothing_end_the_loop(bench):
    bench.calls_for_ever(["apples", "bicycles", "clouds", "drums"])
    assert await bench.answer(retrieves=True) == "The end."
    assert (len(bench.queries), bench.guards) == (3, ["retrieval-misses"])


async def test_the_forced_answer_is_the_last_of_twenty_steps(bench):
    bench.calls_for_ever(f"page {number}" for number in range(99))
    assert await bench.answer() == "The end."
    assert (len(bench.service.asked()), bench.guards) == (20, ["step-limit"])


async def test_the_budget_cuts_a_hung_tool_and_a_hung_model(bench):
    bench.service.script(find("leave"), Say(hang=True))
    with pytest.raises(NoAnswerError, match="in time"):
        await bench.answer(lambda *_: asyncio.Event().wait(), time_budget_seconds=3)
    assert (bench.guards, [result.ok for result in bench.of(ToolResultEvent)]) == (["time-budget"], [False])
    await asyncio.wait_for(bench.service.asked()[-1].closed.wait(), 2)


async def test_calls_run_in_parallel_and_their_results_become_sources(bench):
    together = asyncio.Barrier(3)

    async def meet(arguments, _):
        await together.wait()
        return arguments["query"] * 100_000

    bench.service.script(find("a", "b", "c", "a"), "All three [1, 2, 3, 4].")
    assert await bench.answer(meet) == "All three [1][2][3]."
    assert all(len(source.text) < MAX_RESULT_LENGTH + 100 for source in bench.sources)


async def test_whatever_goes_wrong_in_a_tool_goes_back_to_the_model(bench):
    class Forbids(Middleware):
        async def around_tool(self, call, proceed):
            if "salaries" in call.arguments:
                raise BlockedError("That is off limits.")
            return await proceed(call)

    async def fail(arguments, _):
        if arguments["query"] == "slow":
            await asyncio.Event().wait()
        raise OSError("password=hunter2")

    calls = [("nope", {}), ("find", "{oops"), ("find", {"query": 5}), *find("slow", "broken", "salaries").calls]
    bench.service.script(Say(calls=calls), "Sorry.")
    assert await bench.answer(fail, chain=[Forbids()], tool_timeout_seconds=0.2) == "Sorry."
    told = bench.service.asked()[-1].text
    for problem in ("no tool named nope", "not valid JSON", "$.query", "within 0.2 s", "OSError", "off limits"):
        assert problem in told
    assert "hunter2" not in told
    assert not len(bench.sources)


async def test_a_written_call_runs_and_its_preamble_is_taken_back(bench):
    bench.service.script('One moment. <tool_call>{"name": "find", "arguments": {"query": "leave"}}', "25 days [1].")
    assert await bench.answer() == "25 days [1]."
    assert (bench.queries, len(bench.of(RetractEvent))) == (["leave"], 1)
    assert "find" not in "".join(token.text for token in bench.of(TokenEvent))


@pytest.mark.parametrize(
    ("reply", "guard"),
    [("Let me search for that.", "empty-promise"), ("<think>hm", "unusable-reply"), ("<tool_call>?", "unusable-reply")],
)
async def test_a_reply_that_is_no_answer_is_rerun_once(bench, reply, guard):
    bench.service.script(reply, "25 days.")
    assert (await bench.answer(), bench.guards) == ("25 days.", [guard])
    bench.service.replies["answer"] = reply
    with pytest.raises(NoAnswerError):
        await bench.answer()
    assert [bool(request.tools) for request in bench.service.asked()[2:]] == [True, True, False]
