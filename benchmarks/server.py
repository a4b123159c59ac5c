"""Starts `citewell serve` on a home of its own, and uses it as a client would."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Container, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import asyncpg
import httpx
import psutil

COLLECTION = "Benchmark"
BACKENDS = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"

_DOCUMENTS = "/api/admin/knowledge/documents"
_START_SECONDS = 900
_PAGE = 1000


@dataclass(frozen=True)
class TimedAnswer:
    body: dict[str, Any]
    first_event_seconds: float
    whole_seconds: float


@dataclass(frozen=True)
class Memory:
    pss: int
    """Bytes, with each shared page divided among the processes that map it."""
    rss: int
    """Bytes, with each shared page counted once a process."""


class Server:
    def __init__(self, home: Path, variables: Mapping[str, str] | None = None) -> None:
        self.home = home
        self._variables = dict(variables or {})
        self._password = secrets.token_urlsafe()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        self._process: subprocess.Popen[bytes] | None = None
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{self._port}", timeout=120, trust_env=False)

    def start(self, *flags: str) -> float:
        """Seconds until it can answer questions."""
        began = time.perf_counter()
        self._process = self._spawn("serve", "--port", str(self._port), *flags)
        while not self._is_healthy():
            if self._process.poll() is not None or time.perf_counter() - began > _START_SECONDS:
                raise SystemExit("The server did not start. Its messages are above.")
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        session = self.post("/api/auth/login", {"username": "admin", "password": self._password})
        self.client.headers["Authorization"] = f"Bearer {session['token']}"
        return seconds

    @contextmanager
    def worker(self) -> Iterator[psutil.Process]:
        """`citewell worker` beside the server."""
        with self._spawn("worker", cwd=self.home) as process:
            try:
                yield psutil.Process(process.pid)
            finally:
                process.terminate()

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    @property
    def process(self) -> psutil.Process:
        assert self._process
        return psutil.Process(self._process.pid)

    def async_client(self) -> httpx.AsyncClient:
        """The admin's, for any number of requests at once."""
        base_url, headers, limits = self.client.base_url, self.client.headers, httpx.Limits(max_connections=None)
        return httpx.AsyncClient(base_url=base_url, headers=headers, limits=limits, timeout=120, trust_env=False)

    @asynccontextmanager
    async def database(self) -> AsyncIterator[asyncpg.Connection]:
        connection = await asyncpg.connect(host=str(self.home / "services/postgres"), port=5432, user="citewell")
        try:
            yield connection
        finally:
            await connection.close()

    def post(self, path: str, body: dict[str, Any]) -> Any:
        return self.client.post(path, json=body).raise_for_status().json()

    def ingest(self, documents: Iterable[tuple[str, bytes]]) -> float:
        """Seconds from the first upload until every document is ready."""
        self.post("/api/admin/knowledge/collections", {"name": COLLECTION, "visibility": "public"})
        return self.upload(documents)

    def upload(self, documents: Iterable[tuple[str, bytes]]) -> float:
        """As `ingest`, which has made the collection."""
        began = time.perf_counter()
        for document in documents:
            self.client.post(_DOCUMENTS, files={"file": document}, data={"collection": COLLECTION}).raise_for_status()
        while any(self._documents(status, limit=1) for status in ("queued", "processing", "queued")):
            time.sleep(0.5)
        if failed := self._documents("failed"):
            raise SystemExit("\n".join(f"{document['name']}: {document['error']}" for document in failed))
        return time.perf_counter() - began

    def delete(self, names: Container[str]) -> None:
        for document in self._documents("ready"):
            if document["name"] in names:
                self.client.delete(f"{_DOCUMENTS}/{document['id']}").raise_for_status()

    def chunks(self) -> Iterator[dict[str, Any]]:
        for document in self._documents("ready"):
            for offset in range(0, document["chunkCount"], _PAGE):
                page = self.client.get(f"{_DOCUMENTS}/{document['id']}/chunks?limit={_PAGE}&offset={offset}")
                yield from page.raise_for_status().json()["items"]

    def ask(self, question: str, conversation_id: str | None = None) -> TimedAnswer:
        request = {"question": question} | ({"conversationId": conversation_id} if conversation_id else {})
        began = time.perf_counter()
        with self.client.stream("POST", "/api/chat/stream", json=request) as response:
            response.raise_for_status()
            events = [(time.perf_counter() - began, line) for line in response.iter_lines() if line.startswith("data:")]
        (first_at, _), (final_at, final) = events[0], events[-1]
        return TimedAnswer(json.loads(final.removeprefix("data:")), first_at, final_at)

    def search(self, query: str, *, limit: int) -> list[dict[str, Any]]:
        return list(self.post("/api/search", {"query": query, "limit": limit})["hits"])

    def cpu_seconds(self) -> float:
        """Of the server's own process."""
        times = self.process.cpu_times()
        return times.user + times.system

    def all_cpu_seconds(self) -> float:
        """Of the server, PostgreSQL, Valkey and all their children, also those that have ended."""
        seconds = 0.0
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    def connections(self) -> int:
        """The sockets that the server's own process holds: to PostgreSQL, to Redis and from clients."""
        return len(self.process.net_connections("all"))

    def memory(self) -> Memory:
        """Of the server, PostgreSQL, Valkey and all their children. Linux only."""
        sizes = []
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_full_info())
        return Memory(sum(size.pss for size in sizes), sum(size.rss for size in sizes))

    def _spawn(self, *arguments: str, cwd: Path | None = None) -> subprocess.Popen[bytes]:
        # Only the cache is shared with a real installation: its database and files must stay out of reach.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("CITEWELL_") or name == "CITEWELL_CACHE"
        }
        return subprocess.Popen(
            [Path(sys.executable).with_name("citewell"), *arguments, "--home", self.home],
            env=environment | self._variables | {"CITEWELL_ADMIN_PASSWORD": self._password},
            stdout=sys.stderr,
            cwd=cwd,
        )

    def _processes(self) -> set[psutil.Process]:
        # The embedded servers may have left the process tree, but they work in the home folder.
        processes = {self.process} | {
            process
            for process in psutil.process_iter(["cwd"])
            if process.info["cwd"] and Path(process.info["cwd"]).is_relative_to(self.home)
        }
        for process in list(processes):
            with suppress(psutil.NoSuchProcess):
                processes.update(process.children(recursive=True))
        return processes

    def _documents(self, status: str, limit: int = _PAGE) -> list[dict[str, Any]]:
        response = self.client.get(_DOCUMENTS, params={"status": status, "limit": limit})
        return list(response.raise_for_status().json()["items"])

    def _is_healthy(self) -> bool:
        try:
            return self.client.get("/api/health").is_success
        except httpx.TransportError:
            return False


async def events_of(response: httpx.Response) -> AsyncIterator[dict[str, Any]]:
    async for line in response.raise_for_status().aiter_lines():
        if line.startswith("data: {"):
            yield json.loads(line.removeprefix("data:"))


@contextmanager
def running_server(*flags: str, **variables: str) -> Iterator[Server]:
    with TemporaryDirectory(prefix="citewell-benchmark-") as folder:
        # Under root, PostgreSQL runs as another user, who must be able to pass through.
        Path(folder).chmod(0o755)
        server = Server(Path(folder).resolve() / "home", variables)
        try:
            server.start(*flags)
            yield server
        finally:
            server.stop()
            server.client.close()
