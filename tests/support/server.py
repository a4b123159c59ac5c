"""The real app on a loopback port, and clients that use it as people would."""

import json
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache

import httpx
from pwdlib import PasswordHash
from redis import RedisError
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from citewell.api.backend import Backend
from citewell.db.account_tables import User
from citewell.server.http import WebServer, reserve_port, serving
from citewell.server.wiring import open_backend
from citewell.server.worker import resuming, syncing, working
from tests.support.reused import app_for, shared_parsers
from tests.support.waiting import eventually

ADMIN_PASSWORD = "correct horse battery"
DOCUMENTS = "/api/admin/knowledge/documents"
COLLECTIONS = "/api/admin/knowledge/collections"


@dataclass
class Server:
    url: str
    backend: Backend
    admin_token: str | None
    web: WebServer


@asynccontextmanager
async def running_server(config, urls, models, *, worker=True):
    async with AsyncExitStack() as stack:
        backend = await stack.enter_async_context(open_backend(config, urls, models))
        admin_token = await _signed_in_admin(backend)
        if worker:
            await stack.enter_async_context(working(replace(backend, parsers=shared_parsers())))
            await stack.enter_async_context(syncing(backend))
            await stack.enter_async_context(resuming(backend))
        listener = stack.enter_context(reserve_port("127.0.0.1", 0))
        web = await stack.enter_async_context(serving(stack.enter_context(app_for(backend)), listener))
        yield Server(f"http://127.0.0.1:{listener.getsockname()[1]}", backend, admin_token, web)


async def _signed_in_admin(backend):
    """Argon2 is slow on purpose, so the tests hash the password once."""
    row = insert(User).values(username="admin", password_hash=_admin_hash(), role="admin")
    async with backend.database.begin() as session:
        await session.execute(row.on_conflict_do_nothing())
        admin = await session.scalar(select(User).where(User.username == "admin"))
    with suppress(RedisError):
        return await backend.sessions.begin(admin)


@cache
def _admin_hash():
    return PasswordHash.recommended().hash(ADMIN_PASSWORD)


@dataclass
class Sent:
    """One server-sent event."""

    id: int
    type: str
    data: dict


async def events_of(response):
    assert response.status_code == 200, await response.aread()
    fields = {}
    async for line in response.aiter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield Sent(int(fields["id"]), fields["event"], json.loads(fields["data"]))
            fields = {}


def body(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


class Client(httpx.AsyncClient):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)

    async def sign_in(self, password=ADMIN_PASSWORD):
        token = body(await self.post("/api/auth/login", json={"username": "admin", "password": password}))["token"]
        self.cookies.clear()
        self.headers["Authorization"] = f"Bearer {token}"

    async def ask(self, question, **fields):
        return body(await self.post("/api/chat", json={"question": question, **fields}))

    async def ask_streaming(self, question, **fields):
        async with self.stream("POST", "/api/chat/stream", json={"question": question, **fields}) as response:
            return [event async for event in events_of(response)]

    async def search(self, query, **fields):
        return body(await self.post("/api/search", json={"query": query, **fields}))["hits"]

    async def send_file(self, name, data, collection="Public"):
        """Creates the collection if need be: one named Private is private, any other public."""
        visibility = "private" if collection == "Private" else "public"
        await self.post(COLLECTIONS, json={"name": collection, "visibility": visibility})
        data = data.encode() if isinstance(data, str) else data
        return await self.post(DOCUMENTS, files={"file": (name, data)}, data={"collection": collection})

    async def upload(self, name, data, collection="Public"):
        return await self.settled(body(await self.send_file(name, data, collection))["id"])

    async def settled(self, document_id):
        async def probe():
            document = body(await self.get(f"{DOCUMENTS}/{document_id}"))
            return document["status"] in {"ready", "failed"} and document

        return await eventually(probe, timeout=180)

    async def chunks(self, document_id):
        return body(await self.get(f"{DOCUMENTS}/{document_id}/chunks", params={"limit": 1000}))["items"]
