"""A server and a worker in processes of their own, on one home with its embedded PostgreSQL and Valkey."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import asyncpg
import httpx

from tests.support.chat_server import Say, scripted_chat
from tests.support.processes import embedded_processes, free_port, kill_all, running
from tests.support.server import ADMIN_PASSWORD, Client, body
from tests.support.waiting import eventually

VICTIMS = "server", "worker", "postmaster", "postgres", "redis"
"""`postgres` is all of PostgreSQL's processes at once."""
LEAVE = "Every employee gets 25 days of paid leave a year"
QUESTION = "How many days of paid leave does an employee get?"
PATIENCE = 300


class Site:
    def __init__(self, home, server, worker, model):
        self.home, self.server, self.worker, self.model = home, server, worker, model
        self.admin, self.guest = Client(server.url), Client(server.url)
        self.server_life = 1
        """Counts the server's starts, and is 0 while it is down."""
        self._lives = 1

    async def furnish(self):
        await self.admin.sign_in()
        # A key, because a sign-in ends with Redis.
        key = body(await self.admin.post("/api/auth/keys", json={"name": "Faults", "scopes": ["admin"]}))["key"]
        self.admin.headers["Authorization"] = f"Bearer {key}"
        await self.set(guestQuestionsPerMinute=10_000, candidates=2, passages=1)
        await self.admin.upload("leave.md", f"# Leave\n\n{LEAVE}.\n")
        self.model.replies["answer"] = Say(f"{LEAVE} [1].", pause=0.1)
        body(await self.admin.put("/api/admin/ai/chat", json=self.model.form()))

    async def set(self, **settings):
        body(await self.admin.patch("/api/admin/settings", json=settings))

    def kill(self, victim):
        if victim == "server":
            self.server_life = 0
        if command := {"server": self.server, "worker": self.worker}.get(victim):
            return command.signal(9)
        processes = embedded_processes(self.home, "valkey" if victim == "redis" else "postgres")
        assert processes, f"No {victim} is running."
        return kill_all(processes[:1] if victim == "postmaster" else processes)

    async def recover(self, victim):
        """Starts a killed command again, as systemd would. The embedded servers are Citewell's to start."""
        if command := {"server": self.server, "worker": self.worker}.get(victim):
            await command.ended()
            command.start()
            await command.ready()
        if victim == "server":
            self.server_life = self._lives = self._lives + 1
        await eventually(self.is_healthy, timeout=PATIENCE)
        assert (self.server.status, self.worker.status) == (None, None), "A process that nobody killed has ended."

    async def is_healthy(self):
        with suppress(httpx.TransportError):
            return (await self.guest.get("/api/health")).is_success

    @asynccontextmanager
    async def connection(self):
        connection = await asyncpg.connect(host=str(self.home / "services/postgres"), port=5432, user="citewell")
        try:
            yield connection
        finally:
            connection.terminate()

    async def sql(self, statement, *arguments):
        async with self.connection() as connection:
            return [tuple(row) for row in await connection.fetch(statement, *arguments)]


@contextmanager
def short_folder():
    """Short enough for a socket's address."""
    with TemporaryDirectory(prefix="citewell-faults-", dir="/tmp") as folder:
        yield Path(folder).resolve()


@asynccontextmanager
async def running_site(home, disk=None):
    """With a `disk`, the home lies on it."""
    async with AsyncExitStack() as stack:
        options = {"home": home, "wait": False, "through": disk.entrance if disk else ()}
        serve = "serve", "--no-worker", "--port", free_port()
        model = await stack.enter_async_context(scripted_chat())
        server = await stack.enter_async_context(running(*serve, **options, ADMIN_PASSWORD=ADMIN_PASSWORD))
        worker = await stack.enter_async_context(running("worker", **options))
        await asyncio.gather(server.ready(), worker.ready())
        site = Site(disk.from_outside(home) if disk else home, server, worker, model)
        async with site.admin, site.guest:
            await site.furnish()
            yield site
