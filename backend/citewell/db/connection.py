"""The connection pool."""

import asyncpg
from sqlalchemy import make_url
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker, create_async_engine

from citewell.db.outages import DatabaseDownError
from citewell.db.revision_guard import RevisionGuard


class Database:
    """`async with database.begin() as session` commits on leaving; `database.session()` is for reading."""

    def __init__(self, url: str) -> None:
        self.dsn = make_url(url).set(drivername="postgresql").render_as_string(hide_password=False)
        """The address as asyncpg takes it."""
        self.engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=self._connect,
            pool_size=8,
            max_overflow=12,
            pool_timeout=15,
            pool_pre_ping=True,
            hide_parameters=True,
        )
        self.session: async_sessionmaker[AsyncSession] = async_sessionmaker(self.engine, expire_on_commit=False)
        self.begin = self.session.begin
        self.revision = RevisionGuard(self.engine)

    async def _connect(self) -> asyncpg.Connection:
        # asyncpg reads the address itself, so that libpq's options (sslmode, a socket folder) work as usual.
        try:
            return await asyncpg.connect(self.dsn, timeout=5)
        except (OSError, asyncpg.PostgresError) as error:
            raise DatabaseDownError from error

    async def close(self) -> None:
        await self.engine.dispose()
