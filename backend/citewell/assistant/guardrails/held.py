"""A reply that nobody sees until it has been judged whole."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from citewell.models.chat import Delta, Restarted, TextDelta


async def hold(stream: AsyncGenerator[Delta, None]) -> list[Delta]:
    held: list[Delta] = []
    async with aclosing(stream):
        async for delta in stream:
            if isinstance(delta, Restarted):
                held = [each for each in held if isinstance(each, Restarted)]
            held.append(delta)
    return held


def text_of(deltas: Sequence[Delta]) -> str:
    return "".join(delta.text for delta in deltas if isinstance(delta, TextDelta))
