"""Choosing the models."""

from typing import Annotated

from litestar import Controller, delete, get, post, put
from litestar.params import FromPath, JSONBody
from msgspec import Meta

from citewell.api.access import ADMINS
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.core.settings import Settings
from citewell.core.shapes import Shape
from citewell.db.model_tables import ChatRole, Role
from citewell.knowledge.embedding import EmbeddingTrial, IndexState
from citewell.models.choices import (
    DEFAULT_EMBEDDING,
    DEFAULT_RERANKING,
    SEARCH_PRESETS,
    ChatForm,
    Choice,
    ModelForm,
    SearchPreset,
    first_gate_threshold,
    own_first,
)
from citewell.models.providers.catalog import Preset, presets
from citewell.models.trials import Trial, try_chat, try_reranker


class ProxyForm(Shape, frozen=True, forbid_unknown_fields=True):
    url: Annotated[str, Meta(max_length=2000)]


class SearchPresetForm(Shape, frozen=True, forbid_unknown_fields=True):
    name: SearchPreset


class SearchModels(Shape, frozen=True):
    embedding: ModelForm
    rerank: ModelForm


class Presets(Shape, frozen=True):
    chat: list[Preset]
    embedding: list[Preset]
    rerank: list[Preset]
    search: dict[SearchPreset, SearchModels]


class ChosenModels(Shape, frozen=True):
    chat: ChatForm | None
    fallback: ChatForm | None
    vision: ChatForm | None
    embedding: ModelForm
    rerank: ModelForm
    proxy: str | None
    index: IndexState
    presets: Presets
    search_preset: SearchPreset | None
    """None if the embedding model and the reranker were chosen one by one."""


class AiController(Controller):
    path = "/admin/ai"
    tags = ("Models",)
    opt = ADMINS

    @get(operation_id="getModels")
    async def read(self, backend: TheBackend) -> ChosenModels:
        return await _chosen(backend)

    @put("/embedding", operation_id="chooseEmbedding")
    async def choose_embedding(self, backend: TheBackend, data: JSONBody[ModelForm]) -> ChosenModels:
        """Tries the model, then rebuilds the index with it in the background."""
        await backend.embedding.choose(data)
        return await _chosen(backend)

    @delete("/embedding", operation_id="resetEmbedding")
    async def reset_embedding(self, backend: TheBackend) -> None:
        await backend.embedding.choose(None)

    @post("/embedding/test", status_code=200, operation_id="testEmbedding")
    async def test_embedding(self, backend: TheBackend, data: JSONBody[ModelForm]) -> EmbeddingTrial:
        """Tries the model, and saves nothing."""
        return await backend.embedding.test(data)

    @delete("/embedding/rebuild", operation_id="cancelRebuild")
    async def cancel_rebuild(self, backend: TheBackend) -> None:
        """Keeps the model that searches use now."""
        await backend.embedding.cancel_rebuild()

    @put("/rerank", operation_id="chooseReranker")
    async def choose_reranker(self, backend: TheBackend, data: JSONBody[ModelForm]) -> ChosenModels:
        """A local model is loaded first. A service is not called."""
        choice = await _choice(backend, "rerank", data)
        if choice.provider == "local":
            await try_reranker(backend.models, choice)
        await _save(backend, "rerank", choice)
        await list_reranker(backend, await backend.settings.read())
        return await _chosen(backend)

    @delete("/rerank", operation_id="resetReranker")
    async def reset_reranker(self, backend: TheBackend) -> None:
        await _save(backend, "rerank", None)

    @post("/rerank/test", status_code=200, operation_id="testReranker")
    async def test_reranker(self, backend: TheBackend, data: JSONBody[ModelForm]) -> Trial:
        return await try_reranker(backend.models, await _choice(backend, "rerank", data))

    @put("/search-preset", operation_id="chooseSearchPreset")
    async def choose_search_preset(self, backend: TheBackend, data: JSONBody[SearchPresetForm]) -> ChosenModels:
        """Chooses the embedding model and the reranker together. Nothing changes unless both work."""
        embedding, reranking = SEARCH_PRESETS[data.name]
        await try_reranker(backend.models, reranking)
        await backend.embedding.choose(backend.models.choices.as_form(embedding))
        await _save(backend, "rerank", None if reranking == DEFAULT_RERANKING else reranking)
        await list_reranker(backend, await backend.settings.read())
        return await _chosen(backend)

    @put("/proxy", operation_id="setModelProxy")
    async def set_proxy(self, backend: TheBackend, data: JSONBody[ProxyForm]) -> ChosenModels:
        await backend.models.choices.proxy.save(data.url)
        return await _chosen(backend)

    @delete("/proxy", operation_id="removeModelProxy")
    async def remove_proxy(self, backend: TheBackend) -> None:
        await backend.models.choices.proxy.remove()

    @put("/{role:str}", operation_id="chooseChatModel")
    async def choose_chat(
        self, backend: TheBackend, role: FromPath[ChatRole], data: JSONBody[ChatForm]
    ) -> ChosenModels:
        """The service is not called, so a model can be chosen while it is down."""
        await _save(backend, role, await _choice(backend, role, data))
        await backend.models.load_chosen()
        return await _chosen(backend)

    @delete("/{role:str}", operation_id="removeChatModel")
    async def remove_chat(self, backend: TheBackend, role: FromPath[ChatRole]) -> None:
        await _save(backend, role, None)

    @post("/{role:str}/test", status_code=200, operation_id="testChatModel")
    async def test_chat(self, backend: TheBackend, role: FromPath[ChatRole], data: JSONBody[ChatForm]) -> Trial:
        return await try_chat(backend.models, role, await _choice(backend, role, data))


async def list_reranker(backend: Backend, settings: Settings) -> Settings:
    """Gives the chosen reranker a gate threshold if it has none, so that an admin can see and change it."""
    choice = await backend.models.choices.read("rerank")
    if choice is None or choice.model in settings.gate_thresholds:
        return settings
    threshold = first_gate_threshold(choice)
    return await backend.settings.change({"gateThresholds": {**settings.gate_thresholds, choice.model: threshold}})


async def _choice(backend: Backend, role: Role, form: ModelForm) -> Choice:
    chosen = await backend.models.choices.read_all()
    return backend.models.choices.from_form(role, form, own_first(chosen, role))


async def _save(backend: Backend, role: Role, choice: Choice | None) -> None:
    async with backend.database.begin() as session:
        await backend.models.choices.save(session, role, choice)


async def _chosen(backend: Backend) -> ChosenModels:
    choices = backend.models.choices
    chosen = await choices.read_all()
    forms = {role: choices.as_chat_form(choice) for role, choice in chosen.items()}
    searching = chosen.get("embedding", DEFAULT_EMBEDDING), chosen.get("rerank", DEFAULT_RERANKING)
    pairs = {name: SearchModels(*map(backend.models.choices.as_form, pair)) for name, pair in SEARCH_PRESETS.items()}
    return ChosenModels(
        chat=forms.get("chat"),
        fallback=forms.get("fallback"),
        vision=forms.get("vision"),
        embedding=choices.as_form(searching[0]),
        rerank=choices.as_form(searching[1]),
        proxy=await choices.proxy.masked(),
        index=await backend.embedding.index_state(),
        presets=Presets(presets("chat"), presets("embedding"), presets("rerank"), pairs),
        search_preset=next((name for name, pair in SEARCH_PRESETS.items() if pair == searching), None),
    )
