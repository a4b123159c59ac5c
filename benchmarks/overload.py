"""How soon a burst that is too large for the machine is told so."""

import asyncio
import time
from collections import defaultdict

import click
import httpx
import uvloop

from benchmarks.server import Server, running_server
from benchmarks.tables import spread
from citewell.demo import QUESTIONS


@click.command()
@click.option("--questions", type=click.IntRange(min=1), default=400, show_default=True)
def main(questions: int) -> None:
    with running_server("--demo") as server:
        for burst in range(2):
            click.echo(f"Burst {burst + 1}")
            uvloop.run(_burst(server, range(burst * questions, (burst + 1) * questions)))


async def _burst(server: Server, numbers: range) -> None:
    seconds: defaultdict[int, list[float]] = defaultdict(list)

    async def ask(client: httpx.AsyncClient, number: int) -> None:
        # Each is new, so that none is answered from the cache.
        question = f"{QUESTIONS[number % len(QUESTIONS)].rstrip('?')} in case {number}?"
        began = time.perf_counter()
        response = await client.post("/api/chat", json={"question": question, "lookIn": "documents"})
        if not response.is_success and not (response.status_code == 503 and "Retry-After" in response.headers):
            raise SystemExit(f"A question got {response.status_code}: {response.text}")
        seconds[response.status_code].append(time.perf_counter() - began)

    async with server.async_client() as client:
        await asyncio.gather(*(ask(client, number) for number in numbers))
    for status, each in sorted(seconds.items()):
        click.echo(f"{len(each)} got {status} after {spread(each)}, and the last after {max(each):.0f} s")
    click.echo(f"The next question took {server.ask(QUESTIONS[0]).whole_seconds:.1f} s")


if __name__ == "__main__":
    main()
