"""The figures of a run, and the bounds on them by which it fails a CI job."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import click

from citewell.evaluation.rankings import MEASURES, RankingReport
from citewell.evaluation.shapes import Changes, Report

_SHARES = ("passed", "right", "wrong", "refuses")
_TIMES = ("p50", "p95")
_COUNTS = ("worse", "changed")

Figures = Mapping[str, float | None]
"""None where no question bears on it."""


@dataclass(frozen=True)
class Bound:
    side: Literal["min", "max"]
    figure: str
    value: float


def read_bound(side: Literal["min", "max"], given: str, *, is_beir: bool, is_preview: bool) -> Bound:
    shares = MEASURES if is_beir else _SHARES
    known = (*shares, *_TIMES, *(_COUNTS if is_preview else ()))
    figure, _, number = (part.strip() for part in given.lower().partition("="))
    if figure not in known:
        hint = f"{figure} needs --try." if figure in _COUNTS else f"The figures here are {', '.join(known)}."
        raise click.UsageError(f"--{side} {given}: give it like {shares[0]}=0.7. {hint}")
    try:
        value = float(number[:-1]) / 100 if number.endswith("%") and figure in shares else float(number)
    except ValueError:
        value = math.nan
    if not 0 <= value <= (1 if figure in shares else 1e9):
        wanted = "a share like 0.7 or 70%" if figure in shares else "a number like 0 or 1500, without a unit"
        raise click.UsageError(f"--{side} {given}: {figure} takes {wanted}.")
    return Bound(side, figure, value)


def figures_of(report: Report | RankingReport, changes: Changes | None) -> Figures:
    figures: dict[str, float | None]
    if isinstance(report, Report):
        rates = report.passed, report.answerable.right, report.answerable.wrong, report.unanswerable.refused
        figures = {name: rate.share for name, rate in zip(_SHARES, rates, strict=True)}
    else:
        figures = {name: measure.mean for name, measure in report.measures.items()}
    times = report.latency
    figures |= {"p50": times.p50_ms if times else None, "p95": times.p95_ms if times else None}
    if changes:
        figures |= {"worse": changes.worse, "changed": changes.better + changes.worse + changes.different}
    return figures


def breaches(bounds: Sequence[Bound], figures: Figures) -> list[str]:
    said = []
    for bound in bounds:
        asked = f"--{bound.side} {bound.value:g}"
        if (figure := figures[bound.figure]) is None:
            said.append(f"No question measures {bound.figure}, so {asked} cannot be met.")
        elif not math.isclose(figure, bound.value) and (figure < bound.value) == (bound.side == "min"):
            said.append(f"{bound.figure} is {figure:.6g}, {'below' if bound.side == 'min' else 'above'} {asked}.")
    return said
