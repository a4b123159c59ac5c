"""A cross-encoder's second opinion. Search goes on without it."""

import logging
from dataclasses import replace

from citewell.core.events import StageResult
from citewell.core.sayings import say
from citewell.knowledge.terms import passage_text
from citewell.models.registry import Models
from citewell.retrieval.candidates import Candidates
from citewell.retrieval.evidence import Query
from citewell.retrieval.fusion import Ranking

logger = logging.getLogger(__name__)

_WEIGHT = 2.0
"""As much as both channels together, but not the last word: on some collections its order is worse than theirs."""


async def rerank(
    models: Models, query: Query, candidates: Candidates, report: StageResult, *, limit: int
) -> tuple[Candidates, str | None]:
    """The candidates, the first `limit` of them judged, and the judge's name. `report` says why if there is none."""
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
        scores = await reranker.score(query.expanded, list(passages.values()))
        relevance = dict(zip(passages, scores, strict=True))
    except Exception:
        logger.exception("Reranking failed")
        report.status, report.detail = "failed", say("reranker_failed")
        return candidates, None

    # A passage in a language that it does not know keeps its place.
    judged = iter(sorted(relevance, key=lambda chunk_id: -relevance[chunk_id]))
    order = [next(judged) if hit.chunk_id in relevance else hit.chunk_id for hit in candidates.hits[:limit]]
    vote = Ranking(order, _WEIGHT)
    hits = [replace(hit, relevance=relevance.get(hit.chunk_id)) for hit in candidates.hits]
    return replace(candidates, hits=hits, rankings=[*candidates.rankings, vote]), reranker.name
