"""Embeddings from an exported sentence-transformers model."""

from collections.abc import Sequence

import numpy as np

from citewell.models.graph import Graph
from citewell.models.protocols import TokenBudget, Vectors
from citewell.models.scheduler import Scheduler


class LocalEmbedder:
    def __init__(self, graph: Graph, scheduler: Scheduler) -> None:
        self._graph = graph
        self._scheduler = scheduler
        self.name = graph.manifest.name
        self.dimensions = graph.manifest.outputs
        overhead = len(graph.tokenizer.encode(graph.manifest.passage_prefix).ids)
        self.budget = TokenBudget(graph.tokenizer_file, graph.manifest.max_tokens - overhead)

    def understands(self, text: str) -> bool:
        return self._graph.understands(text)

    async def embed_query(self, text: str) -> Vectors:
        (vector,) = await self._scheduler.map(self._embed, [self._graph.manifest.query_prefix + text])
        return vector

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        prefixed = [self._graph.manifest.passage_prefix + text for text in texts]
        vectors = await self._scheduler.map(self._embed, prefixed, background=True)
        return np.array(vectors, dtype=np.float32).reshape(len(texts), self.dimensions)

    def _embed(self, text: str) -> Vectors:
        return self._graph.run(self._graph.tokenizer.encode(text.strip()))
