"""Answers and ingestion against the same pipeline in Haystack, as ratios in one run.

PYTHON is the interpreter of a virtual environment that holds Haystack.
"""

import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.questions import load, most_needed
from benchmarks.server import Server, running_server
from citewell.core.settings import Settings
from citewell.knowledge.terms import passage_text
from citewell.models.manifest import DEFAULT_MODELS
from citewell.retrieval.retriever import CHANNEL_DEPTH

_READ = 3
"""The most passages that Citewell reads for an answer."""
_WARM_UP = "Who looks after new staff in their first week?"

Haystack = Callable[[Any], dict[str, Any]]


@dataclass(frozen=True)
class Took:
    seconds: float
    cpu: float


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("python", type=click.Path(exists=True, dir_okay=False))
@click.option("--questions", "count", type=click.IntRange(min=2), default=40, show_default=True, help="Of any kind.")
@click.option("--documents", "most", type=click.IntRange(min=1), help="Only this many, first those with the answers.")
def main(data: Path, python: str, count: int, most: int | None) -> None:
    documents, questions = load(data)
    # Each text once, so that none is in the cache; and no follow-up, since Haystack's side has no conversations.
    questions = list({each.text: each for each in questions if not each.previous}.values())
    questions = random.Random(0).sample(questions, min(count, len(questions)))
    documents = most_needed(documents, questions)[:most]

    with running_server() as server:
        ingestion = _timed(server, server.ingest, documents)
        chunks = [passage_text(chunk["heading"], chunk["text"]) for chunk in server.chunks()]
        click.echo(f"Citewell ingested {len(chunks)} chunks in {ingestion.seconds:.1f} s.", err=True)
        with _haystack(python) as haystack:
            settings = {"depth": CHANNEL_DEPTH, "candidates": Settings().candidates, "read": _READ}
            embedding = haystack(dict(DEFAULT_MODELS) | settings | {"chunks": chunks})
            click.echo(f"Haystack embedded them in {embedding['seconds']:.1f} s.", err=True)
            _ask(server, _WARM_UP)
            haystack(_WARM_UP)
            # In turns, so that a machine's changing speed falls on both alike.
            turns = [(_timed(server, _ask, server, each.text), haystack(each.text)) for each in questions]
        again = [_timed(server, _ask, server, each.text) for each in questions]

    ours, theirs = [took for took, _ in turns], [Took(reply["seconds"], reply["cpu"]) for _, reply in turns]
    click.echo(f"{len(documents)} documents, {len(chunks)} chunks, {len(questions)} questions, ", nl=False)
    click.echo(f"{len(os.sched_getaffinity(0))} cores, Haystack {embedding['version']}\n")
    click.echo("| Measure | Haystack | Citewell | Ratio | Ratio of CPU time |\n|---|---|---|---|---|")
    for name, summary in (("mean", statistics.mean), ("p50", statistics.median), ("p95", _p95)):
        _print_row(f"An answer, {name}", _summed_up(theirs, summary), _summed_up(ours, summary))
    _print_row("Embedding alone, against whole ingestion", Took(embedding["seconds"], embedding["cpu"]), ingestion)
    click.echo(f"\nAsked again, from the cache: {_summed_up(again, statistics.median).seconds * 1000:.0f} ms at p50")
    found = [
        each.is_answered_by(reply["passage"]) for each, (_, reply) in zip(questions, turns, strict=True) if each.answers
    ]
    click.echo(f"Haystack's span came from a passage with a labelled answer for {sum(found)} of {len(found)}")


@contextmanager
def _haystack(python: str) -> Iterator[Haystack]:
    environment = os.environ | {"HAYSTACK_TELEMETRY_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = [python, "-P", Path(__file__).with_name("haystack_peer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as peer:

        def exchange(request: Any) -> dict[str, Any]:
            try:
                print(json.dumps(request), file=peer.stdin, flush=True)
                return dict(json.loads(peer.stdout.readline()))
            except (BrokenPipeError, json.JSONDecodeError):
                raise SystemExit("Haystack's side ended. Its messages are above.") from None

        yield exchange


def _ask(server: Server, question: str) -> None:
    if (answer := server.post("/api/chat", {"question": question}))["outcome"] not in {"answered", "not_found"}:
        raise SystemExit(f"{question}\n{answer['answer']}")


def _timed(server: Server, work: Callable[..., object], *arguments: Any) -> Took:
    cpu, began = server.all_cpu_seconds(), time.perf_counter()
    work(*arguments)
    return Took(time.perf_counter() - began, server.all_cpu_seconds() - cpu)


def _summed_up(times: Sequence[Took], summary: Callable[[list[float]], float]) -> Took:
    return Took(summary([each.seconds for each in times]), summary([each.cpu for each in times]))


def _p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[18]


def _print_row(name: str, theirs: Took, ours: Took) -> None:
    ratios = f"{theirs.seconds / ours.seconds:.1f} | {theirs.cpu / ours.cpu:.1f}"
    click.echo(f"| {name} | {theirs.seconds:.2f} s | {ours.seconds:.2f} s | {ratios} |")


if __name__ == "__main__":
    main()
