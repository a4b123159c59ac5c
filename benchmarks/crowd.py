"""Whether hundreds of streams, all open at once, each get their own answer whole."""

import asyncio
import json
import random
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any
from uuid import UUID

import click
import httpx
import uvloop

from benchmarks.server import BACKENDS, Server, events_of, running_server
from benchmarks.tables import scratch_folder, spread
from citewell.runs.endings import ABANDONED_AFTER
from tests.support.chat_server import ChatServer, Request, Say
from tests.support.loopback import on_loopback
from tests.support.nginx import behind_nginx

_SENTENCES = (
    "Employees get 25 days of annual leave each year",
    "Leave is booked in the staff portal two weeks ahead",
    "A manager answers a request for leave within three working days",
    "Up to five days of unused leave carry over until March",
    "Part-time staff get leave in proportion to their hours",
    "Public holidays do not count as annual leave",
    "Leave that is left over is paid out with the last salary",
)
_THOUGHTS, _PAUSE_SECONDS = 40, 0.05
_HOLD = "HOLD"
_STREAMS_EACH = 10
"""Of a user, so that four rounds stay under the limit of questions a minute."""


@dataclass
class Stream:
    number: int
    headers: dict[str, str]
    has_begun: asyncio.Event = field(default_factory=asyncio.Event)
    thinking: str = ""
    text: str = ""
    finals: list[dict[str, Any]] = field(default_factory=list)
    errors: list[object] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    """From the request to each piece."""

    @property
    def question(self) -> str:
        return f"What are the rules for annual leave? I am asker {self.number}."

    def hear(self, began: float, *, thinking: str = "", text: str = "") -> None:
        if thinking or text:
            self.thinking, self.text = self.thinking + thinking, self.text + text
            self.seconds.append(time.perf_counter() - began)
            self.has_begun.set()

    def faults(self, stored: dict[str, str]) -> list[str]:
        if self.errors:
            return [*map(repr, self.errors)]
        if len(self.finals) != 1:
            return [f"{len(self.finals)} final events"]
        (final,), script = self.finals, _script(self.number)
        holds = {
            f"outcome {final['outcome']}: {final['answer']}": final["outcome"] == "answered",
            f"notice: {final['notice']}": final["notice"] is None,
            "other reasoning than its model's": self.thinking.strip() == "".join(script.reasoning).strip(),
            "other tokens than its model's": self.text.partition("\n\nSources")[0] == script.text,
            "another answer than its model's": final["answer"] == script.text,
            "no such answer stored": stored.get(final["runId"]) == script.text,
        }
        return [fault for fault, is_met in holds.items() if not is_met]


Listen = Callable[[httpx.AsyncClient, Stream], Awaitable[None]]


@click.command(help=__doc__)
@click.option("--streams", "count", type=click.IntRange(2, 1000), default=200, show_default=True)
@click.option("--max-wait", default="", metavar="SECONDS", help="CITEWELL_MAX_WAIT_SECONDS, for a busy machine.")
def main(count: int, max_wait: str) -> None:
    with running_server(CITEWELL_TRUSTED_PROXIES="127.0.0.1", CITEWELL_MAX_WAIT_SECONDS=max_wait) as server:
        server.ingest([("leave.md", " ".join(f"{each}." for each in _SENTENCES).encode())])
        users = [_signed_in(server, f"asker{first}") for first in range(0, count, _STREAMS_EACH)]
        uvloop.run(_measure(server, users, count))
        if logged := server.client.get("/api/admin/logs/system").raise_for_status().json()["items"]:
            raise click.ClickException("\n".join(f"Logged {each['count']} times: {each['message']}" for each in logged))


def _signed_in(server: Server, username: str) -> dict[str, str]:
    account = {"username": username, "password": secrets.token_urlsafe()}
    server.post("/api/admin/users", account)
    return {"Authorization": f"Bearer {server.post('/api/auth/login', account)['token']}"}


def _script(number: int) -> Say:
    """No two streams have a piece of reasoning in common, and the sentences come in an order of the stream's own."""
    sentences = random.Random(number).sample(_SENTENCES, len(_SENTENCES))
    thoughts = [f"{_HOLD if place == _THOUGHTS // 4 else 'step'}-{number}-{place} " for place in range(_THOUGHTS)]
    return Say(" ".join(f"{each} [1]." for each in sentences), reasoning=thoughts, pause=_PAUSE_SECONDS)


def _reply(request: Request) -> Say:
    return _script(int(re.findall(r"asker (\d+)", request.text)[-1]))


