"""OpenAI, and the many servers that imitate it.

Not through the SDK, which takes well over twice the processor time for each token and is slow to import.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import Any

import httpx

from citewell.models.chat import ChatRequest, Delta
from citewell.models.providers.adapter import PURPOSE_HEADER, Adapter, Endpoint, ProviderError
from citewell.models.providers.completions import Completion, to_json
from citewell.models.proxy import mounts_for
from citewell.models.service import message_of, retry_after

_LONGEST_EVENT = 16 * 2**20
_LAST_BYTES_SECONDS = 0.05


def connect(endpoint: Endpoint) -> Adapter:
    return _Compatible(endpoint)


@dataclass(frozen=True)
class _Dialect:
    limit_field: str
    asks_for_usage: bool = True
    reasons_with_tools: bool = True

    def after(self, refusal: str) -> "_Dialect":
        if "stream_options" in refusal and self.asks_for_usage:
            return replace(self, asks_for_usage=False)
        if "max_completion_tokens" in refusal:
            other = "max_completion_tokens" if self.limit_field == "max_tokens" else "max_tokens"
            return replace(self, limit_field=other)
        return replace(self, reasons_with_tools=False) if "reasoning_effort" in refusal else self


class _Compatible:
    def __init__(self, endpoint: Endpoint) -> None:
        assert endpoint.base_url
        self._url = httpx.URL(f"{endpoint.base_url}/chat/completions")
        self._client = httpx.AsyncClient(
            headers={"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            proxy=endpoint.proxy,
            mounts=mounts_for(endpoint.base_url),
            timeout=httpx.Timeout(None, connect=5),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
        )
        self._fields: dict[str, Any] = {"model": endpoint.model, "stream": True}
        if endpoint.provider == "ollama":
            # Sent none, Ollama uses 1.0 in place of the model's own, at which small models invent.
            self._fields["temperature"] = 0.2
        # Ollama and DeepSeek silently ignore the newer name, and OpenAI's reasoning models refuse the older one.
        is_openai = endpoint.provider == "azure" or self._url.host == "api.openai.com"
        self._dialect = _Dialect("max_completion_tokens" if is_openai else "max_tokens")

    async def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        completion = Completion(self)
        try:
            async with aclosing(await self._open(request)) as response, aclosing(_events(response)) as events:
                async for data in events:
                    for delta in completion.take(data):
                        yield delta
        except httpx.HTTPError as error:
            raise ProviderError(str(error) or type(error).__name__) from error
        yield completion.finished()

    async def close(self) -> None:
        await self._client.aclose()

    async def _open(self, request: ChatRequest) -> httpx.Response:
        dialect, refused = self._dialect, []
        while True:
            body = self._body(request, dialect)
            sent = self._client.build_request("POST", self._url, json=body, headers={PURPOSE_HEADER: request.purpose})
            response = await self._client.send(sent, stream=True)
            if response.is_success:
                self._dialect = dialect
                return response
            async with aclosing(response):
                await response.aread()
            refused.append(body)
            if response.status_code in {400, 422}:
                dialect = dialect.after(response.text)
            if self._body(request, dialect) in refused:
                raise ProviderError(
                    message_of(response), status=response.status_code, retry_after=retry_after(response)
                )

    def _body(self, request: ChatRequest, dialect: _Dialect) -> dict[str, Any]:
        body = self._fields | {"messages": [to_json(message, self) for message in request.messages]}
        if dialect.asks_for_usage:
            body["stream_options"] = {"include_usage": True}
        if request.max_tokens:
            body[dialect.limit_field] = request.max_tokens
        if request.tools:
            functions = [
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
                for tool in request.tools
            ]
            body["tools"] = [{"type": "function", "function": function} for function in functions]
            if not dialect.reasons_with_tools:
                body["reasoning_effort"] = "none"
        return body


async def _events(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """The data of each server-sent event, or else the whole body."""
    # Not `aiter_lines`, which also breaks at the Unicode separators that JSON strings may hold.
    blocks, rest, other, is_stream = response.aiter_bytes(), b"", bytearray(), False
    async for block in blocks:
        *lines, rest = (rest + block).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                is_stream, data = True, line[5:].strip()
                if data == b"[DONE]":
                    await _drain(blocks)
                    return
                if data:
                    yield data
            elif not is_stream:
                other += line
        if len(rest) + len(other) > _LONGEST_EVENT:
            raise ProviderError("Its reply is no chat completion")
    last = rest.removeprefix(b"data:").strip() if rest.startswith(b"data:") else b"" if is_stream else other + rest
    if last and last != b"[DONE]":
        yield bytes(last)


async def _drain(blocks: AsyncIterator[bytes]) -> None:
    """A connection is used again only if its response was read to the end."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_LAST_BYTES_SECONDS):
            async for _ in blocks:
                pass
