"""Embeddings from an OpenAI-compatible service."""

from collections.abc import Sequence

import msgspec
import numpy as np

from citewell.models.embedding_text import halves, mean_direction, trained_prefixes
from citewell.models.protocols import TokenBudget, Vectors
from citewell.models.service import InputRefusedError, Patience, Service

_BATCH = 32
_FITS_ANY_MODEL = 200
"""Characters. A text this short is not refused for its length."""
_QUESTION = Patience(tries=2, seconds=4)
_BACKGROUND = Patience(tries=4, seconds=120)
# A server such as Ollama loads its model at the first request.
_TRIAL = Patience(tries=3, seconds=30)


class _Item(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Reply(msgspec.Struct):
    data: list[_Item]


async def measure_dimensions(service: Service, model: str) -> int:
    return len((await _request(service, model, ["A test of the connection."], _TRIAL))[0])


class RemoteEmbedder:
    def __init__(self, service: Service, name: str, dimensions: int, budget: TokenBudget) -> None:
        self._service = service
        self._query_prefix, self._passage_prefix = trained_prefixes(name)
        self.name = name
        self.dimensions = dimensions
        self.budget = budget

    def understands(self, text: str) -> bool:
        """A service does not say, and most of their models are multilingual."""
        return True

    async def embed_query(self, text: str) -> Vectors:
        (vector,) = await self._embed(self._query_prefix, [text], _QUESTION)
        return np.asarray(vector)

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for start in range(0, len(texts), _BATCH):
            batch = slice(start, start + _BATCH)
            vectors[batch] = await self._embed(self._passage_prefix, texts[batch], _BACKGROUND)
        return vectors

    async def _embed(self, prefix: str, texts: Sequence[str], patience: Patience) -> Vectors:
        try:
            vectors = await _request(self._service, self.name, [prefix + text for text in texts], patience)
        except InputRefusedError:
            # Services limit the texts in a request and the tokens in a text, and do not publish either limit.
            if middle := len(texts) // 2:
                return np.vstack(
                    [await self._embed(prefix, part, patience) for part in (texts[:middle], texts[middle:])]
                )
            if len(texts[0]) <= _FITS_ANY_MODEL:
                raise
            return mean_direction(await self._embed(prefix, halves(texts[0]), patience))[None]
        if vectors.shape[1] != self.dimensions:
            raise self._service.failure(
                f"now gives {vectors.shape[1]:,} dimensions, and the index has {self.dimensions:,}. "
                "Save the embedding model again to rebuild the index."
            )
        return vectors


async def _request(service: Service, model: str, texts: list[str], patience: Patience) -> Vectors:
    content = await service.post("/embeddings", {"model": model, "input": texts, "encoding_format": "float"}, patience)
    try:
        items = sorted(msgspec.json.decode(content, type=_Reply).data, key=lambda item: item.index)
        vectors = np.array([item.embedding for item in items])
    except (msgspec.DecodeError, ValueError):
        raise service.failure("did not answer with embeddings. Check the address, which usually ends in /v1.") from None
    if len(vectors) != len(texts):
        raise service.failure(f"gave {len(vectors)} vectors for {len(texts)} texts.")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise service.failure(f"gave an empty vector. Check that {model} is an embedding model.")
    return np.asarray(vectors / lengths, dtype=np.float32)
