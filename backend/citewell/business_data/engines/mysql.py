"""MySQL and MariaDB."""

import math
import re
import ssl
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from decimal import Decimal
from functools import cached_property
from typing import Any

import pymysql
import sqlalchemy
from pymysql.constants import ER, FIELD_TYPE
from pymysql.cursors import SSCursor
from sqlalchemy import URL, StaticPool
from sqlalchemy.exc import DBAPIError

from citewell.business_data.engines.cells import MAX_CELL_CHARACTERS, RowCollector, Rows
from citewell.business_data.engines.engine import CONNECT_SECONDS, INSPECT_SECONDS, Engine
from citewell.business_data.engines.errors import QueryError, QueryTimeoutError, rejected, unreachable
from citewell.business_data.engines.inspection import joins_among, read_readable_tables
from citewell.business_data.engines.threads import Result, in_thread
from citewell.business_data.guard import GuardedSql
from citewell.business_data.schema import Schema
from citewell.core.results import CellKind

_NUMBERS: dict[int, Callable[[Any], object]] = {
    **dict.fromkeys((FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG), int),
    **dict.fromkeys((FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE), float),
    **dict.fromkeys((FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL), Decimal),
    FIELD_TYPE.YEAR: int,
    FIELD_TYPE.BIT: int.from_bytes,
}
# Without the driver's own decoders, dates and times stay as the server writes them.
_CONVERTERS: dict[Any, Any] = dict([*pymysql.converters.encoders.items(), *_NUMBERS.items()])
_DATES = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)
_TIMED_OUT = (3024, 1969)  # MySQL's code, and MariaDB's.
_CLIENT_ERRORS = range(2000, 3000)
_READING_GRANT = re.compile(r"GRANT ((SELECT|USAGE|SHOW VIEW|SHOW DATABASES)( \([^)]*\))?(, )?)+ ON ")
# Other modes change how quotes and backslashes are read, which the guard's quoting relies on.
_SETTINGS = """
    SET SESSION sql_mode = IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', ''),
    group_concat_max_len = {cell_bytes}, {timeout}
"""


class _Connection(pymysql.Connection):
    _read_timeout: float

    def _create_ssl_ctx(self, given: object) -> ssl.SSLContext:
        # Where TLS is only preferred, the driver would load the system's certificates for each query, and use none.
        return given if isinstance(given, ssl.SSLContext) else _unverified_tls()


class MysqlEngine(Engine):
    def __init__(self, url: URL) -> None:
        super().__init__()
        self._url = url

    async def _inspect(self) -> Schema:
        return await self._reading(self._read_schema, INSPECT_SECONDS)

    async def _run(self, guarded: GuardedSql, seconds: float) -> Rows:
        def fetch(connection: pymysql.Connection) -> Rows:
            collector = RowCollector(guarded.max_rows)
            with connection.cursor(SSCursor) as cursor:
                cursor.execute(guarded.statement)
                columns = [(column[0], column[1]) for column in cursor.description]
                while (values := cursor.fetchone()) is not None and collector.add(values):
                    pass
            kinds = [_kind(code) for _, code in columns]
            return Rows([name for name, _ in columns], kinds, collector.rows, collector.is_cut)

        return await self._reading(fetch, seconds)

    async def _can_write(self) -> bool:
        def has_other_grants(connection: pymysql.Connection) -> bool:
            cursor = connection.cursor()
            cursor.execute("SHOW GRANTS")
            grants = [grant for (grant,) in cursor.fetchall() if grant.startswith("GRANT ") and " ON " in grant]
            return not all(_READING_GRANT.match(grant) for grant in grants)

        return await self._reading(has_other_grants, INSPECT_SECONDS)

    def _read_schema(self, connection: pymysql.Connection) -> Schema:
        engine = sqlalchemy.create_engine("mysql+pymysql://", creator=lambda: connection, poolclass=StaticPool)
        with engine.connect() as wrapped:
            inspector = sqlalchemy.inspect(wrapped)
            tables, joins = read_readable_tables(inspector)
        default = self._url.database or ""
        return Schema(dialect="mysql", tables=tables, joins=joins_among(tables, joins), default_namespace=default)

    async def _reading(self, work: Callable[[pymysql.Connection], Result], seconds: float) -> Result:
        stopped = threading.Event()
        running: list[int] = []

        def run() -> Result:
            try:
                with closing(self._connect(seconds + CONNECT_SECONDS)) as connection:
                    cursor = connection.cursor()
                    cursor.execute(_settings(connection.get_server_info(), seconds))
                    # For the session, since DROP would end a single read-only transaction and then run.
                    cursor.execute("SET SESSION TRANSACTION READ ONLY")
                    running.append(connection.thread_id())  # type: ignore[no-untyped-call]
                    if stopped.is_set():
                        raise QueryTimeoutError(seconds)
                    return work(connection)
            except (pymysql.Error, DBAPIError, UnicodeError) as error:
                raise self._explained(getattr(error, "orig", error), seconds) from None

        def stop() -> None:
            stopped.set()
            for thread_id in running:
                with suppress(pymysql.Error, QueryError), closing(self._connect(CONNECT_SECONDS)) as connection:
                    connection.cursor().execute(f"KILL {thread_id:d}")

        return await in_thread(run, stop=stop)

    def _connect(self, read_seconds: float) -> pymysql.Connection:
        url = self._url
        try:
            connection = _Connection(
                host=url.host,
                port=url.port or 3306,
                unix_socket=url.query.get("unix_socket"),
                user=url.username,
                password=(url.password or "").encode(),
                database=url.database,
                charset="utf8mb4",
                conv=_CONVERTERS,
                connect_timeout=CONNECT_SECONDS,
                read_timeout=CONNECT_SECONDS,
                write_timeout=CONNECT_SECONDS,
                ssl=self._tls,
                ssl_disabled=url.query.get("sslmode") == "disable",
            )
        except (pymysql.Error, OSError, ValueError) as error:
            raise unreachable(error.args[-1] if error.args else "", url.password) from None
        # A silent server must fail quickly and a slow query must not, and the driver has one setting for both.
        connection._read_timeout = read_seconds
        return connection

    @cached_property
    def _tls(self) -> ssl.SSLContext | None:
        authority = self._url.query.get("sslrootcert")
        mode = self._url.query.get("sslmode", "verify-ca" if authority else "prefer")
        if mode in ("disable", "allow", "prefer"):
            return None
        if mode == "require" and not authority:
            return _unverified_tls()
        context = ssl.create_default_context(cafile=str(authority) if authority else None)
        context.check_hostname = mode == "verify-full"
        # The certificates that MySQL makes for itself lack extensions that newer Pythons ask for.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context

    def _explained(self, error: Exception, seconds: float) -> QueryError:
        if not isinstance(error, pymysql.Error):
            return rejected("a value is not valid text")
        code, cause = error.args if len(error.args) == 2 else (0, error)
        if code in _TIMED_OUT:
            return QueryTimeoutError(seconds)
        if code in _CLIENT_ERRORS or code in (0, ER.SERVER_SHUTDOWN):
            return unreachable(cause, self._url.password)
        return rejected(cause)


def _unverified_tls() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _settings(server: str, seconds: float) -> str:
    is_mariadb = "MariaDB" in server
    timeout = f"max_statement_time = {seconds:f}" if is_mariadb else f"max_execution_time = {math.ceil(seconds * 1000)}"
    return _SETTINGS.format(cell_bytes=4 * MAX_CELL_CHARACTERS + 4, timeout=timeout)


def _kind(code: int) -> CellKind:
    return "number" if code in _NUMBERS else "date" if code in _DATES else "text"
