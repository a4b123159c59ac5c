"""Whether one server's memory, threads and connections stay flat over thousands of questions."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import asyncpg
import click
import psutil
import uvloop
from redis.asyncio import Redis

from benchmarks.mix import ROUND, Mix
from benchmarks.questions import Question, load, most_needed, staff_questions
from benchmarks.server import BACKENDS, Server, running_server
from tests.support.chat_server import scripted_chat

BOUNDS = {
    "Server, MB": 16,
    "PostgreSQL, MB": 16,
    "Open files": 4,
    "Sockets": 4,
    "Threads": 2,
    "PostgreSQL connections": 2,
    "Redis connections": 4,
    "Redis keys that never expire": 0,
}
"""How far each may rise above the most that it reached while warming up."""

_SETTLE_SECONDS = 60

Sample = dict[str, float]


@click.command(help=__doc__)
@click.argument("handbook", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--questions", "count", type=click.IntRange(min=2 * ROUND), default=5000, show_default=True)
@click.option("--documents", "most", type=click.IntRange(min=1), default=30, show_default=True)
def main(handbook: Path, count: int, most: int) -> None:
    if count % ROUND:
        raise click.BadParameter(f"Give a multiple of {ROUND}.", param_hint="--questions")
    documents, questions = load(handbook)
    questions += staff_questions(held_out=False) + staff_questions(held_out=True)
    with running_server("--demo") as server:
        server.ingest(most_needed(documents, questions)[:most])
        samples = uvloop.run(_soak(server, questions, count // ROUND))
    if grown := growth(samples, warm_up=max(1, len(samples) // 5)):
        raise click.ClickException(" ".join(grown))


def growth(samples: Sequence[Sample], *, warm_up: int) -> list[str]:
    """A sentence for each bound that is broken."""
    peaks = {
        name: (max(each[name] for each in samples[:warm_up]), max(each[name] for each in samples[warm_up:]))
        for name in BOUNDS
    }
    return [
        f"“{name}” rose from {warm:,.0f} to {later:,.0f}, which is more than {BOUNDS[name]}."
        for name, (warm, later) in peaks.items()
        if later - warm > BOUNDS[name]
    ]


async def _soak(server: Server, questions: Sequence[Question], rounds: int) -> list[Sample]:
    samples: list[Sample] = []
    async with scripted_chat() as model, server.async_client() as client:
        mix = Mix(client, model, questions)
        for number in range(1, rounds + 1):
            await mix.round()
            samples.append(sample := await _sample(server, asked=number * ROUND))
            if number == 1:
                click.echo(f"| {' | '.join(sample)} |\n|{'---|' * len(sample)}")
            click.echo(f"| {' | '.join(f'{figure:,.1f}'.removesuffix('.0') for figure in sample.values())} |")
    click.echo("\n| Kind | Outcome | Count |\n|---|---|---|")
    for (kind, outcome), count in sorted(mix.outcomes.items()):
        click.echo(f"| {kind} | {outcome} | {count:,} |")
    return samples


async def _sample(server: Server, *, asked: int) -> Sample:
    """Taken at rest. Its own two connections do not count."""
    async with server.database() as database:
        await _all_stored(database, asked)
        backends = await database.fetch(f"SELECT pid {BACKENDS}")
        size = await database.fetchval("SELECT pg_database_size(current_database())")
    async with Redis(unix_socket_path=str(server.home / "services/valkey/valkey.sock")) as redis:
        facts = await redis.info()
    return {
        "Questions": asked,
        "Server, MB": server.process.memory_info().rss / 1e6,
        "PostgreSQL, MB": _private_memory([row["pid"] for row in backends]) / 1e6,
        "Open files": server.process.num_fds(),
        "Sockets": server.connections(),
        "Threads": server.process.num_threads(),
        "PostgreSQL connections": len(backends),
        "Redis connections": facts["connected_clients"] - 1,
        "Redis keys that never expire": facts["db0"]["keys"] - facts["db0"]["expires"],
        "Redis, MB": facts["used_memory"] / 1e6,
        "All processes, PSS MB": server.memory().pss / 1e6,
        "Database, MB": size / 1e6,
        "CPU seconds": round(server.all_cpu_seconds()),
    }


async def _all_stored(database: asyncpg.Connection, asked: int) -> None:
    deadline = time.monotonic() + _SETTLE_SECONDS
    ended = "SELECT count(*) FROM runs WHERE result ->> 'outcome' <> 'failed'"
    while (stored := await database.fetchval(ended)) != asked:
        if time.monotonic() > deadline:
            raise click.ClickException(f"{asked:,} questions were asked, and {stored:,} answers are stored.")
        await asyncio.sleep(0.5)


def _private_memory(process_ids: Sequence[int]) -> int:
    """Without the shared buffers, which fill up to their setting as the database grows."""
    total = 0
    for process_id in process_ids:
        with suppress(psutil.NoSuchProcess):
            memory = psutil.Process(process_id).memory_info()
            total += memory.rss - memory.shared
    return total


if __name__ == "__main__":
    main()
