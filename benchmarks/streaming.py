"""The time that Citewell adds to a token, from a scripted model's send to a client's receipt."""

import asyncio
import random
import re
import statistics
import time
from typing import Any

import click
import httpx
import uvloop

from benchmarks.server import Server, events_of, running_server
from tests.support.chat_server import ChatServer, Say
from tests.support.loopback import on_loopback

_DOCUMENT = "leave.md", b"Employees get 25 days of annual leave each year."
_QUESTION = "How many days of annual leave do employees get?"
_STAMP = "STAMP"


@click.command(help=__doc__)
@click.option("--streams", type=click.IntRange(min=1), default=50, show_default=True)
@click.option("--tokens", type=click.IntRange(min=20), default=150, show_default=True, help="Of each stream.")
@click.option("--rate", type=click.IntRange(min=1), default=20, show_default=True, help="Tokens a second, each.")
def main(streams: int, tokens: int, rate: int) -> None:
    with running_server() as server:
        server.ingest([_DOCUMENT])
        delays, cpu_seconds = uvloop.run(_measure(server, streams, tokens, rate))
    cuts = statistics.quantiles(delays, n=100, method="inclusive")
    click.echo(f"{len(delays):,} tokens in {streams} streams, each at {rate} a second")
    click.echo(f"Added to a token: {cuts[49]:.1f} ms p50, {cuts[94]:.1f} ms p95, {cuts[98]:.1f} ms p99")
    click.echo(f"The server's CPU: {cpu_seconds * 1000 / len(delays):.2f} ms a token")


async def _measure(server: Server, streams: int, tokens: int, rate: int) -> tuple[list[float], float]:
    model, everyone, offsets, cpu_before = ChatServer(), asyncio.Barrier(streams), random.Random(0), []

    async def reply(_: object) -> Say:
        await everyone.wait()
        cpu_before.append(server.cpu_seconds())
        await asyncio.sleep(offsets.random())
        # It does not end, so that no check of a finished answer runs meanwhile.
        return Say([f" t{_STAMP}"] * tokens, pause=1 / rate, hang=True)

    async def stamping(scope: Any, receive: Any, send: Any) -> None:
        async def stamp(message: dict[str, Any]) -> None:
            now = str(time.perf_counter_ns()).encode()
            await send(message | {"body": message.get("body", b"").replace(_STAMP.encode(), now)})

        await model(scope, receive, stamp)

    async with on_loopback(stamping) as address, server.async_client() as client:
        model.url = f"{address}/v1"
        (await client.put("/api/admin/ai/chat", json=model.form())).raise_for_status()
        # On a slow machine the first stream waits long for the last one's search.
        (await client.patch("/api/admin/settings", json={"timeBudgetSeconds": 600})).raise_for_status()
        model.script("Employees get 25 days [1].")
        (await client.post("/api/chat", json={"question": _QUESTION})).raise_for_status()
        model.replies["answer"] = reply
        heard = await asyncio.gather(*(_listen(client, tokens) for _ in range(streams)))
        cpu_seconds = server.cpu_seconds() - cpu_before[0]
        for run_id, _ in heard:
            (await client.post(f"/api/chat/runs/{run_id}/stop")).raise_for_status()
    return [delay for _, delays in heard for delay in delays], cpu_seconds


async def _listen(client: httpx.AsyncClient, tokens: int) -> tuple[str, list[float]]:
    """The run, and each token's delay in milliseconds."""
    run_id, delays = "", []
    async with client.stream("POST", "/api/chat/stream", json={"question": _QUESTION}) as response:
        async for event in events_of(response):
            run_id = event.get("runId", run_id)
            if event.get("type") == "token":
                delays += [(time.perf_counter_ns() - int(sent)) / 1e6 for sent in re.findall(r"t(\d+)", event["text"])]
            if event.get("type") == "final":
                raise SystemExit(f"A stream ended early: {event['notice'] or event['answer']}")
            if len(delays) == tokens:
                return run_id, delays
    raise SystemExit(f"A stream ended after {len(delays)} of {tokens} tokens.")


if __name__ == "__main__":
    main()
