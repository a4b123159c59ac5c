"""A chat model that tries again, and then hands over to its fallback."""

import asyncio
import logging
import random
import re
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from citewell.core.errors import CitewellError
from citewell.core.observing import observed
from citewell.core.sayings import say
from citewell.core.text import storable
from citewell.models.breaker import Breaker
from citewell.models.chat import (
    ChatRequest,
    Delta,
    Finished,
    ModelUnavailableError,
    Restarted,
    TextDelta,
    ThinkingDelta,
    UserMessage,
    believed,
)
from citewell.models.providers.adapter import Adapter, Endpoint, ProviderError
from citewell.models.providers.transcript import without_tools
from citewell.models.service import ADVICE, quotable

logger = logging.getLogger(__name__)

SILENCE_BEFORE_FALLBACK = 30.0
_LONGEST_SILENCE = 600.0
"""With no model left to ask, a slow one is worth waiting for. The caller's own budget ends the wait."""
_PROBE = ChatRequest([UserMessage("Reply with the word OK.")], max_tokens=16, purpose="probe")
_TRIES = 3
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 10.0
# As Ollama, vLLM, llama.cpp, OpenRouter, DeepSeek, OpenAI and Gemini put it.
_NO_TOOLS = re.compile(
    r"(?:not|n't|no endpoints found that) supports? (?:tool|function)|tool choice requires|tools param requires"
    r"|\b(?:tools?|tool use|(?:tool|function)[ _]call(?:s|ing)?)\W? (?:is |are )?not (?:supported|enabled)",
    re.IGNORECASE,
)


@dataclass
class Member:
    name: str
    context_tokens: int
    calls_tools: bool
    endpoint: Callable[[], Awaitable[Endpoint]]
    remember_no_tools: Callable[[], Awaitable[None]]
    breaker: Breaker | None = None


class ChatFailedError(ModelUnavailableError):
    """The message is for anyone, and `detail`, with the service's own words, for admins."""

    def __init__(
        self, message: str, cause: str, detail: str, *, status: int | None = None, pause: float | None = None
    ) -> None:
        super().__init__(message)
        self.detail = (
            f"The model service {cause}{f' ({detail})' if detail else ''}. {ADVICE.get(status or 0, '')}".strip()
        )
        self.pause = pause
        """The least wait before another try, or None if one would not help."""


