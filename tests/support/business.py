"""Real databases of each engine, made from a few statements."""

import getpass
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import asyncpg
import pymysql
from msgspec.structs import replace
from sqlalchemy import make_url

from citewell.business_data.engines import Engine, connect
from citewell.business_data.guard import guard
from citewell.business_data.schema import Schema
from citewell.core.config import Config
from citewell.embedded.conda import install

DIALECTS = ("postgres", "mysql", "sqlite")


@contextmanager
def running_mysql():
    """Gives the path of its socket."""
    program = install("mysql", ("mysql-server 9.*",), cache=Config().cache) / "bin" / "mysqld"
    # Not pytest's folder, whose path is too long for a socket.
    folder = Path(tempfile.mkdtemp(prefix="citewell-mysql-", dir="/tmp"))
    socket = folder / "socket"
    command = [
        program,
        "--no-defaults",
        f"--user={getpass.getuser()}",
        f"--datadir={folder / 'data'}",
        f"--log-error={folder / 'mysql.log'}",
        "--innodb-redo-log-capacity=8M",
        "--innodb-buffer-pool-size=32M",
        "--innodb-flush-method=nosync",
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-doublewrite=OFF",
        "--innodb-use-native-aio=OFF",
        "--performance-schema=OFF",
        "--skip-log-bin",
        "--auto-generate-certs=OFF",
        "--sha256-password-auto-generate-rsa-keys=OFF",
    ]
    try:
        subprocess.run([*command, "--initialize-insecure"], check=True)
        server = subprocess.Popen([*command, "--skip-networking", "--mysqlx=OFF", f"--socket={socket}"])
        try:
            while not socket.exists():
                assert server.poll() is None, (folder / "mysql.log").read_text()
                time.sleep(0.05)
            yield socket
        finally:
            server.kill()
            server.wait()
    finally:
        shutil.rmtree(folder)


def without(schema, *denied):
    """As a policy would narrow it. Each of `denied` is a table's or a column's name."""
    tables = [
        replace(table, columns=[column for column in table.columns if column.name not in denied])
        for table in schema.tables
        if table.name not in denied
    ]
    return replace(schema, tables=tables)


@dataclass
class Opened:
    url: str
    engine: Engine
    schema: Schema

    async def run(self, sql, *, max_rows=100, seconds=20):
        return await self.engine.run(guard(sql, self.schema, max_rows=max_rows), seconds=seconds)


class BusinessDatabases:
    """`await make(dialect, *statements)` gives the URL of a new database, for a login that may write."""

    def __init__(self, postgres, mysql_socket, folder, cleanup):
        self._postgres = postgres
        self._mysql_socket = mysql_socket
        self._cleanup = cleanup
        self.folder = folder

    async def make(self, dialect, *statements):
        name = f"business_{uuid4().hex[:12]}"
        if dialect == "postgres":
            url = await self._cleanup.enter_async_context(self._postgres.fresh("template0"))
        elif dialect == "mysql":
            server = f"mysql://root@/mysql?unix_socket={self._mysql_socket()}"
            await self.execute(server, f"CREATE DATABASE {name}")
            url = server.replace("@/mysql", f"@/{name}")
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            url = f"sqlite:///{name}.db"
        await self.execute(url, *statements)
        return url

    async def open(self, dialect, *statements):
        url = await self.make(dialect, *statements)
        engine = connect(url, databases_folder=self.folder)
        return Opened(url, engine, await engine.inspect())

    async def execute(self, url, *statements):
        """Around the guard. Gives the rows of the last statement."""
        address = make_url(url)
        rows = []
        if address.drivername == "postgresql":
            connection = await asyncpg.connect(url)
            try:
                for statement in statements:
                    rows = await connection.fetch(statement)
            finally:
                await connection.close()
            return [tuple(row) for row in rows]
        if address.drivername == "mysql":
            socket = address.query["unix_socket"]
            connection = pymysql.connect(unix_socket=socket, user="root", database=address.database, ssl_disabled=True)
        else:
            connection = sqlite3.connect(self.folder / address.database)
        with closing(connection):
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
                rows = list(cursor.fetchall())
            connection.commit()
        return rows


@asynccontextmanager
async def business_databases(request, postgres, folder):
    async with AsyncExitStack() as cleanup:
        yield BusinessDatabases(postgres, lambda: request.getfixturevalue("mysql_socket"), folder, cleanup)
