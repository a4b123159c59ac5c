"""Embeddings from an exported sentence-transformers model."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from citewell.models.embedding_text import halves, mean_direction
from citewell.models.graph import Graph
from citewell.models.protocols import TokenBudget, Vectors
from citewell.models.scheduler import Scheduler


class LocalEmbedder:
    def __init__(self, graph: Graph, scheduler: Scheduler) -> None:
        self._graph = graph
        self._scheduler = scheduler
        self.name = graph.manifest.name
        self.dimensions = graph.manifest.outputs
        graph.tokenizer.no_truncation()
        overhead = len(graph.tokenizer.encode(graph.manifest.passage_prefix).ids)
        self.budget = TokenBudget(graph.tokenizer_file, graph.manifest.max_tokens - overhead)

    def understands(self, text: str) -> bool:
        return self._graph.understands(text)

    async def embed_query(self, text: str) -> Vectors:
        (vector,) = await self._scheduler.map(partial(self._embed, self._graph.manifest.query_prefix), [text])
        return vector

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        embed = partial(self._embed, self._graph.manifest.passage_prefix)
        vectors = await self._scheduler.map(embed, texts, background=True)
        return np.array(vectors, dtype=np.float32).reshape(len(texts), self.dimensions)

    def _embed(self, prefix: str, text: str) -> Vectors:
        encoding = self._graph.tokenizer.encode((prefix + text).strip())
        if len(encoding) <= self._graph.manifest.max_tokens or len(text) < 2:
            return self._graph.run(encoding)
        # A long question, or a chunk that was cut for an earlier model with a wider window.
        return mean_direction(np.array([self._embed(prefix, half) for half in halves(text)]))
