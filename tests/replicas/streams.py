"""Answers that stay open for as long as a test needs."""

import asyncio
from contextlib import asynccontextmanager

import httpx

from tests.support.chat_server import Say
from tests.support.server import Client, events_of

LEAVE = "leave.md", "Employees get 25 days of annual leave."
QUESTION = "How many days of annual leave do employees get?"
ANSWER = "Employees get 25 days of annual leave [1]."


def held(text=ANSWER, **options):
    """A reply of the model's, and the event that lets it begin."""
    release = asyncio.Event()

    async def reply(_):
        await release.wait()
        return Say(text, **options)

    return reply, release


@asynccontextmanager
async def asking(client):
    """The run's id, and its events after the first."""
    async with client.stream("POST", "/api/chat/stream", json={"question": QUESTION}) as response:
        events = events_of(response)
        yield (await anext(events)).data["runId"], events


async def until_token(events):
    seen = []
    while not seen or seen[-1].type != "token":
        seen.append(await anext(events))
    return seen


async def is_closed(url):
    async with Client(url) as client:
        try:
            await client.get("/api/health")
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)
    return False


async def outcome_of(events):
    return [event async for event in events][-1].data["outcome"]
