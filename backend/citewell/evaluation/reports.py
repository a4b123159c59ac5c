"""What a run's results come to."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from citewell.evaluation.shapes import Changes, Graded, Latency, QuestionForm, Rate, Report, Result, Summary, Tally


def summarise(results: Sequence[Result]) -> Summary:
    report = _report([(each.question, each.result) for each in results])
    if not (before := [(each.question, each.before) for each in results if each.before]):
        return Summary(report)
    count = Counter(each.change for each in results)
    return Summary(report, _report(before), Changes(count["better"], count["worse"], count["different"], count["same"]))


def rate(count: int, total: int) -> Rate:
    # Here, since it takes a second to import and most servers run no set.
    from scipy.stats import binomtest

    if not total:
        return Rate(0, None, None, None)
    low, high = binomtest(count, total).proportion_ci(0.95, method="wilson")
    return Rate(count, count / total, float(low), float(high))


def latency(times_ms: Sequence[float]) -> Latency:
    return Latency(*(round(float(ms)) for ms in np.percentile(times_ms, [50, 95, 100])))


def _report(pairs: Sequence[tuple[QuestionForm, Graded]]) -> Report:
    kinds: defaultdict[str, list[Graded]] = defaultdict(list)
    for question, graded in pairs:
        if question.kind:
            kinds[question.kind].append(graded)
    times = [graded.duration_ms for _, graded in pairs if graded.verdict != "failed"]
    return Report(
        passed=rate(sum(graded.passed for _, graded in pairs), len(pairs)),
        overall=_tally([graded for _, graded in pairs]),
        answerable=_tally([graded for question, graded in pairs if not question.refusal]),
        unanswerable=_tally([graded for question, graded in pairs if question.refusal]),
        kinds={kind: _tally(each) for kind, each in kinds.items()},
        latency=latency(times) if times else None,
    )


def _tally(graded: Sequence[Graded]) -> Tally:
    count, total = Counter(each.verdict for each in graded), len(graded)
    return Tally(total, *(rate(count[verdict], total) for verdict in ("right", "wrong", "refused", "failed")))
