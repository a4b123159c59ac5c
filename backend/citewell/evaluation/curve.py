"""What one run would have given under every other `answerThreshold`."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from citewell.evaluation.shapes import Curve, CurvePoint, Graded, Result, Verdict

_LOWEST, _HIGHEST = -50.0, 50.0
"""Of the setting."""
_MOST_POINTS = 400


def curve_of(results: Sequence[Result], threshold: float) -> Curve:
    answerable = sum(not each.question.refusal for each in results)
    if not results or any(each.result.is_written for each in results):
        return Curve(len(results), answerable, threshold, [])
    confidences = sorted({each.result.confidence for each in results if each.result.confidence is not None})
    edges = [confidences[0] - 1, *confidences, confidences[-1] + 1] if confidences else []
    steps = [_between(low, high) for low, high in pairwise(edges) if not low < threshold <= high]
    steps = [*steps[:: 1 + len(steps) // _MOST_POINTS], *steps[-1:], threshold]
    thresholds = sorted({min(max(step, _LOWEST), _HIGHEST) for step in steps})
    return Curve(len(results), answerable, threshold, [_point(results, each) for each in thresholds])


def _between(low: float, high: float) -> float:
    """As few digits as will do, and clear of both, since a confidence differs slightly from one CPU to another."""
    middle, slack = (low + high) / 2, (high - low) / 4
    return next((short + 0.0 for digits in range(12) if abs((short := round(middle, digits)) - middle) <= slack), high)


def _point(results: Sequence[Result], threshold: float) -> CurvePoint:
    verdicts = [(_verdict_at(each.result, threshold), each.question.refusal) for each in results]
    count = Counter(verdict for verdict, _ in verdicts)
    missed = verdicts.count(("refused", False))
    return CurvePoint(
        threshold, count["right"] + count["wrong"], count["right"], count["wrong"], count["refused"], missed
    )


def _verdict_at(graded: Graded, threshold: float) -> Verdict:
    if graded.confidence is None:
        return graded.verdict
    return (graded.when_answered if graded.confidence >= threshold else graded.when_refused) or graded.verdict
