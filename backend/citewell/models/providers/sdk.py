"""One request through pydantic-ai's direct API."""

from collections.abc import AsyncGenerator
from contextvars import ContextVar

import httpx2
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, ModelRequestRejectedError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from citewell.models.chat import ChatRequest, Delta, Finished, TextDelta, ThinkingDelta, ToolCall
from citewell.models.providers.adapter import PURPOSE_HEADER, Endpoint, ProviderError
from citewell.models.providers.messages import Replay, to_wire
from citewell.models.proxy import mounts_for
from citewell.models.service import message_in

UNSENT_KEY = "unsent"
"""Keeps an SDK from looking for a key in the environment. `Connection` sends the real one."""

_SENT_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent", PURPOSE_HEADER}
    | {"anthropic-version", "anthropic-beta"}
)


class Connection:
    """The HTTP client under an SDK, which decides what leaves the server."""

    def __init__(self, endpoint: Endpoint, key_header: str) -> None:
        assert endpoint.base_url
        self._credentials = {key_header: endpoint.key} if endpoint.key else {}
        self.responses: ContextVar[list[httpx2.Response]] = ContextVar("responses")
        self.client = httpx2.AsyncClient(
            proxy=endpoint.proxy,
            mounts=mounts_for(endpoint.base_url),
            timeout=httpx2.Timeout(3600, connect=5),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
            event_hooks={"request": [self._sign], "response": [self._note]},
        )

    async def _sign(self, request: httpx2.Request) -> None:
        # The SDKs add tokens and headers of any name from the environment.
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        request.headers.update(self._credentials)

    async def _note(self, response: httpx2.Response) -> None:
        self.responses.get().append(response)


class SdkAdapter:
    def __init__(self, model: Model, connection: Connection) -> None:
        self._model = model
        self._connection = connection

    async def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        tools = [
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.parameters)
            for tool in request.tools
        ]
        settings = ModelSettings(extra_headers={PURPOSE_HEADER: request.purpose})
        if request.max_tokens:
            settings["max_tokens"] = request.max_tokens
        responses: list[httpx2.Response] = []
        self._connection.responses.set(responses)
        try:
            async with model_request_stream(
                self._model,
                to_wire(request.messages, self),
                model_settings=settings,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
                instrument=False,
            ) as events:
                async for event in events:
                    if delta := _delta(event):
                        yield delta
                response = events.get()
        except ModelAPIError as error:
            raise _translated(error) from error
        finally:
            # Not every SDK closes a stream that is left early.
            for each in responses:
                await each.aclose()
        if response.finish_reason is None and "finish_reason" not in (response.provider_details or {}):
            raise ProviderError("The stream ended before the reply did")
        yield Finished(
            tuple(ToolCall(call.tool_call_id, call.tool_name, _arguments(call)) for call in response.tool_calls),
            response.usage.input_tokens or None,
            response.usage.output_tokens or None,
            cut_short=response.finish_reason == "length",
            replay=Replay(self, response),
        )

    async def close(self) -> None:
        await self._connection.client.aclose()


def _delta(event: wire.ModelResponseStreamEvent) -> Delta | None:
    match event:
        case wire.PartDeltaEvent(delta=wire.TextPartDelta(content_delta=text)) if text:
            return TextDelta(text)
        case wire.PartStartEvent(part=wire.TextPart(content=text)) if text:
            return TextDelta(text)
        case wire.PartDeltaEvent(delta=wire.ThinkingPartDelta(content_delta=thought)) if thought:
            return ThinkingDelta(thought)
        case wire.PartStartEvent(part=wire.ThinkingPart(content=thought)) if thought:
            return ThinkingDelta(thought)
    return None


def _arguments(call: wire.ToolCallPart) -> str:
    return call.args if isinstance(call.args, str) and call.args else call.args_as_json_str()


def _translated(error: ModelAPIError) -> ProviderError:
    if isinstance(error, ModelHTTPError):
        status = error.status_code if error.status_code != 200 else None
        return ProviderError(
            message_in(error.body) or str(error.body or ""), status=status, retry_after=error.retry_after
        )
    return ProviderError(error.message, status=400 if isinstance(error, ModelRequestRejectedError) else None)
