"""Empty, migrated databases, copied from one template."""

from contextlib import asynccontextmanager
from uuid import uuid4

import asyncpg
from sqlalchemy import make_url

from citewell.db.connection import Database
from citewell.db.migrate import migrate


class Databases:
    def __init__(self, url):
        self._url = url

    @classmethod
    async def prepare(cls, url):
        databases = cls(url)
        await databases.execute("ALTER SYSTEM SET fsync = off")
        await databases.execute("SELECT pg_reload_conf()")
        await databases.execute("CREATE DATABASE migrated")
        template = Database(databases._url_of("migrated"))
        await migrate(template)
        await template.close()
        return databases

    @asynccontextmanager
    async def fresh(self, template="migrated"):
        name = f"test_{uuid4().hex}"
        await self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        try:
            yield self._url_of(name)
        finally:
            await self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @asynccontextmanager
    async def outage(self, url):
        """Cut every connection to one database, and refuse new ones."""
        name = make_url(url).database
        await self.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        await self.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
        try:
            yield
        finally:
            await self.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    async def execute(self, sql):
        connection = await asyncpg.connect(self._url)
        try:
            await connection.execute(sql)
        finally:
            await connection.close()

    def _url_of(self, name):
        return make_url(self._url).set(database=name).render_as_string(hide_password=False)
