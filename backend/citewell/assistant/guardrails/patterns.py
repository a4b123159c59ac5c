"""An admin's regular expressions, which a question or a model's reply may not match."""

import asyncio
import logging
import time
import unicodedata
from collections.abc import AsyncGenerator, Sequence

import regex

from citewell.assistant.guardrails.held import hold, text_of
from citewell.assistant.middleware import BlockedError, CallModel, Middleware
from citewell.core.patterns import compile_pattern
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.models.chat import ChatRequest, Delta, Finished, ThinkingDelta

_SECONDS_FOR_ALL = 1.0
_INVISIBLE = regex.compile(r"\p{Cf}")

logger = logging.getLogger(__name__)


async def check_input(text: str, settings: Settings) -> None:
    if await is_blocked(text, settings):
        raise BlockedError(say("question_blocked"))


async def is_blocked(text: str, settings: Settings) -> bool:
    return await _matches(settings.blocked_input_patterns, text)


class BlockedOutput(Middleware):
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    async def around_model(self, request: ChatRequest, proceed: CallModel) -> AsyncGenerator[Delta, None]:
        if request.purpose == "review":
            for delta in await hold(proceed(request)):
                yield delta
            return
        deltas = await hold(proceed(request))
        arguments = [call.arguments for delta in deltas if isinstance(delta, Finished) for call in delta.tool_calls]
        if await _matches(self._patterns, "\n".join([text_of(deltas), *arguments])):
            raise BlockedError(say("answer_blocked"))
        reasoning = "".join(delta.text for delta in deltas if isinstance(delta, ThinkingDelta))
        hides_reasoning = await _matches(self._patterns, reasoning)
        for delta in deltas:
            if not (hides_reasoning and isinstance(delta, ThinkingDelta)):
                yield delta


async def _matches(patterns: Sequence[str], text: str) -> bool:
    return bool(patterns and text) and await asyncio.to_thread(_search, patterns, text)


def _search(patterns: Sequence[str], text: str) -> bool:
    forms = {text, _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))}
    compiled = [compile_pattern(pattern) for pattern in patterns]
    deadline = time.monotonic() + _SECONDS_FOR_ALL
    for pattern in compiled:
        try:
            if any(pattern.search(form, timeout=max(deadline - time.monotonic(), 0.01)) for form in forms):
                return True
        except TimeoutError:
            logger.warning("The blocked pattern %r took too long, and counts as a match. Simplify it.", pattern.pattern)
            return True
    return False
