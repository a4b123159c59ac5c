"""What the portal needs before the first question."""

import secrets
from datetime import timedelta

from litestar import Response, get

from citewell.accounts.users import Account
from citewell.api.access import ANYONE, GUEST_COOKIE, AnyRequest, cookie
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.assistant.assistant import MAX_QUESTION_LENGTH
from citewell.console.logo import logo_url
from citewell.core.shapes import Shape
from citewell.db.paging import Window
from citewell.runs.inbox import is_approver

_GUEST_REMEMBERED = timedelta(days=365)


class Portal(Shape, frozen=True):
    user: Account | None
    collections: list[str]
    document_count: int
    suggested_questions: list[str]
    max_question_length: int
    has_chat_model: bool
    data_sources: list[str]
    site_name: str
    logo_url: str | None
    guest_access: bool
    approver: bool = False


@get("/portal", opt=ANYONE, tags=["Chat"], operation_id="getPortal")
async def portal(backend: TheBackend, caller: TheCaller, request: AnyRequest) -> Response[Portal]:
    """Also gives a browser the cookie by which a guest lists their conversations."""
    settings = await backend.settings.read()
    site = settings.site_name, await logo_url(backend.database, backend.config.base_path), settings.guest_access
    if caller.account is None and not settings.guest_access:
        return Response(Portal(None, [], 0, [], MAX_QUESTION_LENGTH, False, [], *site))
    collections = await backend.collections.page(caller.scope, Window(limit=1000))
    document_count = await backend.catalog.searchable_count(caller.scope)
    data_sources = await backend.data_sources.names(caller)
    suggestions = settings.suggested_questions if document_count or data_sources else []
    names = [collection.name for collection in collections.items]
    guest_key = caller.guest_key or secrets.token_urlsafe(24)
    has_chat_model = await backend.models.choices.read("chat") is not None
    return Response(
        Portal(
            caller.account,
            names,
            document_count,
            suggestions,
            MAX_QUESTION_LENGTH,
            has_chat_model,
            data_sources,
            *site,
            approver=is_approver(caller, settings),
        ),
        cookies=[cookie(request, GUEST_COOKIE, guest_key, seconds=int(_GUEST_REMEMBERED.total_seconds()))],
    )
