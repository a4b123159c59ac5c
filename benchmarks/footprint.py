"""The CPU time of ingesting and answering, and the memory of an API process and of a worker, each on its own."""

import random
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import psutil

from benchmarks.questions import load, most_needed
from benchmarks.scale import megabytes
from benchmarks.server import Server, running_server

_AT_ONCE = 4


@click.command(help=__doc__)
@click.argument("handbook", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--questions", "count", type=click.IntRange(min=1), default=30, show_default=True)
@click.option("--documents", "most", type=click.IntRange(min=2), default=15, show_default=True)
def main(handbook: Path, count: int, most: int) -> None:
    documents, questions = load(handbook)
    questions = list({each.text: each for each in questions if not each.previous}.values())
    questions = random.Random(0).sample(questions, min(count, len(questions)))
    *documents, first = most_needed(documents, questions)[:most]
    texts = [each.text for each in questions]
    with running_server("--no-worker") as server:
        with server.worker() as worker:
            server.ingest([first])
            before = len(list(server.chunks()))
            ingesting = _cpu_seconds(server, lambda: server.upload(documents))
            chunks = len(list(server.chunks())) - before
            figures = {
                "A worker, at most": _peak(worker),
                "Its largest parser process, at most": max(map(_peak, worker.children(recursive=True))),
            }
        new, again = (_cpu_seconds(server, lambda: _ask_all(server, texts)) / len(texts) for _ in range(2))
        figures["An API process, at most"] = _peak(server.process)
    click.echo(f"{chunks:,} chunks, {len(texts)} questions\n\n| Measure | Result |\n|---|---|")
    click.echo(f"| Ingesting a chunk, CPU time | {ingesting * 1000 / chunks:.0f} ms |")
    click.echo(f"| A chunk's share of its file | {sum(len(data) for _, data in documents) / chunks:,.0f} bytes |")
    click.echo(f"| A new question, CPU time | {new * 1000:,.0f} ms |")
    click.echo(f"| One asked before, CPU time | {again * 1000:,.0f} ms |")
    for name, size in figures.items():
        click.echo(f"| {name} | {megabytes(size)} |")


def _cpu_seconds(server: Server, work: Callable[[], object]) -> float:
    before = server.all_cpu_seconds()
    work()
    return server.all_cpu_seconds() - before


def _ask_all(server: Server, questions: Sequence[str]) -> None:
    with ThreadPoolExecutor(_AT_ONCE) as askers:
        for answer in askers.map(server.ask, questions):
            if answer.body["outcome"] not in {"answered", "not_found"}:
                raise click.ClickException(answer.body["answer"])


def _peak(process: psutil.Process) -> int:
    """The most bytes that it has held at once."""
    return 1024 * int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])


if __name__ == "__main__":
    main()
