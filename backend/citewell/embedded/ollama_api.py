"""The part of Ollama's own API that manages models."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import msgspec

from citewell.core.errors import SetupError

Report = Callable[[str, int, int | None], None]
"""A step's name, and how much of how much is done."""

_BLOCK_BYTES = 4_000_000
_LONG_STEPS = {"pulling": "Downloading", "converting": "Converting", "quantizing": "Quantising"}


class OllamaError(SetupError):
    pass


@dataclass(frozen=True)
class Abilities:
    chats: bool
    calls_tools: bool
    context_tokens: int | None


class OllamaApi:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    async def pull(self, name: str, report: Report) -> None:
        await self._follow("/api/pull", {"model": name, "insecure": name.startswith("http://")}, report)

    async def upload(self, file: Path, report: Report) -> str:
        """Returns the digest by which `create` finds it."""
        size, checksum = (await asyncio.to_thread(file.stat)).st_size, hashlib.sha256()
        async for block in _blocks(file, lambda done: report("Reading the files", done, size)):
            checksum.update(block)
        digest = f"sha256:{checksum.hexdigest()}"
        # Ollama hangs up on a file that it has already.
        with _explained():
            known = await self._client.head(f"/api/blobs/{digest}")
        if not known.is_success:
            blocks = _blocks(file, lambda done: report("Copying the files", done, size))
            await self._call("POST", f"/api/blobs/{digest}", content=blocks)
        return digest

    async def create(self, name: str, recipe: dict[str, Any], report: Report) -> None:
        await self._follow("/api/create", {"model": name, **recipe}, report)

    async def abilities(self, name: str) -> Abilities:
        shown = (await self._call("POST", "/api/show", json={"model": name})).json()
        facts, capabilities = shown.get("model_info") or {}, shown.get("capabilities") or []
        return Abilities(
            chats="completion" in capabilities,
            calls_tools="tools" in capabilities,
            context_tokens=facts.get(f"{facts.get('general.architecture')}.context_length"),
        )

    async def reply(self, name: str, question: str, *, max_tokens: int) -> str:
        body = {
            "model": name,
            "messages": [{"role": "user", "content": question}],
            "options": {"num_predict": max_tokens, "temperature": 0},
            "think": False,
            "stream": False,
        }
        message = (await self._call("POST", "/api/chat", json=body)).json()["message"]
        return str(message["content"] or message.get("thinking", "")).strip()

    async def load(self, name: str) -> None:
        await self._call("POST", "/api/generate", json={"model": name})

    async def delete(self, name: str) -> None:
        """Frees its memory too. Files that another model shares are kept."""
        with _explained():
            await self._client.post("/api/generate", json={"model": name, "keep_alive": 0})
            response = await self._client.request("DELETE", "/api/delete", json={"model": name})
        if response.status_code != httpx.codes.NOT_FOUND:
            _check(response)

    async def _call(self, method: str, path: str, **body: Any) -> httpx.Response:
        with _explained():
            return _check(await self._client.request(method, path, **body))

    async def _follow(self, path: str, body: dict[str, Any], report: Report) -> None:
        with _explained():
            async with self._client.stream("POST", path, json=body) as response:
                if response.is_error:
                    await response.aread()
                    _check(response)
                async for line in response.aiter_lines():
                    step = msgspec.json.decode(line, type=_Step)
                    if step.error:
                        raise OllamaError(step.error)
                    if step.status == "success":
                        return
                    report(_LONG_STEPS.get(step.status.partition(" ")[0], "Preparing"), step.completed, step.total)
        raise OllamaError("Ollama stopped before it had finished")


class _Step(msgspec.Struct):
    status: str = ""
    completed: int = 0
    total: int | None = None
    error: str | None = None


@asynccontextmanager
async def ollama_api(url: str) -> AsyncIterator[OllamaApi]:
    # A conversion is silent for many minutes, and loopback must not go through a proxy.
    async with httpx.AsyncClient(base_url=url, timeout=httpx.Timeout(None, connect=5), trust_env=False) as client:
        yield OllamaApi(client)


async def _blocks(path: Path, report: Callable[[int], None]) -> AsyncIterator[bytes]:
    with path.open("rb") as file:
        while block := await asyncio.to_thread(file.read, _BLOCK_BYTES):
            yield block
            report(file.tell())


def _check(response: httpx.Response) -> httpx.Response:
    if response.is_error:
        try:
            cause = msgspec.json.decode(response.content, type=_Step).error
        except msgspec.DecodeError:
            cause = None
        raise OllamaError(cause or f"Ollama answered with status {response.status_code}")
    return response


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        raise OllamaError("Ollama broke off, as it does when memory runs out") from error
