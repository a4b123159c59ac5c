"""model -> tools -> model, until there is an answer or a guard forces one."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import assert_never

from citewell.assistant.agent import prompts
from citewell.assistant.agent.draft import Draft
from citewell.assistant.agent.guards import Budget, Guards, only_promises
from citewell.assistant.memory.fitting import TokenMeter, fit, reply_room
from citewell.assistant.sources import Sources
from citewell.core.events import ContextUpdateEvent, Emit, GuardEvent
from citewell.core.observing import note
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.core.waiting import InputRequest, Settlement
from citewell.models.chat import (
    AssistantMessage,
    ChatModel,
    ChatRequest,
    Finished,
    Message,
    Restarted,
    TextDelta,
    ThinkingDelta,
    ToolCall,
    ToolMessage,
    UserMessage,
)
from citewell.tools.arguments import identity
from citewell.tools.executor import Executor, agreed_call

Opening = Callable[[str, Sequence[Message], bool, bool], list[Message]]
"""From the question, the history, whether tools are on offer, and whether the answer is being forced."""

_MAX_CALLS_A_STEP = 8
_NOT_RUN = f"Error: Only {_MAX_CALLS_A_STEP} calls run in one step, and this one did not."
_MAX_REPLY_LENGTH = 200_000
# Above this the provider's own limit holds, since some refuse a request for more than they can write.
_SMALL_ROOM = 4096


class NoAnswerError(Exception):
    """Even the forced answer failed. The message says how."""


class InputNeededError(Exception):
    """None of the last step's calls has run. Another agent can go on from `Agent.steps`, once these are settled."""

    def __init__(self, requests: Sequence[InputRequest]) -> None:
        super().__init__(", ".join(request.name for request in requests))
        self.requests = requests


@dataclass
class Step:
    """One round of calls."""

    text: str
    calls: tuple[ToolCall, ...]
    results: list[str] | None = None
    """None until they have run."""


