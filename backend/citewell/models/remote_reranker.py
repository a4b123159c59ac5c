"""Relevance from a service in Cohere's shape (also Jina's, vLLM's and llama.cpp's) or Text Embeddings Inference's."""

import math
from collections.abc import Sequence

import msgspec

from citewell.models.service import Patience, Service

_QUESTION = Patience(tries=2, seconds=6)
_TEI_BATCH = 32


class _Item(msgspec.Struct):
    index: int
    relevance_score: float | None = None
    score: float | None = None


class _Reply(msgspec.Struct):
    results: list[_Item]


class RemoteReranker:
    def __init__(self, service: Service, name: str, *, is_tei: bool) -> None:
        self._service = service
        self._is_tei = is_tei
        self.name = name

    def understands(self, text: str) -> bool:
        """A service does not say, and most of their models are multilingual."""
        return True

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        size = _TEI_BATCH if self._is_tei else max(len(passages), 1)
        scores = []
        for start in range(0, len(passages), size):
            scores += await self._request(query, list(passages[start : start + size]))
        if all(0 <= score <= 1 for score in scores):
            return scores
        # The sigmoid, in a form that no logit overflows.
        return [(1 + math.tanh(logit / 2)) / 2 for logit in scores]

    async def _request(self, query: str, texts: list[str]) -> list[float]:
        fields = {"texts": texts, "truncate": True} if self._is_tei else {"model": self.name, "documents": texts}
        content = await self._service.post("/rerank", {"query": query, **fields}, _QUESTION)
        try:
            reply = msgspec.json.decode(content, type=_Reply | list[_Item])
        except msgspec.DecodeError:
            raise self._service.failure("did not answer with scores. Check the address and the provider.") from None
        scores = {
            item.index: score
            for item in (reply if isinstance(reply, list) else reply.results)
            if (score := item.score if item.relevance_score is None else item.relevance_score) is not None
        }
        if scores.keys() != set(range(len(texts))):
            raise self._service.failure(f"did not score each of the {len(texts)} passages.")
        return [scores[index] for index in range(len(texts))]
