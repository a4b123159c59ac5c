"""Where the rest of Citewell gets a model, whether it runs in this process or behind a service."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial

import httpx

from citewell.core.errors import SetupError
from citewell.db.model_tables import ChatRole
from citewell.models.breaker import Breaker
from citewell.models.chat import ChatModel
from citewell.models.choices import DEFAULT_EMBEDDING, DEFAULT_RERANKING, Choice, ModelChoices
from citewell.models.failover import Failover, Member
from citewell.models.local import LocalModels
from citewell.models.protocols import Embedder, Entailer, Reader, Reranker, TokenBudget
from citewell.models.providers.adapter import Endpoint
from citewell.models.providers.pool import Adapters
from citewell.models.proxy import mounts_for
from citewell.models.remote_embedder import RemoteEmbedder, measure_dimensions
from citewell.models.remote_reranker import RemoteReranker
from citewell.models.service import Service

NO_MODEL = "none"

logger = logging.getLogger(__name__)


class Models:
    def __init__(self, local: LocalModels, choices: ModelChoices) -> None:
        self.choices = choices
        self.own_ollama: Callable[[], Awaitable[str]] | None = None
        """Gives the address of the Ollama that Citewell runs."""
        self._local = local
        self._adapters = Adapters()
        self._breakers: dict[Choice, Breaker] = {}
        self._clients: dict[tuple[str, str | None], httpx.AsyncClient] = {}

    async def chat(self, name: str | None = None) -> ChatModel | None:
        """`name` is another model of the chat provider's, the fallback (by its name or as “fallback”), or “none”."""
        chosen = await self.choices.read_all()
        if name == NO_MODEL or "chat" not in chosen:
            return None
        if name and name != chosen["chat"].model:
            if (fallback := chosen.get("fallback")) and name in {"fallback", fallback.model}:
                return self.chat_from({"fallback": fallback})
            if name != "fallback":
                chosen["chat"] = replace(chosen["chat"], model=name)
        roles: tuple[ChatRole, ...] = ("chat", "fallback")
        return self.chat_from({role: chosen[role] for role in roles if role in chosen})

    async def vision(self) -> ChatModel | None:
        choice = await self.choices.read("vision")
        return self.chat_from({"vision": choice}) if choice else None

    def chat_from(self, choices: dict[ChatRole, Choice], *, trial: bool = False) -> ChatModel:
        """Each choice is the fallback of the one before it. A trial also asks a model that has gone silent."""
        members = [
            Member(
                choice.model,
                choice.context_tokens,
                choice.calls_tools,
                partial(self._endpoint, choice),
                partial(self.choices.turn_tools_off, role, choice),
                None if trial else self._breakers.setdefault(choice, Breaker(choice.model)),
            )
            for role, choice in choices.items()
        ]
        return Failover(members, self._adapters.at)

    async def embedder(self, choice: Choice = DEFAULT_EMBEDDING, dimensions: int | None = None) -> Embedder:
        """The choice is an index generation's. Without `dimensions`, a service is asked for them."""
        if choice.provider == "local":
            return await self._local.embedder(choice.model)
        service = await self._service(choice)
        dimensions = dimensions or await measure_dimensions(service, choice.model)
        return RemoteEmbedder(service, choice.model, dimensions, await self._local.default_budget())

    async def default_budget(self) -> TokenBudget:
        return await self._local.default_budget()

    async def reranker(self, choice: Choice | None = None) -> Reranker:
        """The admin's, unless a choice is given."""
        choice = choice or await self.choices.read("rerank") or DEFAULT_RERANKING
        if choice.provider == "local":
            return await self._local.reranker(choice.model)
        return RemoteReranker(await self._service(choice), choice.model, is_tei=choice.provider == "tei")

    async def reader(self) -> Reader:
        return await self._local.reader()

    async def load_chosen(self) -> None:
        """Spares the first question the wait, and calls no service."""
        for role, choice in (await self.choices.read_all()).items():
            try:
                if role == "rerank":
                    await self.reranker(choice)
                elif role != "embedding":
                    await self._adapters.load(choice.provider)
                    if choice.base_url:
                        await self._adapters.at(await self._endpoint(choice))
            except Exception as error:  # The server must run all the same: that is where another model is chosen.
                logger.warning("The %s model cannot be loaded: %s", role, error)

    async def entailer(self) -> Entailer:
        return await self._local.entailer()

    def keep_embedders(self, choices: Iterable[Choice]) -> None:
        """Frees the memory of all others."""
        self._local.keep_embedders({choice.model for choice in choices if choice.provider == "local"})

    async def close(self) -> None:
        while self._breakers:
            await self._breakers.popitem()[1].close()
        await self._adapters.close()
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def _endpoint(self, choice: Choice) -> Endpoint:
        base_url = choice.base_url
        if choice.is_own_ollama:
            if not self.own_ollama:
                raise SetupError("No local model is installed here. Run citewell model install")
            base_url = await self.own_ollama()
        proxy = await self.choices.proxy.for_address(base_url)
        return Endpoint(choice.provider, choice.model, base_url, self.choices.key_of(choice), proxy)

    async def _service(self, choice: Choice) -> Service:
        assert choice.base_url
        proxy = await self.choices.proxy.for_address(choice.base_url)
        route = choice.base_url, proxy
        if route not in self._clients:
            # Each call sets its own deadline. Redirects are not followed, so a key goes to one address only.
            self._clients[route] = httpx.AsyncClient(
                proxy=proxy, mounts=mounts_for(choice.base_url), timeout=httpx.Timeout(None, connect=5)
            )
        return Service(self._clients[route], choice.base_url, self.choices.key_of(choice))
