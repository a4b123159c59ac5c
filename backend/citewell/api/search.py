"""Finding passages, and opening one."""

from typing import Annotated
from uuid import UUID

from litestar import Controller, get, post
from litestar.params import JSONBody, PathParameter
from msgspec import Meta

from citewell.api.access import GUESTS, AnyRequest
from citewell.api.chat import CollectionNames, limit_guest
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.core.answers import Place
from citewell.core.shapes import Shape
from citewell.knowledge.catalog import Passage


class Search(Shape, frozen=True):
    query: str
    collections: CollectionNames | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 10


class SearchHit(Shape, frozen=True):
    document: str
    document_id: UUID
    chunk_id: int
    heading: list[str]
    page: int | None
    location: Place
    text: str
    score: float


class SearchResult(Shape, frozen=True):
    hits: list[SearchHit]


class SearchController(Controller):
    tags = ("Search",)
    opt = GUESTS

    @post("/search", status_code=200, operation_id="search")
    async def search(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, data: JSONBody[Search]
    ) -> SearchResult:
        """Ranked, and not gated: even a weak match is listed."""
        await limit_guest(backend, caller, request)
        hits = await backend.assistant.search(caller.scope.narrowed_to(data.collections), data.query, limit=data.limit)
        return SearchResult(
            [
                SearchHit(
                    hit.document,
                    hit.document_id,
                    hit.chunk_id,
                    list(hit.heading),
                    hit.page,
                    hit.location,
                    hit.text,
                    hit.score,
                )
                for hit in hits
            ]
        )

    @get("/passages/{id:int}", operation_id="getPassage")
    async def passage(
        self, backend: TheBackend, caller: TheCaller, id: Annotated[int, PathParameter(ge=0, le=2**53)]
    ) -> Passage:
        return await backend.catalog.passage(caller.scope, id)
