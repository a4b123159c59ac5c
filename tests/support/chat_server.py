"""A scripted OpenAI-compatible chat service."""

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from tests.support.loopback import on_loopback


@dataclass
class Say:
    """One reply. A string is streamed word by word, and a list item by item."""

    text: str | Sequence[str] = ""
    calls: Sequence[tuple[str, dict | str]] = ()
    """Each tool's name and arguments."""
    reasoning: str | Sequence[str] = ""
    input_tokens: int | None = None
    finish_reason: str | None = None
    pause: float = 0
    """Seconds before each delta."""
    cut: bool = False
    """Ends without a finish reason."""
    hang: bool = False
    """Goes silent after its deltas, until the client leaves."""


@dataclass
class Refuse:
    status: int
    body: str | dict | list = "Scripted failure"
    """A string is sent as an error's message, and anything else as it is."""
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Server-sent events, each its data or a pair of its name and data."""

    events: Sequence
    hang: bool = False


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    at: float = field(default_factory=time.monotonic)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the client leaves before the reply has ended."""

    @property
    def purpose(self):
        return self.headers.get("x-citewell-purpose", "answer")

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def text(self):
        """All that the model was given to read."""
        contents = [message.get("content") or "" for message in self.messages]
        return "\n".join(
            each if isinstance(each, str) else "\n".join(part.get("text", "") for part in each) for each in contents
        )


class ChatServer:
    """A reply is a string, Say, Refuse or Raw, or a function (async if it likes) from the Request to one."""

    def __init__(self):
        self.url = None
        self.requests = []
        self.replies = {
            "answer": Refuse(400, "The script has no more replies"),
            "title": "A title",
            "summary": "A summary.",
            "rewrite": "",
            "image": "A picture.",
            "review": "OK",
            "probe": "OK",
            "extract": Refuse(400, "The script has no more values"),
            "sql": Refuse(400, "The script has no more SQL"),
        }
        """By purpose: the reply when none is queued."""
        self._queued = {purpose: deque() for purpose in self.replies}

    def form(self, model="scripted", **fields):
        return {"provider": "openai", "baseUrl": self.url, "model": model, **fields}

    def script(self, *replies, purpose="answer"):
        self._queued[purpose].extend(replies)

    def asked(self, purpose="answer"):
        return [request for request in self.requests if request.purpose == purpose]

    async def __call__(self, scope, receive, send):
        content, more = b"", True
        while more:
            message = await receive()
            content, more = content + message.get("body", b""), message.get("more_body")
        if not content:
            return
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        request = Request(scope["path"], headers, json.loads(content))
        self.requests.append(request)
        replying, leaving = asyncio.create_task(self._reply(request, send)), asyncio.create_task(receive())
        try:
            await asyncio.wait([replying, leaving], return_when=asyncio.FIRST_COMPLETED)
            if replying.done():
                replying.result()
            else:
                request.closed.set()
        finally:
            replying.cancel()
            leaving.cancel()

    async def _reply(self, request, send):
        queued = self._queued[request.purpose]
        reply = queued.popleft() if queued else self.replies[request.purpose]
        reply = reply(request) if callable(reply) else reply
        reply = await reply if asyncio.iscoroutine(reply) else reply
        if isinstance(reply, Refuse):
            body = {"error": {"message": reply.body}} if isinstance(reply.body, str) else reply.body
            await send(_start(reply.status, {"content-type": "application/json", **reply.headers}))
            return await send({"type": "http.response.body", "body": json.dumps(body).encode()})
        reply = Say(reply) if isinstance(reply, str) else reply
        is_raw = isinstance(reply, Raw)
        await send(_start(200, {"content-type": "text/event-stream"}))
        for event in reply.events if is_raw else _chunks(reply, len(self.requests)):
            await asyncio.sleep(0 if is_raw else reply.pause)
            await send({"type": "http.response.body", "body": _framed(event), "more_body": True})
        if reply.hang:
            await asyncio.Event().wait()
        return await send({"type": "http.response.body"})


def _start(status, headers):
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    return {"type": "http.response.start", "status": status, "headers": pairs}


def _framed(event):
    name, data = event if isinstance(event, tuple) else (None, event)
    line = f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
    return (f"event: {name}\n{line}" if name else line).encode()


def _chunks(say, number):
    head = {"id": f"chatcmpl-{number}", "object": "chat.completion.chunk", "created": 1767225600, "model": "scripted"}

    def chunk(finish_reason=None, **delta):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk(role="assistant", content="")
    yield from (chunk(reasoning_content=piece) for piece in _pieces(say.reasoning))
    yield from (chunk(content=piece) for piece in _pieces(say.text))
    for index, (name, arguments) in enumerate(say.calls):
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        opening = {"id": f"call_{number}_{index}", "type": "function", "function": {"name": name, "arguments": ""}}
        yield chunk(tool_calls=[{"index": index, **opening}])
        for piece in (written[: len(written) // 2], written[len(written) // 2 :]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    if say.cut or say.hang:
        return
    yield chunk(say.finish_reason or ("tool_calls" if say.calls else "stop"))
    if say.input_tokens:
        usage = {"prompt_tokens": say.input_tokens, "completion_tokens": 1, "total_tokens": say.input_tokens + 1}
        yield {**head, "choices": [], "usage": usage}
    yield "[DONE]"


def _pieces(text):
    return re.findall(r"\s+|\S+\s?", text) if isinstance(text, str) else text


@asynccontextmanager
async def scripted_chat():
    service = ChatServer()
    async with on_loopback(service) as address:
        service.url = f"{address}/v1"
        yield service
