"""A remote service that keeps what it was sent, and answers as a test tells it to."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from tests.support.loopback import on_loopback


@dataclass
class Received:
    method: str
    target: str
    """The path and the query, as they came."""
    headers: dict
    body: bytes


class Recorder:
    def __init__(self):
        self.url = None
        self.received = []
        self._replies = {}

    @property
    def host(self):
        return self.url.removeprefix("http://")

    def answer(self, path, status=200, body=b"", **headers):
        pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
        self._replies[path] = status, pairs, body

    async def __call__(self, scope, receive, send):
        content, more = b"", True
        while more:
            message = await receive()
            content, more = content + message.get("body", b""), message.get("more_body")
        target = (scope["raw_path"] + b"?" + scope["query_string"]).decode().removesuffix("?")
        sent = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.received.append(Received(scope["method"], target, sent, content))
        status, headers, body = self._replies.get(scope["path"], (200, [], b"done"))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})


@asynccontextmanager
async def recording():
    recorder = Recorder()
    async with on_loopback(recorder) as recorder.url:
        yield recorder
