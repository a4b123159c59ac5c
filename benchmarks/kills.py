"""Kills server, worker, PostgreSQL and Redis at random moments of a busy site, then checks all it acknowledged."""

import asyncio
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from itertools import cycle, islice

import click
import psutil

from tests.faults.checker import faults_of, remove_one_and_double_one
from tests.faults.site import Site, running_site, short_folder
from tests.faults.traffic import Traffic

_VICTIMS = "server", "worker", "postmaster", "redis", "server", "worker", "postgres", "redis"
_REQUESTS = {"upload", "replacement", "delete", "question"}
_CONCERNS = {
    "server": _REQUESTS,
    "worker": {"indexing"},
    "postmaster": {*_REQUESTS, "indexing"},
    "postgres": {*_REQUESTS, "indexing"},
    "redis": {"question"},
}
_JOBS_IN_HAND = "SELECT 1 FROM pgqueuer WHERE entrypoint = 'ingest' AND status = 'picked' AND heartbeat > $1"


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(min=1), default=100, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True, help="Of the victims' order and the moments.")
def main(kills: int, seed: int) -> None:
    if not asyncio.run(_run(kills, seed)):
        raise SystemExit(1)


async def _run(kills: int, seed: int) -> bool:
    with short_folder() as folder:
        async with running_site(folder / "home") as site:
            traffic = Traffic(site, seed)
            await _kill_at_random(traffic, kills, random.Random(seed))
            click.echo(f"Acknowledged: {_listed(traffic.acknowledged)}")
            click.echo(f"Refused or cut off: {_listed(traffic.unacknowledged)}")
            outcomes = Counter(each.final["outcome"] if each.final else "cut off" for each in traffic.questions)
            click.echo(f"Streams: {_listed(outcomes)}")
            faults = await faults_of(traffic)
            ((documents, passages),) = await site.sql("SELECT count(*), sum(chunk_count) FROM documents")
            click.echo(f"Checked {documents} documents with {passages} passages: {len(faults)} faults")
            for fault in faults:
                click.echo(f"  {fault}")
            return not faults and await _checker_finds_damage(traffic)


async def _kill_at_random(traffic: Traffic, kills: int, luck: random.Random) -> None:
    victims = luck.sample(list(islice(cycle(_VICTIMS), kills)), kills)
    caught: defaultdict[str, list[set[str]]] = defaultdict(list)
    downtimes: defaultdict[str, list[float]] = defaultdict(list)
    for number, victim in enumerate(victims, 1):
        moment = luck.uniform(0.2, 2.5)
        until = time.monotonic() + moment + 1
        async with asyncio.TaskGroup() as people:
            for act in (*[traffic.change_something] * 3, *[traffic.ask] * 2):
                people.create_task(_keep_doing(act, until, random.Random(luck.random())))
            await asyncio.sleep(moment)
            in_flight = await _indexing(traffic.site) | set(+traffic.in_flight)
            traffic.site.kill(victim)
            began = time.monotonic()
            await traffic.site.recover(victim)
            downtimes[victim].append(time.monotonic() - began)
        caught[victim].append(in_flight)
        click.echo(f"{number}. {victim}, during: {', '.join(sorted(in_flight))}", err=True)
    for victim, moments in sorted(caught.items()):
        hits = sum(bool(kinds & _CONCERNS[victim]) for kinds in moments)
        back = f"{statistics.median(downtimes[victim]):.1f} s p50, {max(downtimes[victim]):.1f} s at most"
        click.echo(f"{victim}: {len(moments)} kills, {hits} with work of its own in flight; back in {back}")
    click.echo(
        f"Kills during: {_listed(Counter(kind for each in caught.values() for kinds in each for kind in kinds))}"
    )


async def _keep_doing(act: Callable[[], Awaitable[object]], until: float, luck: random.Random) -> None:
    while time.monotonic() < until:
        await asyncio.sleep(luck.uniform(0, 0.6))
        await act()


async def _indexing(site: Site) -> set[str]:
    """Jobs that an earlier worker left do not count."""
    started = datetime.fromtimestamp(psutil.Process(site.worker.pid).create_time() + 1, UTC)
    return {"indexing"} if await site.sql(_JOBS_IN_HAND, started) else set()


async def _checker_finds_damage(traffic: Traffic) -> bool:
    lost, doubled = await remove_one_and_double_one(traffic)
    traffic.questions.clear()
    faults = await faults_of(traffic)
    click.echo(f"With {lost} removed and {doubled} doubled on purpose: {' '.join(faults)}")
    return {f"{lost} is lost.", f"{doubled} is there 2 times."} <= set(faults)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common()) or "none"


if __name__ == "__main__":
    main()
