"""Processes on one database must agree on what else they share, or each would lose the others' keys and files.

Each holds a shared advisory lock, numbered by a digest, for each such thing. Locks end with their process, so nothing
is stored, and a setting can be changed once all have stopped.
"""

import asyncio
import hashlib
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import asyncpg

from citewell.api.backend import Backend
from citewell.core.errors import SetupError

Options = ParamSpec("Options")
Result = TypeVar("Result")

_SECRET_KEY, _FILES, _REDIS = range(0x436974_10, 0x436974_13)
_MENDED_BY = {
    _SECRET_KEY: ("another secret key", "CITEWELL_SECRET_KEY"),
    _FILES: ("another store for uploaded files", "CITEWELL_FILES_URL"),
    _REDIS: ("another Redis", "CITEWELL_REDIS_URL"),
}
_HOLD = "SELECT pg_advisory_lock_shared(kind, digest) FROM unnest($1::int[], $2::int[]) AS held (kind, digest)"
_HELD = """
    SELECT classid::bigint, objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""
_LOOK_SECONDS = 2


def as_peer(
    command: Callable[Concatenate[Backend, Options], Awaitable[Result]],
) -> Callable[Concatenate[Backend, Options], Awaitable[Result]]:
    @wraps(command)
    async def joined(backend: Backend, /, *arguments: Options.args, **options: Options.kwargs) -> Result:
        async with among_peers(backend):
            return await command(backend, *arguments, **options)

    return joined


@asynccontextmanager
async def among_peers(backend: Backend) -> AsyncIterator[None]:
    """Raises SetupError beside a process that disagrees."""
    if backend.config.database_url is None:
        yield  # Whoever shares an embedded database shares its home.
        return
    redis = "external" if backend.config.redis_url else f"{socket.gethostname()} {backend.config.home}"
    shared = {_SECRET_KEY: backend.secrets.fingerprint, _FILES: await backend.files.identity(), _REDIS: redis}
    ours = {kind: int.from_bytes(hashlib.sha256(ascii(it).encode()).digest()[:4]) >> 1 for kind, it in shared.items()}
    locks = _Locks(backend.database.dsn, ours)
    try:
        # Held before looking, so that two which start together cannot both miss the other.
        held = await (await locks.hold()).fetch(_HELD)
        if unlike := sorted({kind for kind, digest in held if ours.get(kind, digest) != digest}):
            things, variables = (" and ".join(each) for each in zip(*map(_MENDED_BY.__getitem__, unlike), strict=True))
            raise SetupError(
                f"A Citewell that runs on this database has {things}. Give every replica and worker the same "
                f"{variables}. To change that, stop them all first."
            )
        keeping = asyncio.create_task(locks.keep())
        try:
            yield
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])
    finally:
        locks.release()


class _Locks:
    def __init__(self, dsn: str, digests: dict[int, int]) -> None:
        self._dsn = dsn
        self._digests = digests
        self._connection: asyncpg.Connection | None = None

    async def hold(self) -> asyncpg.Connection:
        self._connection = await asyncpg.connect(self._dsn, timeout=5, command_timeout=5)
        await self._connection.execute(_HOLD, list(self._digests), list(self._digests.values()))
        return self._connection

    async def keep(self) -> None:
        """Through restarts of the database."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._connection is None or self._connection.is_closed():
                with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
                    await self.hold()

    def release(self) -> None:
        if self._connection:
            self._connection.terminate()