async def _measure(server: Server, users: Sequence[dict[str, str]], count: int) -> None:
    model, all_flow = ChatServer(), asyncio.Event()
    model.replies["answer"] = _reply

    async def holding(scope: Any, receive: Any, send: Any) -> None:
        async def hold(message: dict[str, Any]) -> None:
            if _HOLD.encode() in message.get("body", b""):
                await all_flow.wait()
            await send(message)

        await model(scope, receive, hold)

    async with AsyncExitStack() as stack:
        model.url = f"{await stack.enter_async_context(on_loopback(holding))}/v1"
        direct, folder = str(server.client.base_url), stack.enter_context(scratch_folder())
        proxy = await stack.enter_async_context(behind_nginx([direct], folder))
        client = await stack.enter_async_context(server.async_client())
        (await client.put("/api/admin/ai/chat", json=model.form())).raise_for_status()
        # One answer first, which waits for the check's model to load.
        await _round(server, client, _by_chat, [Stream(0, users[0])], all_flow)
        click.echo("| Way | Route | Streams at once | First token, p50 / p95 | Whole answer | CPU each ", nl=False)
        click.echo("| PostgreSQL connections | Oldest heartbeat | Server's memory |\n" + "|---" * 9 + "|")
        first = 1
        for way, address in (("Direct", direct), ("Through nginx", proxy)):
            for route, listen in (("/api/chat/stream", _by_chat), ("/v1/chat/completions", _by_openai)):
                client.base_url = httpx.URL(address)
                numbers, first = range(first, first + count), first + count
                streams = [Stream(number, user) for number, user in zip(numbers, cycle(users))]
                click.echo(f"| {way} | `{route}` | {await _round(server, client, listen, streams, all_flow)} |")


async def _round(
    server: Server, client: httpx.AsyncClient, listen: Listen, streams: Sequence[Stream], all_flow: asyncio.Event
) -> str:
    """No reply goes past its first pieces until every client has received one, so all are open at the same time."""
    all_flow.clear()
    peaks, cpu_before = {"connections": 0.0, "silence": 0.0, "memory": 0.0}, server.all_cpu_seconds()
    async with asyncio.TaskGroup() as tasks:
        watching = tasks.create_task(_watch(server, peaks))
        listening = [tasks.create_task(_attempt(listen, client, stream)) for stream in streams]
        begun = tasks.create_task(_all_begun(streams))
        await asyncio.wait([begun, *listening], return_when=asyncio.FIRST_COMPLETED)
        at_once = sum(bool(stream.seconds and not stream.finals) for stream in streams)
        all_flow.set()
        begun.cancel()
        await asyncio.wait(listening)
        watching.cancel()
    cpu = (server.all_cpu_seconds() - cpu_before) / len(streams)
    stored = await _stored(server, [final["runId"] for stream in streams for final in stream.finals])
    faults = [f"Stream {stream.number}: {fault}" for stream in streams for fault in stream.faults(stored)]
    if at_once < len(streams):
        faults.append(f"Only {at_once} of {len(streams)} streams flowed at once.")
    if peaks["silence"] >= ABANDONED_AFTER.total_seconds():
        faults.append(f"A run had no heartbeat for {peaks['silence']:.0f} s, so a reader would have closed it.")
    if faults:
        raise click.ClickException("\n".join(faults))
    first, whole = (spread([stream.seconds[place] for stream in streams]) for place in (0, -1))
    figures = f"{peaks['connections']:.0f} | {peaks['silence']:.1f} s | {peaks['memory'] / 1e6:.0f} MB"
    return f"{at_once} | {first} | {whole} | {cpu * 1000:.0f} ms | {figures}"


async def _all_begun(streams: Sequence[Stream]) -> None:
    for stream in streams:
        await stream.has_begun.wait()


async def _attempt(listen: Listen, client: httpx.AsyncClient, stream: Stream) -> None:
    try:
        await listen(client, stream)
    except httpx.HTTPError as error:
        stream.errors.append(error)


async def _by_chat(client: httpx.AsyncClient, stream: Stream) -> None:
    began, body = time.perf_counter(), {"question": stream.question}
    async with client.stream("POST", "/api/chat/stream", json=body, headers=stream.headers) as response:
        async for event in events_of(response):
            match event["type"]:
                case "thinking":
                    stream.hear(began, thinking=event["text"])
                case "token":
                    stream.hear(began, text=event["text"])
                case "final":
                    stream.finals.append(event)
                case "error" | "retract" | "guard":
                    stream.errors.append(event)


async def _by_openai(client: httpx.AsyncClient, stream: Stream) -> None:
    began = time.perf_counter()
    body = {"model": "citewell", "stream": True, "messages": [{"role": "user", "content": stream.question}]}
    async with client.stream("POST", "/v1/chat/completions", json=body, headers=stream.headers) as response:
        async for chunk in events_of(response):
            if "error" in chunk:
                stream.errors.append(chunk)
                continue
            (choice,) = chunk["choices"]
            delta = choice["delta"]
            stream.hear(began, thinking=delta.get("reasoning_content", ""), text=delta.get("content", ""))
            if choice["finish_reason"]:
                stream.finals.append(chunk["citewell"])


async def _watch(server: Server, peaks: dict[str, float]) -> None:
    silence = "SELECT coalesce(extract(epoch FROM now() - min(heartbeat_at)), 0) FROM runs WHERE status = 'running'"
    async with server.database() as database:
        while True:
            figures = {
                "connections": await database.fetchval(f"SELECT count(*) {BACKENDS}"),
                "silence": float(await database.fetchval(silence)),
                "memory": server.process.memory_info().rss,
            }
            peaks.update({name: max(peaks[name], figure) for name, figure in figures.items()})
            await asyncio.sleep(0.25)


async def _stored(server: Server, run_ids: Sequence[str]) -> dict[str, str]:
    """Read at once: an answer that a client has been given must be there."""
    async with server.database() as database:
        rows = await database.fetch("SELECT id, result FROM runs WHERE id = any($1)", [*map(UUID, run_ids)])
    return {str(run_id): json.loads(result)["answer"] for run_id, result in rows if result}


if __name__ == "__main__":
    main()
