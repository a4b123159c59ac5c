"""One installation, and the scripted services around it, which outlast its upgrade."""

import asyncio
import os
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from tests.support import processes
from tests.support.chat_server import ChatServer, scripted_chat
from tests.support.embeddings import EmbeddingService, embedding_service
from tests.support.identity_provider import ScriptedProvider, scripted_provider
from tests.support.loopback import on_loopback
from tests.support.server import ADMIN_PASSWORD, Client, body


class Warehouse:
    """An API for tools to call."""

    def __init__(self):
        self.url = None
        self.calls = []

    async def __call__(self, scope, receive, send):
        self.calls.append((scope["path"], dict(scope["headers"]).get(b"x-key", b"").decode()))
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/plain")]})
        await send({"type": "http.response.body", "body": b"The order has been cancelled."})


@dataclass
class Site:
    folder: Path
    chat: ChatServer
    embeddings: EmbeddingService
    provider: ScriptedProvider
    warehouse: Warehouse
    port: int = field(default_factory=processes.free_port)
    kept: dict = field(default_factory=dict)
    """What the users noted when they stored something: ids, keys and secrets."""
    reads: dict = field(default_factory=dict)
    """What the earlier release gave, by user and path."""

    @property
    def home(self):
        return self.folder / "home"

    @property
    def synced(self):
        return self.folder / "synced"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @asynccontextmanager
    async def running(self, code, *arguments):
        async with AsyncExitStack() as stack:
            with _importing(code):
                command = processes.running(*arguments, home=self.home, **self._variables)
                running = await stack.enter_async_context(command)
            yield running

    def serving(self, code, *flags):
        return self.running(code, "serve", "--port", self.port, *flags)

    async def command(self, code, *arguments):
        with _importing(code):
            result = await asyncio.to_thread(processes.citewell, *arguments, home=self.home, **self._variables)
        assert result.returncode == 0, result.stdout + result.stderr

    @asynccontextmanager
    async def signed_in(self, username):
        async with Client(self.url) as client:
            reply = body(await client.post("/api/auth/login", json={"username": username, "password": ADMIN_PASSWORD}))
            client.cookies.clear()
            client.headers["Authorization"] = f"Bearer {reply['token']}"
            yield client

    @property
    def _variables(self):
        return {"ADMIN_PASSWORD": ADMIN_PASSWORD, "SYNC_ROOTS": self.synced}


def _importing(code):
    return patch.dict(os.environ, PYTHONPATH=str(code / "backend"))


def assert_is_imported(code):
    """Otherwise the installed Citewell would be tried against itself."""
    with _importing(code):
        found = subprocess.check_output([sys.executable, "-P", "-c", "import citewell; print(citewell.__file__)"])
    assert Path(found.decode().strip()).is_relative_to(code), f"Python imports {found}, and not the code in {code}."


@asynccontextmanager
async def new_site(folder):
    warehouse = Warehouse()
    async with (
        scripted_chat() as chat,
        embedding_service() as embeddings,
        scripted_provider() as provider,
        on_loopback(warehouse) as warehouse.url,
    ):
        yield Site(folder, chat, embeddings, provider, warehouse)
