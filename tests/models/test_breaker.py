import asyncio

import pytest

from citewell.models.breaker import Breaker
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("waits", "opens"),
    [
        ([67, 22], True),
        ([10, 10, 10], True),
        ([600], False),
        ([10, 10], False),
        ([3] * 20, False),
        ([30, None, 30], False),
    ],
)
async def test_it_opens_on_repeated_long_silence_and_closes_when_its_probe_is_heard(waits, opens):
    """None is a finished reply."""
    breaker, heard = Breaker("model"), asyncio.Event()
    for seconds in waits:
        if seconds:
            breaker.waited_in_vain(seconds, heard.wait)
        else:
            breaker.answered()

    assert breaker.is_open == opens
    heard.set()
    await eventually(lambda: not breaker.is_open)