class Failover:
    def __init__(self, members: Sequence[Member], adapter_at: Callable[[Endpoint], Awaitable[Adapter]]) -> None:
        self._members = members
        self._adapter_at = adapter_at
        self._current = 0

    @property
    def name(self) -> str:
        return self._members[self._current].name

    @property
    def context_tokens(self) -> int:
        """The smallest, because a request is fitted before it is known which model will take it."""
        return min(member.context_tokens for member in self._members)

    @property
    def calls_tools(self) -> bool:
        return self._members[self._current].calls_tools

    async def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        place, tries, has_begun = self._current, 0, False
        if place:
            yield Restarted(say("model_replaced"))
        while True:
            member, is_last = self._members[place], place + 1 == len(self._members)
            sent = request if member.calls_tools else without_tools(request)
            try:
                silence = _LONGEST_SILENCE if is_last else SILENCE_BEFORE_FALLBACK
                async with aclosing(self._try(member, sent, silence)) as deltas:
                    async for delta in deltas:
                        has_begun = True
                        if isinstance(delta, Finished):
                            # The later steps of this answer do not wait for a model that is down.
                            self._current = place
                        yield delta
                return
            except ChatFailedError as failure:
                logger.warning("%s: %s", member.name, failure.detail)
                tries, notice = tries + 1, None
                if sent.tools and _NO_TOOLS.search(failure.detail):
                    member.calls_tools = False
                    await member.remember_no_tools()
                elif tries < _TRIES and failure.pause is not None and failure.pause <= _LONGEST_PAUSE:
                    await asyncio.sleep(max(failure.pause, _FIRST_PAUSE * 2 ** (tries - 1) * random.uniform(1, 1.5)))
                elif is_last:
                    raise
                else:
                    place, tries, notice = place + 1, 0, say("model_replaced")
            if has_begun or notice:
                has_begun = False
                yield Restarted(notice)

    async def _try(self, member: Member, request: ChatRequest, silence: float) -> AsyncGenerator[Delta, None]:
        breaker = member.breaker
        if breaker and breaker.is_open:
            raise ChatFailedError(say("model_gone_silent"), "has stopped responding", "")
        # The SDKs' cancel scopes must open and close in one task, whichever tasks read this generator.
        queue: asyncio.Queue[Delta | ChatFailedError] = asyncio.Queue()
        reading = asyncio.create_task(self._read(member, request, silence, queue.put_nowait))
        try:
            while True:
                with self._waiting_for(member):
                    item = await queue.get()
                    if isinstance(item, ChatFailedError):
                        raise item
                if breaker and isinstance(item, Finished):
                    breaker.answered()
                yield item
                if isinstance(item, Finished):
                    return
        finally:
            reading.cancel()

    @contextmanager
    def _waiting_for(self, member: Member) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except (ChatFailedError, asyncio.CancelledError):
            if member.breaker:
                member.breaker.waited_in_vain(time.monotonic() - began, partial(self._probe, member))
            raise

    async def _probe(self, member: Member) -> None:
        """An error will do, since it keeps nobody waiting."""
        deltas = self._try(replace(member, breaker=None), _PROBE, _LONGEST_SILENCE)
        with suppress(ChatFailedError):
            async with aclosing(deltas):
                await anext(deltas)

    async def _read(
        self, member: Member, request: ChatRequest, silence: float, put: Callable[[Delta | ChatFailedError], None]
    ) -> None:
        with observed("model", member.name, purpose=request.purpose) as activity:
            ending = await self._listen(member, request, silence, put)
            if isinstance(ending, Finished):
                activity.facts |= {
                    "input_tokens": believed(ending.input_tokens),
                    "output_tokens": believed(ending.output_tokens),
                }
            else:
                activity.outcome = "failed"
        put(ending)

    async def _listen(
        self, member: Member, request: ChatRequest, silence: float, put: Callable[[Delta], None]
    ) -> Finished | ChatFailedError:
        key, finished = None, None
        try:
            endpoint = await member.endpoint()
            key, adapter = endpoint.key, await self._adapter_at(endpoint)
            async with asyncio.timeout(silence) as timer, aclosing(adapter.stream(request)) as deltas:
                async for delta in deltas:
                    timer.reschedule(asyncio.get_running_loop().time() + silence)
                    if isinstance(delta, TextDelta | ThinkingDelta):
                        put(type(delta)(storable(delta.text)))
                    elif isinstance(delta, Finished):
                        finished = delta
            return finished or _failure(ProviderError("The stream ended before the reply did"), key)
        except TimeoutError:
            seconds = f"{silence:g}"
            return ChatFailedError(say("model_silent", seconds=seconds), f"was silent for {seconds} seconds", "")
        except Exception as error:  # A malformed reply can raise anything inside an SDK or a plug-in.
            return _failure(error, key)


def _failure(error: Exception, key: str | None) -> ChatFailedError:
    said = quotable(str(error) or type(error).__name__, key)
    if isinstance(error, CitewellError):
        return ChatFailedError(say("model_set_up_wrongly"), "cannot be used as it is set up", said)
    if not isinstance(error, ProviderError) or error.status is None:
        return ChatFailedError(say("model_unreachable"), "cannot be reached, or broke off its reply", said, pause=0)
    status = error.status
    is_passing = status in {408, 409, 429} or status >= 500
    return ChatFailedError(
        say("model_rate_limited") if status == 429 else say("model_error", status=status),
        "is over its rate limit" if status == 429 else f"answered with error {status}",
        # A refusal of the key tends to quote a part of it.
        "" if status in {401, 403} else said,
        status=status,
        pause=(error.retry_after or 0) if is_passing else None,
    )
