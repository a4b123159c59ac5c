"""`citewell.Client`, for a running server."""

import asyncio
import base64
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args
from uuid import UUID

import httpx
import msgspec

from citewell.core.answers import Answer, Citation
from citewell.core.errors import CitewellError, InvalidInputError, UnavailableError
from citewell.core.events import Event, FinalEvent
from citewell.core.hits import SearchHit
from citewell.core.results import ResultTable
from citewell.core.shapes import Page, Shape
from citewell.core.waiting import PendingInput
from citewell.library.images import ImageSource, read_images
from citewell.library.streams import Stream

_Shape = TypeVar("_Shape")
_DOCUMENTS = "/admin/knowledge/documents"
_POLL_SECONDS = 0.25
_KNOWN_EVENTS = {f"event: {kind.__struct_config__.tag}" for kind in get_args(Event)}


class ApiError(CitewellError):
    """The server refused a request. The message is the `detail` of its problem."""

    def __init__(
        self, detail: str, status: int = 0, errors: dict[str, str] | None = None, retry_after: int | None = None
    ) -> None:
        super().__init__(detail)
        self.status = status
        self.errors = errors or {}
        self.retry_after = retry_after


class Document(Shape, frozen=True):
    id: UUID
    name: str
    collection: str
    status: Literal["queued", "processing", "ready", "failed"]
    error: str | None
    warning: str | None


class PlanResult(Shape, frozen=True):
    text: str
    value: Any
    citations: list[Citation]
    table: ResultTable | None


class PlanRun(Shape, frozen=True):
    id: UUID
    status: Literal["queued", "running", "waiting", "completed", "failed", "cancelled"]
    result: PlanResult | None
    """None until it is completed."""
    pending: list[PendingInput]
    error: str | None


class _Problem(Shape, frozen=True):
    detail: str
    errors: dict[str, str] | None = None


class _Found(Shape, frozen=True):
    hits: list[SearchHit]


