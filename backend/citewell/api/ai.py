"""Choosing the models."""

from litestar import Controller, delete, get, post, put
from litestar.params import JSONBody

from citewell.api.access import ADMINS
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.core.shapes import Shape
from citewell.knowledge.embedding import EmbeddingTrial, IndexState
from citewell.models.choices import DEFAULT_EMBEDDING, ModelForm


class ChosenModels(Shape, frozen=True):
    embedding: ModelForm
    index: IndexState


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


async def _chosen(backend: Backend) -> ChosenModels:
    choices = backend.models.choices
    embedding = await choices.read("embedding") or DEFAULT_EMBEDDING
    return ChosenModels(choices.as_form(embedding), await backend.embedding.index_state())
