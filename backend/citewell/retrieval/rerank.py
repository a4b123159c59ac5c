"""A cross-encoder's second opinion. Search goes on without it."""

import logging
from dataclasses import replace

from citewell.core.events import StageResult
from citewell.core.sayings import say
from citewell.knowledge.terms import passage_text
from citewell.models.manifest import DEFAULT_RERANKER
from citewell.models.protocols import Reranker
from citewell.models.registry import Models
from citewell.retrieval.candidates import Candidates
from citewell.retrieval.evidence import Query
from citewell.retrieval.fusion import Ranking

logger = logging.getLogger(__name__)

_WEIGHT = 1.5
"""More than either channel, but not the last word: on some collections its order is worse than theirs."""

_ENOUGH = ((4, 0.97), (10, 0.0))
"""After this many of 20 candidates, one this relevant ends the judging. The further down, the rarer a better one is."""


async def rerank(
    models: Models, query: Query, candidates: Candidates, report: StageResult, *, limit: int, gate: float | None = None
) -> tuple[Candidates, str | None]:
    """The candidates, the first `limit` of them judged, and the judge's name. `report` says why if there is none.

    Given the relevance that the `gate` needs, it stops once a passage has that and a better one has become unlikely.
    """
    passages = {hit.chunk_id: passage_text(hit.heading, hit.text) for hit in candidates.hits[:limit]}
    if not passages:
        report.status, report.detail = "skipped", say("no_passages")
        return candidates, None
    try:
        reranker = await models.reranker()
        passages = {chunk_id: text for chunk_id, text in passages.items() if reranker.understands(text)}
        if not (passages and reranker.understands(query.text)):
            report.status = "skipped"
            report.detail = say("reranker_other_language")
            return candidates, None
        scores = await _scores(reranker, query.expanded, list(passages.values()), gate)
        relevance = dict(zip(passages, scores, strict=False))
    except Exception:
        logger.exception("Reranking failed")
        report.status, report.detail = "failed", say("reranker_failed")
        return candidates, None

    # A passage that it did not reach, or in a language that it does not know, keeps its place.
    judged = iter(sorted(relevance, key=lambda chunk_id: -relevance[chunk_id]))
    order = [next(judged) if hit.chunk_id in relevance else hit.chunk_id for hit in candidates.hits[:limit]]
    vote = Ranking(order, _WEIGHT)
    hits = [replace(hit, relevance=relevance.get(hit.chunk_id)) for hit in candidates.hits]
    return replace(candidates, hits=hits, rankings=[*candidates.rankings, vote]), reranker.name


async def _scores(reranker: Reranker, query: str, passages: list[str], gate: float | None) -> list[float]:
    scores: list[float] = []
    # Other rerankers have other scales, and a service is quickest with one request.
    if gate is not None and reranker.name == DEFAULT_RERANKER:
        for count, enough in _ENOUGH:
            scores += await reranker.score(query, passages[len(scores) : max(count, count * len(passages) // 20)])
            if max(scores) >= max(enough, gate) or len(scores) == len(passages):
                return scores
    return scores + await reranker.score(query, passages[len(scores) :])
