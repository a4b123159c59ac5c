"""Where the rest of Citewell gets a model, whether it runs in this process or behind a service."""

from collections.abc import Iterable

import httpx

from citewell.models.choices import DEFAULT_EMBEDDING, Choice, ModelChoices
from citewell.models.local import LocalModels
from citewell.models.manifest import DEFAULT_RERANKER
from citewell.models.protocols import Embedder, Reader, Reranker
from citewell.models.remote_embedder import RemoteEmbedder, measure_dimensions
from citewell.models.service import Service


class Models:
    def __init__(self, local: LocalModels, choices: ModelChoices) -> None:
        self.choices = choices
        self._local = local
        self._client: httpx.AsyncClient | None = None

    async def embedder(self, choice: Choice = DEFAULT_EMBEDDING, dimensions: int | None = None) -> Embedder:
        """The choice is an index generation's. Without `dimensions`, a service is asked for them."""
        if choice.provider == "local":
            return await self._local.embedder(choice.model)
        service = self._service(choice)
        dimensions = dimensions or await measure_dimensions(service, choice.model)
        return RemoteEmbedder(service, choice.model, dimensions, await self._local.default_budget())

    async def reranker(self, name: str = DEFAULT_RERANKER) -> Reranker:
        return await self._local.reranker(name)

    async def reader(self) -> Reader:
        return await self._local.reader()

    def keep_embedders(self, choices: Iterable[Choice]) -> None:
        """Frees the memory of all others."""
        self._local.keep_embedders({choice.model for choice in choices if choice.provider == "local"})

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    def _service(self, choice: Choice) -> Service:
        assert choice.base_url
        # Each call sets its own deadline. Redirects are not followed, so a key goes to one address only.
        self._client = self._client or httpx.AsyncClient(timeout=httpx.Timeout(None, connect=5))
        return Service(self._client, choice.base_url, self.choices.key_of(choice))
