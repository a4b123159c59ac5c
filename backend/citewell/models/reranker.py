"""Relevance from an exported cross-encoder."""

import math
from collections.abc import Sequence
from functools import partial

from citewell.models.graph import Graph
from citewell.models.scheduler import Scheduler
from citewell.models.score_cache import cached


class LocalReranker:
    def __init__(self, graph: Graph, scheduler: Scheduler) -> None:
        self._graph = graph
        self._scheduler = scheduler
        self.name = graph.manifest.name

    def understands(self, text: str) -> bool:
        return self._graph.understands(text)

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        compute = partial(self._score_all, query, passages)
        return await cached(self._graph.identity, (query, *passages), list[float], compute)

    async def _score_all(self, query: str, passages: Sequence[str]) -> list[float]:
        # The longest first, so that the threads end together.
        distinct = sorted(set(passages), key=len, reverse=True)
        scores = dict(zip(distinct, await self._scheduler.map(partial(self._score, query), distinct), strict=True))
        return [scores[passage] for passage in passages]

    def _score(self, query: str, passage: str) -> float:
        logit = float(self._graph.run(self._graph.tokenizer.encode(query, passage))[-1])
        return 1 / (1 + math.exp(-logit))
