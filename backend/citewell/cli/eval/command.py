"""Asks a task's questions or queries, and holds the figures to its bounds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

import click
import msgspec
from rich.console import Console
from rich.progress import track

from citewell.api.backend import Backend
from citewell.cli.eval.bounds import Figures, breaches, figures_of
from citewell.cli.eval.printing import show_answers, show_curve, show_rankings
from citewell.cli.eval.side_index import side_index
from citewell.cli.eval.task import Task
from citewell.cli.terminal import printable
from citewell.core.errors import InvalidInputError, NotFoundError
from citewell.core.settings import Settings
from citewell.evaluation.beir import Benchmark
from citewell.evaluation.curve import curve_of
from citewell.evaluation.proposals import Proposal, proposal_from, standing_ready
from citewell.evaluation.rankings import Ranked, changes_in, rank, report_on
from citewell.evaluation.reports import summarise
from citewell.evaluation.shapes import QuestionForm
from citewell.knowledge.documents import MAX_FILE_BYTES
from citewell.models.stand_ins import StandIns
from citewell.runs.callers import OPERATOR, Caller, scope_of

Item = TypeVar("Item")


async def evaluate(backend: Backend, *, task: Task) -> bool:
    """False when a bound is breached, or a question ended in an error."""
    source = task.source
    proposal = await proposal_from(task.proposal, backend.models) if task.proposal else None
    if isinstance(source, Benchmark):
        async with side_index(backend, [source.corpus], source.files(), fresh=task.fresh) as side:
            return await _search(side, task, source, proposal)
    questions = await _saved(backend, source) if isinstance(source, str) else source
    index = side_index(backend, task.paths, _contents(task.files), fresh=task.fresh) if task.files else None
    async with index or nullcontext(backend) as asked:
        return await _ask(asked, task, questions, proposal)


async def _ask(backend: Backend, task: Task, questions: Sequence[QuestionForm], proposal: Proposal | None) -> bool:
    caller, settings = await _caller(backend, task), await backend.settings.read()
    await backend.examiner.check_collections(task.collections)
    if not await backend.catalog.searchable_count(caller.scope.narrowed_to(task.collections)):
        click.echo("Warning: there are no documents to ask about. Ingest some, or give --documents.", err=True)
    async with backend.examiner.examining(settings, task.collections, proposal) as examine:
        results = [await examine(caller, each) for each in _in_turn(questions, task.limit, "Asking")]
    summary = summarise(results)
    curve = curve_of(results, (proposal.applied_to(settings) if proposal else settings).answer_threshold)
    figures = figures_of(summary.report, summary.changes)
    faults = breaches(task.bounds, figures)
    graded = [each for result in results for each in (result.before, result.result) if each]
    if errors := [each.answer for each in graded if each.verdict == "failed"]:
        faults.append(f"{len(errors)} of {len(graded)} replies were errors. The first: {errors[0]}")
    for notice, count in Counter(each.notice for each in graded if each.notice).items():
        click.echo(printable(f"Warning: {count} of {len(graded)} replies came with this notice: {notice}"), err=True)
    if task.as_json:
        _print_json(figures, faults, **msgspec.structs.asdict(summary), curve=curve, results=results)
    else:
        show_answers(summary, results)
        if task.curve:
            show_curve(curve)
    return _is_clear_of(faults)


async def _search(backend: Backend, task: Task, benchmark: Benchmark, proposal: Proposal | None) -> bool:
    async def rank_all(settings: Settings, stand_ins: StandIns) -> list[Ranked]:
        return [
            await rank(backend.retriever, query, benchmark.judgements[query[0]], settings, stand_ins)
            for query in _in_turn([*benchmark.queries.items()], task.limit, "Searching")
        ]

    settings = await backend.settings.read()
    await backend.models.reranker()
    before = changes = None
    if proposal is None:
        rankings = await rank_all(settings, StandIns())
    else:
        async with standing_ready(backend.database, backend.models, proposal) as stand_ins:
            rankings = await rank_all(proposal.applied_to(settings), await stand_ins())
        as_it_is = await rank_all(settings, StandIns())
        before, changes = report_on(as_it_is), changes_in(as_it_is, rankings)
    report = report_on(rankings)
    figures = figures_of(report, changes)
    faults = breaches(task.bounds, figures)
    if task.as_json:
        _print_json(figures, faults, report=report, before=before, changes=changes, results=rankings)
    else:
        show_rankings(report, before, changes)
    return _is_clear_of(faults)


async def _saved(backend: Backend, name: str) -> list[QuestionForm]:
    if (saved := await backend.question_sets.named(name)) is None:
        raise NotFoundError(
            f"{name} is no file, no saved question set, and no folder with BEIR's corpus.jsonl, queries.jsonl and "
            "qrels. Check the spelling, or name the file of questions itself."
        )
    if not saved.question_count:
        raise InvalidInputError(f"The set “{saved.name}” has no questions yet. Add some, or import a file.")
    return await backend.question_sets.forms(saved.id)


async def _caller(backend: Backend, task: Task) -> Caller:
    if not (task.user or task.guest):
        return OPERATOR
    account = await backend.users.named(task.user) if task.user else None
    return Caller(scope_of(account), account)


def _contents(files: Mapping[str, Path]) -> Iterator[tuple[str, bytes]]:
    for name, path in files.items():
        try:
            with path.open("rb") as file:
                yield name, file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            click.echo(printable(f"Left out: {name}: It cannot be opened: {error.strerror}."), err=True)


def _in_turn(items: Sequence[Item], limit: int | None, doing: str) -> Iterable[Item]:
    """Spread evenly, since a file tends to be sorted by kind."""
    count = min(limit or len(items), len(items))
    chosen = [items[place * len(items) // count] for place in range(count)]
    return track(chosen, doing, console=Console(stderr=True), transient=True)


def _print_json(figures: Figures, faults: list[str], **rest: object) -> None:
    click.echo(msgspec.json.encode({"ok": not faults, "figures": figures, "faults": faults, **rest}))


def _is_clear_of(faults: Sequence[str]) -> bool:
    for fault in faults:
        click.echo(printable(f"Failed: {fault}"), err=True)
    return not faults
