"""Asking, and following or stopping the run that answers."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any
from uuid import UUID

from litestar import Controller, Response, get, post
from litestar.params import FromPath, JSONBody, PathParameter
from litestar.response import Stream
from msgspec import Meta, field

from citewell.api.access import GUESTS, AnyRequest
from citewell.api.backend import Backend
from citewell.api.channels import channel_of
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.api.event_stream import LastEventId, documented_events, event_stream
from citewell.api.limits import MAX_QUESTION_BYTES, limit_questions
from citewell.api.overload import admit, refuse_if_busy
from citewell.assistant.data.desk import LookIn, Where
from citewell.core.answers import Answer
from citewell.core.errors import InvalidInputError
from citewell.core.results import ResultTable
from citewell.core.shapes import Shape
from citewell.models.chat import ToolSpec
from citewell.runs.attachments import MAX_IMAGES
from citewell.runs.callers import Caller
from citewell.runs.export import as_csv, as_xlsx
from citewell.runs.live import LiveRun, Numbered

_NEVER_A_PAGE = {"Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'"}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_GUARDS = refuse_if_busy, limit_questions

CollectionNames = Annotated[list[Annotated[str, Meta(max_length=200)]], Meta(max_length=1000)]


class ClientTool(Shape, frozen=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})
    """A JSON schema."""


class Question(Shape, frozen=True):
    question: str = ""
    conversation_id: UUID | None = None
    collections: CollectionNames | None = None
    images: list[str] = field(default_factory=list)
    """Data URLs."""
    regenerate: UUID | None = None
    """The latest run of a conversation, whose question and images are asked again."""
    data_source: Annotated[str, Meta(max_length=200)] | None = None
    """The name or id of the one data source to ask."""
    look_in: LookIn | None = None
    """Unless given, the question decides."""
    can_wait: bool = False
    """The client shows and answers pending inputs. Only then are tools above low risk offered."""
    client_tools: list[ClientTool] = field(default_factory=list)
    page_context: str = ""
    """What the asker is looking at."""


class ChatController(Controller):
    path = "/chat"
    tags = ("Chat",)
    opt = GUESTS

    @post(status_code=200, request_max_body_size=MAX_QUESTION_BYTES, guards=_GUARDS, operation_id="ask")
    async def ask(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, data: JSONBody[Question]
    ) -> Answer:
        run = await _start(backend, caller, request, data)
        return (await run.result()).as_answer()

    @post(
        "/stream",
        status_code=200,
        request_max_body_size=MAX_QUESTION_BYTES,
        guards=_GUARDS,
        responses=documented_events(),
        operation_id="askStreaming",
    )
    async def stream(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, data: JSONBody[Question]
    ) -> Stream:
        """The run goes on if the connection breaks: follow it again by the `runId` of its first event."""
        run = await _start(backend, caller, request, data)
        return event_stream(run.batches())

    @get("/runs/{id:uuid}/events", responses=documented_events(), operation_id="followRun")
    async def follow(
        self,
        backend: TheBackend,
        caller: TheCaller,
        id: FromPath[UUID],
        after: LastEventId = 0,
    ) -> Stream:
        conversation_id = await backend.conversations.conversation_of(caller, id)
        if ending := await backend.records.in_place_of_events(caller, id):
            return event_stream(_only(ending))
        return event_stream(backend.runs.follow(id, conversation_id, after, caller.language))

    @get("/runs/{id:uuid}/images/{number:int}", media_type="image/*", operation_id="getRunImage")
    async def image(
        self,
        backend: TheBackend,
        caller: TheCaller,
        id: FromPath[UUID],
        number: Annotated[int, PathParameter(ge=1, le=MAX_IMAGES)],
    ) -> Response[bytes]:
        image = await backend.conversations.image(caller, id, number)
        return Response(image.data, media_type=image.media_type, headers=_NEVER_A_PAGE)

    @get("/runs/{id:uuid}/table.csv", media_type="text/csv", operation_id="exportTableAsCsv")
    async def table_as_csv(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> Response[bytes]:
        data = await asyncio.to_thread(as_csv, await _table(backend, caller, id))
        return _download(data, "table.csv", "text/csv")

    @get("/runs/{id:uuid}/table.xlsx", media_type=_XLSX, operation_id="exportTableAsXlsx")
    async def table_as_xlsx(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> Response[bytes]:
        data = await asyncio.to_thread(as_xlsx, await _table(backend, caller, id))
        return _download(data, "table.xlsx", _XLSX)

    @post("/runs/{id:uuid}/stop", status_code=204, operation_id="stopRun")
    async def stop(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> None:
        await backend.conversations.conversation_of(caller, id)
        await backend.runs.stop(id)


async def _only(event: Numbered) -> AsyncIterator[list[Numbered]]:
    yield [event]


async def _table(backend: Backend, caller: Caller, run_id: UUID) -> ResultTable:
    await backend.conversations.conversation_of(caller, run_id)
    return await backend.records.table(caller, run_id)


def _download(data: bytes, name: str, media_type: str) -> Response[bytes]:
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store", **_NEVER_A_PAGE}
    return Response(data, media_type=media_type, headers=headers)


async def _start(backend: Backend, caller: Caller, request: AnyRequest, data: Question) -> LiveRun:
    if data.client_tools and not data.can_wait:
        raise InvalidInputError("A client with tools must wait for their calls. Send canWait: true with clientTools.")
    tools = [ToolSpec(tool.name, tool.description, tool.parameters) for tool in data.client_tools]
    channel = channel_of(request, can_wait=data.can_wait, client_tools=tools, page_context=data.page_context)
    where = Where(data.collections, data.data_source, data.look_in)
    await admit(backend, caller)
    if data.regenerate:
        return await backend.assistant.ask_again(caller, data.regenerate, where, channel=channel)
    return await backend.assistant.ask(
        caller, data.question, where, conversation_id=data.conversation_id, images=data.images, channel=channel
    )
