"""The databases that can be connected: PostgreSQL, MySQL or MariaDB, and SQLite."""

from pathlib import Path

from citewell.business_data.engines.addresses import read_address, sqlite_file
from citewell.business_data.engines.cells import Rows
from citewell.business_data.engines.engine import Engine
from citewell.business_data.engines.errors import QueryError, QueryTimeoutError, SourceDownError
from citewell.business_data.engines.mysql import MysqlEngine
from citewell.business_data.engines.postgres import PostgresEngine
from citewell.business_data.engines.sqlite import SqliteEngine

__all__ = ["Engine", "QueryError", "QueryTimeoutError", "Rows", "SourceDownError", "connect"]


def connect(url: str, *, databases_folder: Path) -> Engine:
    """Checks the URL only. Each use opens a connection of its own, so none inherits another's state."""
    dialect, address = read_address(url)
    if dialect == "sqlite":
        return SqliteEngine(sqlite_file(address, databases_folder), databases_folder)
    return PostgresEngine(address) if dialect == "postgres" else MysqlEngine(address)
