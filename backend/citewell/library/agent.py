"""`citewell.Agent`: the server's guarded loop and executor, without a knowledge base."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from citewell.assistant.agent import loop
from citewell.assistant.agent.guards import Budget
from citewell.assistant.memory.fitting import TokenMeter
from citewell.assistant.middleware import Middleware, WrappedModel, wrap_tool_call
from citewell.assistant.sources import Sources
from citewell.core.errors import InvalidInputError
from citewell.core.events import Emit, Event, GuardEvent
from citewell.core.settings import Settings
from citewell.core.text import storable
from citewell.core.waiting import InputAnswer, InputRequest, Risk
from citewell.library.images import ImageSource, read_images
from citewell.library.model import Model, connected
from citewell.library.prompts import Turn, as_messages, opening
from citewell.library.streams import Stream
from citewell.models.chat import ModelUnavailableError
from citewell.tools.context import ToolContext, ToolUser
from citewell.tools.executor import Executor
from citewell.tools.python_calls import call_safely
from citewell.tools.python_loading import distinct, tools_in

_USUAL = Settings()
_GUEST = ToolUser()


@dataclass(frozen=True)
class RiskyCall:
    name: str
    arguments: dict[str, Any]
    risk: Risk


@dataclass(frozen=True)
class Result:
    text: str
    history: list[Turn]
    """With this turn. Give it to the next run."""
    notice: str | None = None
    """Set when a guard stepped in, the fallback answered or the reply was cut short."""


class Agent:
    """It holds nothing of a run, so one serves many at once."""

    def __init__(
        self,
        model: Model,
        tools: Iterable[object] = (),
        *,
        instructions: str = "",
        approve: Callable[[RiskyCall], bool | Awaitable[bool]] | None = None,
        middleware: Iterable[Middleware] = (),
        max_steps: int = _USUAL.max_steps,
        time_budget: float = _USUAL.time_budget_seconds,
        tool_timeout: float = _USUAL.tool_timeout_seconds,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError('Give the model as citewell.Model("provider", "name").')
        self._model = model
        self._instructions = instructions
        self._approve = approve
        self._middleware = list(middleware)
        found = [each.tool for each in distinct(tools_in(list(tools))) if each.enabled]
        self._tools = {tool.spec.name: tool for tool in found if approve or tool.risk == "low"}
        limits = {"maxSteps": max_steps, "timeBudgetSeconds": time_budget, "toolTimeoutSeconds": tool_timeout}
        try:
            self._settings = msgspec.convert(limits, Settings)
        except msgspec.ValidationError as error:
            raise InvalidInputError(f"A limit is out of range: {error}.") from None

    async def run(
        self, prompt: str, *, history: Sequence[Turn] = (), images: Sequence[ImageSource] = (), user: ToolUser = _GUEST
    ) -> Result:
        return await self._run(prompt, history, images, user, lambda _: None)

    def stream(
        self, prompt: str, *, history: Sequence[Turn] = (), images: Sequence[ImageSource] = (), user: ToolUser = _GUEST
    ) -> Stream[Event | Result]:
        """The events of the run, and last its result."""

        async def events() -> AsyncGenerator[Event | Result, None]:
            queue: asyncio.Queue[Event | None] = asyncio.Queue()
            running = asyncio.create_task(self._run(prompt, history, images, user, queue.put_nowait))
            running.add_done_callback(lambda _: queue.put_nowait(None))
            try:
                while (event := await queue.get()) is not None:
                    yield event
                yield running.result()
            finally:
                running.cancel()
                await asyncio.gather(running, return_exceptions=True)

        return Stream(events)

    async def _run(
        self, prompt: str, history: Sequence[Turn], images: Sequence[ImageSource], user: ToolUser, listener: Emit
    ) -> Result:
        if not (prompt.strip() or images):
            raise InvalidInputError("The prompt is empty. Say what the agent is to do.")
        earlier, shown, sources = as_messages(history), await read_images(images), Sources()
        guards: list[str] = []

        def emit(event: Event) -> None:
            if isinstance(event, GuardEvent):
                guards.append(event.detail)
            listener(event)

        async with connected(self._model) as model:
            agent = loop.Agent(
                WrappedModel(model, self._middleware),
                self._executor(user, emit),
                sources,
                settings=self._settings,
                budget=Budget.from_now(self._settings.time_budget_seconds),
                meter=TokenMeter(),
                emit=emit,
                opening=partial(opening, instructions=self._instructions, images=shown, results=sources),
                cites=False,
            )
            try:
                text = await agent.answer(storable(prompt), earlier)
            except loop.NoAnswerError as error:
                raise ModelUnavailableError(" ".join([*guards[-1:], str(error)])) from None
        turns = [*history, Turn(role="user", content=prompt), Turn(role="assistant", content=text)]
        return Result(text, turns, " ".join(filter(None, [*guards[-1:], agent.notice])) or None)

    def _executor(self, user: ToolUser, emit: Emit) -> Executor:
        return Executor(
            list(self._tools.values()),
            timeout=self._settings.tool_timeout_seconds,
            emit=emit,
            wrap=partial(wrap_tool_call, chain=self._middleware),
            record=_unrecorded,
            context=ToolContext(user=user),
            decide=self._decide,
        )

    async def _decide(self, request: InputRequest) -> InputAnswer:
        assert self._approve
        call = RiskyCall(request.name, json.loads(request.arguments), self._tools[request.name].risk)
        verdict = await call_safely(partial(self._approve, call))
        # The typed answer "no" is true as well.
        return InputAnswer(accept=verdict is True)


async def _unrecorded(action: str, **_: object) -> None:
    """There is no audit log. Middleware can keep one."""
