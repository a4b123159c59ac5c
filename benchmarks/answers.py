"""Answer quality, latency, warm start and memory, on the handbook or on SQuAD 2."""

import asyncio
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.chat_gate import gate_table
from benchmarks.questions import Question, first_of_each_kind, load, shown_text, staff_questions
from benchmarks.server import Server, TimedAnswer, running_server

_MAX_WORDS = 120
_TOP = 5


@dataclass(frozen=True)
class Result:
    question: Question
    answer: TimedAnswer

    @property
    def verdict(self) -> str:
        if self.answer.body["outcome"] == "not_found":
            return "refuses"
        text = shown_text(self.answer.body["answer"])
        is_right = self.question.is_answered_by(text) and len(text.split()) <= _MAX_WORDS
        return "right" if is_right else "wrong"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--misses", is_flag=True, help="List each wrong answer, and each refusal of an answerable question.")
@click.option("--sample", type=click.IntRange(min=2), default=150, show_default=True, help="Questions of each kind.")
@click.option("--gate", is_flag=True, help="Also count the questions that the gate passes to a chat model.")
@click.option("--staff", type=click.Choice(["tuning", "held-out"]), help="Ask that part of staff_questions.yaml.")
def main(data: Path, misses: bool, sample: int, gate: bool, staff: str | None) -> None:
    documents, questions = load(data)
    if staff:
        questions = staff_questions(held_out=staff == "held-out")
    questions = first_of_each_kind(questions, sample)
    with running_server() as server:
        click.echo(f"Ingested {len(documents)} documents in {server.ingest(documents):.0f} s.", err=True)
        results = [_ask(server, question) for question in questions]
        # A search has no conversation, so a follow-up cannot be tried on it.
        searches = [_is_in_top(server, each) for each in questions if each.answers and each.kind != "follow_up"]
        memory = server.memory()
        server.stop()
        warm_start = server.start()
        gated = asyncio.run(gate_table(server, questions)) if gate else None

    if misses:
        for result in results:
            if result.verdict != ("right" if result.question.answers else "refuses"):
                click.echo(f"{result.verdict}: {result.question.text}\n    {result.answer.body['answer']!r}")
    _print_verdicts(results)
    click.echo(f"\nRight passage in the top {_TOP}: {statistics.mean(searches):.2f} of {len(searches)}")
    click.echo(f"First event: {_percentiles([result.answer.first_event_seconds for result in results])}")
    click.echo(f"Whole answer: {_percentiles([result.answer.whole_seconds for result in results])}")
    click.echo(f"Warm start: {warm_start:.1f} s")
    click.echo(f"Memory of all processes: {memory.pss / 1e6:.0f} MB PSS, {memory.rss / 1e6:.0f} MB RSS")
    if gated:
        click.echo(f"\nThe gate before a chat model:\n{gated}")


def _ask(server: Server, question: Question) -> Result:
    conversation_id = server.ask(question.previous).body["conversationId"] if question.previous else None
    return Result(question, server.ask(question.text, conversation_id))


def _is_in_top(server: Server, question: Question) -> bool:
    hits = server.search(question.text, limit=_TOP)
    return any(question.is_answered_by(hit["text"]) for hit in hits)


def _print_verdicts(results: Sequence[Result]) -> None:
    by_kind: defaultdict[str, list[str]] = defaultdict(list)
    for result in results:
        by_kind[result.question.kind].append(result.verdict)
    click.echo("| Kind | Questions | Right | Wrong | Refuses |\n|---|---|---|---|---|")
    for kind, verdicts in by_kind.items():
        shares = (f"{verdicts.count(verdict) / len(verdicts):.2f}" for verdict in ("right", "wrong", "refuses"))
        click.echo(f"| {kind} | {len(verdicts)} | {' | '.join(shares)} |")


def _percentiles(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"{cuts[9] * 1000:.0f} ms p50, {cuts[18] * 1000:.0f} ms p95"


if __name__ == "__main__":
    main()
