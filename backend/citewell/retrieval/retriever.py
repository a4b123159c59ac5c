"""question -> rewrite -> BM25 + vectors -> fusion -> rerank -> evidence."""

import asyncio
from collections.abc import Sequence

from citewell.core.events import Emit, StageResult, stage
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.db.connection import Database
from citewell.knowledge.access import AccessScope
from citewell.models.manifest import DEFAULT_RERANKER
from citewell.models.registry import Models
from citewell.retrieval.candidates import Candidates, gather_candidates
from citewell.retrieval.enclosed import interleaved, of_every_file, search_upload
from citewell.retrieval.evidence import Evidence, Hit, Query, Rewritten, Turn
from citewell.retrieval.fusion import Ranking
from citewell.retrieval.gate import relevance_needed
from citewell.retrieval.keywords import KeywordMatches, search_keywords
from citewell.retrieval.literals import Literals
from citewell.retrieval.rerank import rerank
from citewell.retrieval.rewrite import rewrite
from citewell.retrieval.spelling import mended
from citewell.retrieval.trace import Trace
from citewell.retrieval.vectors import VectorMatches, search_vectors

CHANNEL_DEPTH = 100
"""How many chunks each channel ranks, which is also the most that one search returns."""


class Retriever:
    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models

    async def find(
        self,
        question: str,
        *,
        earlier: Sequence[Turn],
        scope: AccessScope,
        settings: Settings,
        emit: Emit,
        limit: int | None = None,
        rewritten: Rewritten | None = None,
        trace: Trace | None = None,
        for_one_quote: bool = False,
    ) -> Evidence:
        """A single quote needs only the best passage, so reranking may stop at a clear winner."""
        database, models, k = self._database, self._models, settings.rrf_k
        limit = min(limit or settings.passages, CHANNEL_DEPTH)

        with stage(emit, "rewrite") as report:
            given, report.detail = (rewritten.text, rewritten.detail) if rewritten else (None, None)
            query = await asyncio.to_thread(rewrite, question, earlier, settings.synonyms, given)
            report.query = query.text

        with stage(emit, "search") as report:
            depth = max(limit, settings.candidates)
            keywords, vectors, candidates = await self._search(query, scope, k=k, limit=depth)
            uploaded = await search_upload(database, query, scope, limit=settings.candidates)
            if (meant := await mended(database, models, query, [*candidates.hits, *uploaded], scope)) != query:
                query, report.query = meant, meant.text
                keywords, vectors, candidates = await self._search(query, scope, k=k, limit=depth)
                uploaded = await search_upload(database, query, scope, limit=settings.candidates)
            report.count = len(candidates.hits) + len(uploaded)
            if vectors.failed:
                report.detail = say("keywords_alone")
        if trace:
            trace.keywords, trace.vectors = keywords.scores, vectors.ranking.chunk_ids
            trace.fused = candidates.ranked(k=k)

        with stage(emit, "rerank") as report:
            gate = relevance_needed(Evidence(query, [], DEFAULT_RERANKER), settings) if for_one_quote else None
            candidates, reranker = await rerank(models, query, candidates, report, limit=settings.candidates, gate=gate)
            hits = candidates.ranked(k=k)[:limit]
            if uploaded:
                hits = interleaved(of_every_file(await self.judge(query, uploaded, settings=settings), limit), hits)
            report.count = len(hits)
        if trace:
            trace.final = candidates.ranked(k=k)

        return Evidence(query, hits, reranker)

    async def judge(self, query: Query, hits: Sequence[Hit], *, settings: Settings) -> list[Hit]:
        """Reranks passages that are not from the index."""
        candidates = Candidates(list(hits), [Ranking([hit.chunk_id for hit in hits])], Literals.of(query.text))
        candidates, _ = await rerank(self._models, query, candidates, StageResult(), limit=len(hits))
        return candidates.ranked(k=settings.rrf_k)

    async def _search(
        self, query: Query, scope: AccessScope, *, k: int, limit: int
    ) -> tuple[KeywordMatches, VectorMatches, Candidates]:
        keywords, vectors = await asyncio.gather(
            search_keywords(self._database, query, scope, limit=CHANNEL_DEPTH),
            search_vectors(self._database, self._models, query, scope, limit=CHANNEL_DEPTH),
        )
        candidates = await gather_candidates(self._database, query, scope, keywords, vectors, k=k, limit=limit)
        return keywords, vectors, candidates
