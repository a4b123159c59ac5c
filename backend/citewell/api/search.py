"""Finding passages, and opening one."""

from typing import Annotated

from litestar import Controller, get, post
from litestar.params import JSONBody, PathParameter
from msgspec import Meta

from citewell.api.access import ADMINS, GUESTS, AnyRequest
from citewell.api.audit_notes import audit_note
from citewell.api.backend import Backend
from citewell.api.chat import CollectionNames
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.api.limits import limit_questions
from citewell.api.overload import admit, refuse_if_busy
from citewell.core.hits import SearchHit
from citewell.core.shapes import Shape
from citewell.evaluation.playground import SearchExplanation
from citewell.knowledge.access import AccessScope
from citewell.knowledge.catalog import Passage
from citewell.runs.callers import scope_of


class Search(Shape, frozen=True):
    query: str
    collections: CollectionNames | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 10


class SearchAs(Search, frozen=True, kw_only=True):
    user: Annotated[str, Meta(max_length=2000)] | None
    """A username, or null for a guest."""
    explain: bool = False
    """Also judge the evidence as for a question, and tell what each stage did."""
    after: str | None = None
    """With `explain`: the question that was asked before, of which this one may be a follow-up."""


class SearchResult(Shape, frozen=True):
    hits: list[SearchHit]


class ExplainedSearch(SearchResult, frozen=True, omit_defaults=True):
    explanation: SearchExplanation | None = None


class SearchController(Controller):
    tags = ("Search",)
    opt = GUESTS

    @post("/search", status_code=200, guards=[refuse_if_busy, limit_questions], operation_id="search")
    async def search(self, backend: TheBackend, caller: TheCaller, data: JSONBody[Search]) -> SearchResult:
        """Ranked, and not gated: even a weak match is listed."""
        await admit(backend, caller)
        return await search_result(backend, caller.scope, data)

    @post("/admin/search", status_code=200, opt=ADMINS, operation_id="searchAs")
    async def search_as(self, backend: TheBackend, request: AnyRequest, data: JSONBody[SearchAs]) -> ExplainedSearch:
        """What someone else would find, and why."""
        account = None if data.user is None else await backend.users.named(data.user)
        audit_note(request).target = account.username if account else "(guest)"
        scope = scope_of(account)
        await admit(backend, request.state.caller)
        if not data.explain:
            return ExplainedSearch((await search_result(backend, scope, data)).hits)
        told = await backend.playground.explain(data.query, scope.narrowed_to(data.collections), after=data.after)
        return ExplainedSearch([passage.hit for passage in told.passages[: data.limit]], told)

    @get("/passages/{id:int}", operation_id="getPassage")
    async def passage(
        self, backend: TheBackend, caller: TheCaller, id: Annotated[int, PathParameter(ge=0, le=2**53)]
    ) -> Passage:
        return await backend.catalog.passage(caller.scope, id)


async def search_result(backend: Backend, scope: AccessScope, data: Search) -> SearchResult:
    hits = await backend.assistant.search(scope.narrowed_to(data.collections), data.query, limit=data.limit)
    return SearchResult([hit.shown() for hit in hits])