class Agent:
    """For one question."""

    def __init__(
        self,
        model: ChatModel,
        executor: Executor,
        sources: Sources,
        *,
        settings: Settings,
        budget: Budget,
        meter: TokenMeter,
        emit: Emit,
        may_show: Callable[[str], bool] = bool,
        opening: Opening | None = None,
        steps: Sequence[Step] = (),
        cites: bool = True,
    ) -> None:
        """Unless it `cites`, results have no numbers, and a [1] in the answer is text like any other."""
        self._cites = cites
        self._model = model
        self._executor = executor
        self._sources = sources
        self._settings = settings
        self._budget = budget
        self._meter = meter
        self._emit = emit
        self._guards = Guards(settings)
        self._results: dict[tuple[str, str], str] = {}
        self._opening = opening or partial(
            prompts.opening, sources=sources, allow_general=settings.allow_general_knowledge
        )
        self.steps = list(steps)
        self.draft = Draft(sources, executor.tools, emit, may_show, cites=cites)
        self.notice: str | None = None

    async def answer(self, question: str, history: Sequence[Message], settled: Sequence[Settlement] = ()) -> str:
        """`settled` answers what the last of the earlier steps asked."""
        try:
            async with asyncio.timeout_at(self._budget.work_ends_at) as clock:
                tripped = await self._work(question, history, settled, clock)
        except TimeoutError:
            tripped = self._guards.out_of_time()
        if tripped:
            self._report(tripped)
            await self._force_answer(question, history)
        return self.draft.text

    async def _work(
        self, question: str, history: Sequence[Message], settled: Sequence[Settlement], clock: asyncio.Timeout
    ) -> GuardEvent | None:
        """None once the draft is an answer."""
        messages = self._opening(question, history, self._model.calls_tools, False)
        question_at, step, has_rerun = len(messages) - 1, len(self.steps) + 1, False
        for earlier in self.steps:
            self._guards.before_calls(earlier.calls)
            messages += [AssistantMessage(earlier.text, earlier.calls), *await self._complete(earlier, settled, clock)]
        while not (tripped := self._guards.before_step(step)):
            step += 1
            finished = await self._ask(messages, question_at, clock, has_tools=self._model.calls_tools)
            if calls := self._calls_of(finished):
                text = self.draft.text
                messages.append(AssistantMessage(text, calls, finished.replay if finished.tool_calls else None))
                self.draft.restart()
                clock.reschedule(self._budget.work_ends_at)
                if tripped := self._guards.before_calls(calls):
                    break
                self.steps.append(Step(text, calls))
                messages += await self._complete(self.steps[-1], (), clock)
                continue
            if (flaw := self._flaw(finished)) is None:
                break
            tripped, correction = flaw
            if has_rerun:
                break
            self._report(tripped)
            messages += [AssistantMessage(self.draft.text or "…"), UserMessage(correction)]
            has_rerun = True
        return tripped

    def _report(self, tripped: GuardEvent) -> None:
        note("guard", tripped.guard)
        self._emit(tripped)

    async def _force_answer(self, question: str, history: Sequence[Message]) -> None:
        # Afresh: a model that sees its own calls makes more, and some providers refuse them with no tools on offer.
        messages = self._opening(question, history, False, True)
        try:
            async with asyncio.timeout_at(self._budget.ends_at):
                finished = await self._ask(messages, len(messages) - 1, None, has_tools=False)
        except TimeoutError:
            raise NoAnswerError(say("model_late")) from None
        if self._flaw(finished):
            raise NoAnswerError(say("model_unusable"))

    async def _ask(
        self, messages: Sequence[Message], question_at: int, clock: asyncio.Timeout | None, *, has_tools: bool
    ) -> Finished:
        tools = [tool.spec for tool in self._executor.tools.values()] if has_tools else []
        limit = self._model.context_tokens
        messages = fit(messages, tools, limit=limit, meter=self._meter, question_at=question_at)
        estimate = self._meter.estimate(messages, tools)
        self.draft.restart()
        room = reply_room(limit)
        finished = await self._listen(ChatRequest(messages, tools, room if room <= _SMALL_ROOM else None), clock)
        self.draft.finish()
        self._meter.correct(estimate, finished.input_tokens)
        written = finished.output_tokens or self._meter.estimate([AssistantMessage(self.draft.text)], [])
        self._emit(ContextUpdateEvent((finished.input_tokens or estimate) + written, limit))
        if finished.cut_short:
            self.notice = say("model_cut_short")
        return finished

    async def _listen(self, request: ChatRequest, clock: asyncio.Timeout | None) -> Finished:
        finished, length = Finished(), 0
        async with aclosing(self._model.stream(request)) as deltas:
            async for delta in deltas:
                match delta:
                    case TextDelta() | ThinkingDelta():
                        self.draft.feed(delta)
                        if (length := length + len(delta.text)) > _MAX_REPLY_LENGTH:
                            return Finished(cut_short=True)
                        if clock and self.draft.is_shown and not clock.expired():
                            self._extend(clock)
                    case Restarted():
                        self.draft.restart()
                        self.notice = delta.notice or self.notice
                    case Finished():
                        finished = delta
                    case _:
                        assert_never(delta)
        return finished

    def _extend(self, clock: asyncio.Timeout) -> None:
        if (later := self._budget.while_writing(asyncio.get_running_loop().time())) != clock.when():
            clock.reschedule(later)

    def _calls_of(self, finished: Finished) -> tuple[ToolCall, ...]:
        calls = finished.tool_calls or tuple(self.draft.written.calls)
        return calls if self._model.calls_tools else ()

    def _flaw(self, finished: Finished) -> tuple[GuardEvent, str] | None:
        """Why the draft is no answer, and what to tell the model."""
        if self.draft.written.found or finished.tool_calls:
            correction = prompts.CALL_PROPERLY if self._model.calls_tools else prompts.WRITE_ANSWER
            return GuardEvent("unusable-reply", say("guard_bad_call")), correction
        if not self.draft.text:
            return GuardEvent("unusable-reply", say("guard_empty")), prompts.WRITE_ANSWER
        if only_promises(self.draft.text):
            return GuardEvent("empty-promise", say("guard_promise")), prompts.KEEP_PROMISE
        return None

    async def _complete(self, step: Step, settled: Sequence[Settlement], clock: asyncio.Timeout) -> list[ToolMessage]:
        if step.results is None:
            step.results = await self._run(step.calls, settled, clock)
        for call, result in zip(step.calls, step.results, strict=True):
            if result != _NOT_RUN:
                self._results.setdefault(identity(call), result)
        return [ToolMessage(result, call) for call, result in zip(step.calls, step.results, strict=True)]

    async def _run(self, calls: Sequence[ToolCall], settled: Sequence[Settlement], clock: asyncio.Timeout) -> list[str]:
        fresh: dict[tuple[str, str], ToolCall] = {}
        for call in calls:
            if identity(call) not in self._results and len(fresh) < _MAX_CALLS_A_STEP:
                fresh.setdefault(identity(call), call)
        known = len(self._sources)
        requests = [] if settled else [*filter(None, map(self._executor.request_for, fresh.values()))]
        if requests or settled:
            # Neither a person's time nor a call that they agreed to is cut short by the budget.
            clock.reschedule(None)
            with self._budget.paused():
                await self._run_all(fresh, settled or await self._settle(requests))
            clock.reschedule(self._budget.work_ends_at)
        else:
            await self._run_all(fresh, ())
        self._guards.after_retrievals(sum(map(self._retrieves, fresh.values())), found_new=len(self._sources) > known)
        return [self._result_of(call, is_fresh=fresh.get(identity(call)) is call) for call in calls]

    async def _settle(self, requests: Sequence[InputRequest]) -> list[Settlement]:
        settled = [await self._executor.settle(request) for request in requests]
        if not all(settled):
            raise InputNeededError(requests)
        return [*filter(None, settled)]

    async def _run_all(self, calls: dict[tuple[str, str], ToolCall], settled: Sequence[Settlement]) -> None:
        answers = {identity(agreed_call(each.request)): each for each in settled}
        async with asyncio.TaskGroup() as group:
            for key, call in calls.items():
                group.create_task(self._run_one(call, answers.get(key)))

    async def _run_one(self, call: ToolCall, settlement: Settlement | None) -> None:
        result = await self._executor.run(call, settlement)
        text = result.text
        if not self._cites:
            self._sources.add_result(call, text, ok=result.ok)
        elif (result.ok or settlement) and not self._retrieves(call):
            text = prompts.listed([self._sources.add_result(call, text, ok=result.ok)])
        self._results[identity(call)] = prompts.as_data(text)

    def _result_of(self, call: ToolCall, *, is_fresh: bool) -> str:
        if (result := self._results.get(identity(call))) is None:
            return _NOT_RUN
        return result if is_fresh else f"{prompts.ALREADY_CALLED}\n{result}"

    def _retrieves(self, call: ToolCall) -> bool:
        return call.name in self._executor.tools and self._executor.tools[call.name].retrieves
