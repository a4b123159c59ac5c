"""How well a search ranks the documents that a benchmark calls relevant."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats
from sklearn.metrics import ndcg_score, recall_score

from citewell.assistant.assistant import MAX_QUESTION_LENGTH
from citewell.core.settings import Settings
from citewell.core.shapes import Shape
from citewell.core.text import storable
from citewell.evaluation.reports import latency
from citewell.evaluation.shapes import Change, Changes, Latency
from citewell.knowledge.access import EVERYTHING
from citewell.models.stand_ins import StandIns, standing_in
from citewell.retrieval.retriever import CHANNEL_DEPTH, Retriever

MEASURES = ("ndcg@10", "recall@10", "recall@100", "mrr@10")
_TOP, _DEEPEST = 10, 100


class Ranked(Shape, frozen=True):
    id: str
    query: str
    documents: list[str]
    """The first ten."""
    scores: dict[str, float]
    duration_ms: int


class Mean(Shape, frozen=True):
    mean: float
    low: float
    """Of the 95% interval, by Student's t."""
    high: float


class RankingReport(Shape, frozen=True):
    queries: int
    measures: dict[str, Mean]
    latency: Latency


async def rank(
    retriever: Retriever, query: tuple[str, str], grades: Mapping[str, int], settings: Settings, stand_ins: StandIns
) -> Ranked:
    """As `POST /api/search` does. A document stands where its best passage does."""
    query_id, text = query
    hits, began = [], time.perf_counter()
    if text := storable(text).strip()[:MAX_QUESTION_LENGTH]:
        with standing_in(stand_ins):
            found = await retriever.find(
                text, earlier=[], scope=EVERYTHING, settings=settings, emit=lambda _: None, limit=CHANNEL_DEPTH
            )
        hits = found.hits
    duration_ms = round(1000 * (time.perf_counter() - began))
    documents = list(dict.fromkeys(hit.document for hit in hits))
    return Ranked(query_id, text, documents[:_TOP], scores_of(documents, grades), duration_ms)


def scores_of(documents: Sequence[str], grades: Mapping[str, int]) -> dict[str, float]:
    """`grades` holds the relevant documents only. A grade is its gain, as in trec_eval."""
    found = documents[:_DEEPEST]
    # scikit-learn ranks all that is relevant, so what was not found goes below every cut.
    unfound = [grade for name, grade in grades.items() if name not in found]
    gains = np.array([*(grades.get(name, 0) for name in found), *[0] * (_DEEPEST - len(found)), *unfound])
    ranks = np.arange(1, len(gains) + 1)
    first = int(ranks[gains > 0][0])
    scores = (
        ndcg_score([gains], [-ranks], k=_TOP, ignore_ties=True),
        recall_score(gains > 0, ranks <= _TOP),
        recall_score(gains > 0, ranks <= _DEEPEST),
        1 / first if first <= _TOP else 0,
    )
    return dict(zip(MEASURES, map(float, scores), strict=True))


def report_on(rankings: Sequence[Ranked]) -> RankingReport:
    measures = {name: _mean([each.scores[name] for each in rankings]) for name in MEASURES}
    return RankingReport(len(rankings), measures, latency([each.duration_ms for each in rankings]))


def changes_in(before: Sequence[Ranked], after: Sequence[Ranked]) -> Changes:
    count = Counter(map(_change, before, after))
    return Changes(count["better"], count["worse"], count["different"], count["same"])


def _change(before: Ranked, after: Ranked) -> Change:
    if gain := round(after.scores["ndcg@10"] - before.scores["ndcg@10"], 9):
        return "better" if gain > 0 else "worse"
    return "same" if before.documents == after.documents else "different"


def _mean(scores: Sequence[float]) -> Mean:
    mean = float(np.mean(scores))
    margin = float(stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1)) if len(scores) > 1 else 1.0
    return Mean(mean, max(mean - margin, 0.0), min(mean + margin, 1.0))