class Client:
    """It keeps no connection, so it is bound to no event loop and needs no closing."""

    def __init__(self, url: str, api_key: str | None = None, *, timeout: float = 300) -> None:
        self._url = url.strip().rstrip("/")
        if not self._url.lower().startswith(("http://", "https://")):
            raise InvalidInputError("Give the address at which Citewell opens, like http://localhost:8000.")
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._timeout = httpx.Timeout(timeout, connect=10)
        self._tls = httpx.create_ssl_context()

    async def ask(
        self,
        question: str,
        *,
        conversation_id: UUID | None = None,
        collections: Sequence[str] | None = None,
        images: Sequence[ImageSource] = (),
        can_wait: bool = False,
    ) -> Answer:
        body = await _question(question, conversation_id, collections, images, can_wait)
        return await self._call(Answer, "POST", "/chat", json=body)

    def stream(
        self,
        question: str,
        *,
        conversation_id: UUID | None = None,
        collections: Sequence[str] | None = None,
        images: Sequence[ImageSource] = (),
        can_wait: bool = False,
    ) -> Stream[Event]:
        """The last event is the answer. The run goes on if the stream is left."""

        async def events() -> AsyncGenerator[Event, None]:
            body = await _question(question, conversation_id, collections, images, can_wait)
            async with self._open("POST", "/chat/stream", json=body) as response:
                async for event in _events(response):
                    yield event

        return Stream(events)

    async def result(self, run_id: UUID) -> Answer:
        """Waits until the run has ended or needs input."""
        async with self._open("GET", f"/chat/runs/{UUID(str(run_id))}/events") as response:
            finals = [event async for event in _events(response) if isinstance(event, FinalEvent)]
        return finals[-1].as_answer()

    async def inputs(self) -> list[PendingInput]:
        """The newest 100 that wait for this user."""
        query = {"state": "pending", "limit": 100}
        return (await self._call(Page[PendingInput], "GET", "/inputs", params=query)).items

    async def answer(self, input_id: UUID, *, accept: bool, value: Any = None) -> None:
        await self._call(
            PendingInput, "POST", f"/inputs/{UUID(str(input_id))}", json={"accept": accept, "value": value}
        )

    async def run_plan(
        self,
        tool_name: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        service_group: str = "default",
        wait: bool = True,
    ) -> PlanRun:
        """Returns when it has ended or waits for someone, or after the server's longest wait. See its status."""
        body = {"toolName": tool_name, "serviceGroup": service_group, "parameters": parameters or {}, "wait": wait}
        headers = {"Content-Type": "application/json"}
        return await self._call(PlanRun, "POST", "/plans/runs", content=msgspec.json.encode(body), headers=headers)

    async def plan_run(self, run_id: UUID, *, wait: float = 0) -> PlanRun:
        """Waits that many seconds at most for it to end, or to wait for someone."""
        now = asyncio.get_running_loop().time
        until = now() + wait
        while True:
            run = await self._call(PlanRun, "GET", f"/plans/runs/{UUID(str(run_id))}")
            if run.status not in {"queued", "running"} or now() >= until:
                return run
            await asyncio.sleep(_POLL_SECONDS)

    async def search(self, query: str, *, collections: Sequence[str] | None = None, limit: int = 10) -> list[SearchHit]:
        body = {"query": query, "collections": collections, "limit": limit}
        return (await self._call(_Found, "POST", "/search", json=body)).hits

    async def upload(self, path: str | PathLike[str], collection: str, *, wait: float = 600) -> Document:
        """Waits that many seconds at most for it to be read. Its status says how far it has come."""
        file = Path(path)
        files = {"file": (file.name, await asyncio.to_thread(file.read_bytes))}
        document = await self._call(Document, "POST", _DOCUMENTS, files=files, data={"collection": collection})
        now = asyncio.get_running_loop().time
        until = now() + wait
        while document.status not in {"ready", "failed"} and now() < until:
            await asyncio.sleep(_POLL_SECONDS)
            document = await self._call(Document, "GET", f"{_DOCUMENTS}/{document.id}")
        return document

    async def _call(self, shape: type[_Shape], method: str, path: str, **request: Any) -> _Shape:
        async with self._open(method, path, **request) as response:
            return msgspec.json.decode(await response.aread(), type=shape)

    @asynccontextmanager
    async def _open(self, method: str, path: str, **request: Any) -> AsyncIterator[httpx.Response]:
        try:
            async with (
                httpx.AsyncClient(headers=self._headers, timeout=self._timeout, verify=self._tls) as http,
                http.stream(method, f"{self._url}/api{path}", **request) as response,
            ):
                if not response.is_success:
                    raise await _refusal(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(
                f"Citewell cannot be reached, or broke off ({type(error).__name__}). Is it running at that address?"
            ) from error
        except msgspec.DecodeError as error:
            raise UnavailableError(f"That is no reply of Citewell's ({error}). Check its address.") from error


async def _question(
    question: str,
    conversation_id: UUID | None,
    collections: Sequence[str] | None,
    images: Sequence[ImageSource],
    can_wait: bool,
) -> dict[str, Any]:
    read = await read_images(images)
    return {
        "question": question,
        "conversationId": str(conversation_id) if conversation_id else None,
        "collections": collections,
        "images": [f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}" for image in read],
        "canWait": can_wait,
    }


async def _events(response: httpx.Response) -> AsyncIterator[Event]:
    decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
    # A newer server may send kinds of event that this client does not know.
    is_known, event = False, None
    async for line in response.aiter_lines():
        if line.startswith("event:"):
            is_known = line in _KNOWN_EVENTS
        elif line.startswith("data:") and is_known:
            event = decoder.decode(line.removeprefix("data:"))
            yield event
    if not isinstance(event, FinalEvent):
        raise UnavailableError("The stream ended before the answer. The run goes on: ask for its result().")


async def _refusal(response: httpx.Response) -> ApiError:
    try:
        problem = msgspec.json.decode(await response.aread(), type=_Problem)
    except msgspec.DecodeError:
        problem = _Problem(f"The reply was {response.status_code} {response.reason_phrase}. Check Citewell's address.")
    wait = response.headers.get("retry-after", "")
    return ApiError(problem.detail, response.status_code, problem.errors, int(wait) if wait.isdecimal() else None)
