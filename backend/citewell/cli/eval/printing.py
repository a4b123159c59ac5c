"""A run's results, for a terminal or a CI log."""

import textwrap
from collections.abc import Iterable, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from citewell.cli.terminal import printable
from citewell.evaluation.rankings import Mean, RankingReport
from citewell.evaluation.shapes import Changes, Curve, Fault, Graded, Latency, Rate, Report, Result, Summary, Tally
from citewell.evaluation.verdicts import MAX_QUOTED_WORDS, shown_text

_WIDTH = 120
_CURVE_ROWS = 25
_FAULTS: dict[Fault, str] = {
    "should_refuse": "a refusal was expected",
    "lacks_answer": "it lacks the expected answer",
    "too_long": f"it has more than {MAX_QUOTED_WORDS} words",
    "other_document": "it cites another document",
}


def show_answers(summary: Summary, results: Sequence[Result]) -> None:
    """The figures come last, where a log ends."""
    for each in results:
        if (each.change != "same") if each.before else not each.result.passed:
            _show_result(each)
    if summary.before:
        _show_report("As things stand", summary.before)
    _show_report("As proposed" if summary.before else "", summary.report)
    _show_changes(summary.changes)


def show_curve(curve: Curve) -> None:
    if not curve.points:
        click.echo("There is no curve: answerThreshold does not gate the answers that a chat model writes.")
        return
    step = 1 + len(curve.points) // _CURVE_ROWS
    shown = {*curve.points[::step], curve.points[-1], *(p for p in curve.points if p.threshold == curve.threshold)}
    rows = [
        [
            f"{point.threshold:g}{' (this run)' if point.threshold == curve.threshold else ''}",
            *map(str, (point.answered, point.right, point.wrong, point.refused, point.missed)),
        ]
        for point in curve.points
        if point in shown
    ]
    _show_table(["answerThreshold", "Answered", "Right", "Wrong", "Refused", "Of those, answerable"], rows)


def show_rankings(report: RankingReport, before: RankingReport | None, changes: Changes | None) -> None:
    reports = {"As things stand": before, "As proposed": report} if before else {"Mean": report}
    rows = [[name, *(_mean(each.measures[name]) for each in reports.values())] for name in report.measures]
    rows.append(["latency", *(_latency(each.latency) for each in reports.values())])
    _show_table([f"{report.queries:,} queries", *reports], rows)
    click.echo("In brackets: the 95% interval.")
    _show_changes(changes)


def _show_result(result: Result) -> None:
    question = result.question
    expected = " | ".join(question.answers) or question.document or "a refusal"
    label = f" {question.label}" if question.label else ""
    _line(f"{(result.change or result.result.verdict).upper()}{label}: {question.question}")
    if question.previous:
        _line(f"after:    {question.previous}", "  ")
    _line(f"expected: {expected}", "  ")
    if result.before:
        _line(f"now:      {_reply(result.before)}", "  ")
        _line(f"proposed: {_reply(result.result)}", "  ")
    elif result.result.verdict != "refused":
        _line(f"got:      {_reply(result.result)}", "  ")
    click.echo()


def _reply(graded: Graded) -> str:
    if graded.verdict == "refused":
        return "(refused)"
    source = f", from {', '.join(graded.documents)}" if graded.documents else ""
    verdict = f"{graded.verdict}: {_FAULTS[graded.fault]}" if graded.fault else graded.verdict
    return f"{textwrap.shorten(shown_text(graded.answer), 200, placeholder='…')} ({verdict}{source})"


def _show_report(title: str, report: Report) -> None:
    groups = [("Expecting an answer", report.answerable), ("Expecting a refusal", report.unanswerable)]
    groups += [(f"Kind: {kind}", tally) for kind, tally in report.kinds.items()]
    rows = [[name, *_tally(tally)] for name, tally in groups if tally.questions]
    _show_table([title, "Questions", "Right", "Wrong", "Refused"], rows)
    passed = f"{report.passed.count} of {report.overall.questions}"
    click.echo(f"Passed {passed}: {_rate(report.passed)}. In brackets: the 95% interval.")
    click.echo(f"Latency: {_latency(report.latency)}.\n")


def _show_changes(changes: Changes | None) -> None:
    if changes:
        counts = f"{changes.better} better, {changes.worse} worse, {changes.different} different, {changes.same} same"
        click.echo(f"{counts}. Nothing was applied.")


def _tally(tally: Tally) -> list[str]:
    return [str(tally.questions), *map(_rate, (tally.right, tally.wrong, tally.refused))]


def _rate(rate: Rate) -> str:
    return f"{rate.share:.2f} ({rate.low:.2f}–{rate.high:.2f})"


def _mean(mean: Mean) -> str:
    return f"{mean.mean:.4f} ({mean.low:.3f}–{mean.high:.3f})"


def _latency(latency: Latency | None) -> str:
    return f"p50 {latency.p50_ms:,} ms, p95 {latency.p95_ms:,} ms" if latency else "not measured"


def _line(text: str, indent: str = "") -> None:
    click.echo(indent + printable(text).replace("\n", " "))


def _show_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=_WIDTH)).print(table)
