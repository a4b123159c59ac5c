"""An OpenAI-compatible embeddings service. A model is named like `alpha-64`, and each has a space of its own."""

import asyncio
import json
import re
import time
import zlib
from contextlib import asynccontextmanager
from dataclasses import dataclass

import numpy as np

from tests.support.loopback import on_loopback

# Words that only these models take for the same, so that a hit on one proves that their vectors were searched.
SAME_MEANING = {"zorp": "parcels", "blick": "leave"}


def vector_of(model, text):
    """Not of unit length."""
    vector = np.zeros(int(model.rpartition("-")[2]))
    for word in re.findall(r"\w+", text.lower()):
        seed = zlib.crc32(f"{model} {SAME_MEANING.get(word, word)}".encode())
        vector += np.random.default_rng(seed).normal(size=len(vector))
    return vector


@dataclass
class Call:
    model: str
    texts: list[str]
    key: str
    at: float


class EmbeddingService:
    def __init__(self):
        self.url = None
        self.calls = []
        self.script = lambda call: None
        """May give `(status, body)` or `(status, body, headers)` in place of the vectors."""
        self._holds = []

    def form(self, model, **fields):
        return {"provider": "openai", "baseUrl": self.url, "model": model, **fields}

    def embedded(self, model, word):
        return [text for call in self.calls if call.model == model for text in call.texts if word in text]

    def hold(self, model, word):
        """Stops the model's requests that hold the word. Gives the events `reached` and `release`."""
        events = asyncio.Event(), asyncio.Event()
        self._holds.append((model, word, *events))
        return events

    def release_all(self):
        for *_, release in self._holds:
            release.set()

    async def __call__(self, scope, receive, send):
        message = await receive()
        asked = message.get("body", b"")
        while message.get("more_body"):
            message = await receive()
            asked += message.get("body", b"")
        status, body, *headers = await self._answer(scope, json.loads(asked))
        content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        headers = [(name.encode(), value.encode()) for name, value in dict(*headers).items()]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": content})

    async def _answer(self, scope, asked):
        if scope["path"] != "/v1/embeddings":
            return 404, "404 page not found"
        key = dict(scope["headers"]).get(b"authorization", b"").decode().removeprefix("Bearer ")
        call = Call(asked["model"], asked["input"], key, time.monotonic())
        self.calls.append(call)
        for model, word, reached, release in self._holds:
            if model == call.model and any(word in text for text in call.texts):
                reached.set()
                await release.wait()
        if scripted := self.script(call):
            return scripted
        vectors = [vector_of(call.model, text).tolist() for text in call.texts]
        data = [{"object": "embedding", "index": place, "embedding": each} for place, each in enumerate(vectors)]
        return 200, {"object": "list", "model": call.model, "data": data[::-1]}


@asynccontextmanager
async def embedding_service():
    service = EmbeddingService()
    async with on_loopback(service) as address:
        service.url = f"{address}/v1"
        try:
            yield service
        finally:
            service.release_all()
