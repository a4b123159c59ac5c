"""Keeps the warnings and errors of this process in PostgreSQL. Whoever logs never waits for that."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from threading import Lock

from sqlalchemy import delete, insert, select

from citewell.core.observing import current_origin
from citewell.core.secrets import SecretBox
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.log_tables import Level, SystemRecord

MOST_KEPT = 20_000
MOST_WAITING = 500
_PAUSE_SECONDS = 0.5
_WAIT_SECONDS = 10
_LAST_WAIT_SECONDS = 1
_LONGEST_MESSAGE = 2000
_LONGEST_TRACE = 10_000
_TOO_MANY = "More went wrong than could be kept here. The output of the process has it all."

_is_writing: ContextVar[bool] = ContextVar("is_writing", default=False)


@dataclass
class _Line:
    created_at: datetime
    level: Level
    source: str
    message: str
    trace: str | None
    count: int = 1


class SystemLog(logging.Handler):
    def __init__(self, database: Database, secrets: SecretBox) -> None:
        super().__init__(logging.WARNING)
        self._database = database
        self._secrets = secrets
        self._waiting: dict[tuple[str, str], _Line] = {}
        self._waiting_lock = Lock()

    def emit(self, record: logging.LogRecord) -> None:
        """From any thread."""
        # What goes wrong in writing must not become more to write.
        if _is_writing.get():
            return
        try:
            self._keep([self._line(record)])
        except Exception:
            self.handleError(record)

    async def write(self, seconds: float = _WAIT_SECONDS) -> None:
        """What cannot be written waits for the next time."""
        with self._waiting_lock:
            lines, self._waiting = list(self._waiting.values()), {}
        if not lines:
            return
        newest_dropped = select(SystemRecord.id).order_by(SystemRecord.id.desc()).offset(MOST_KEPT).limit(1)
        try:
            with _writing(), suppress(Exception):
                async with asyncio.timeout(seconds), self._database.begin() as session:
                    await session.execute(insert(SystemRecord), [asdict(line) for line in lines])
                    await session.execute(
                        delete(SystemRecord).where(SystemRecord.id <= newest_dropped.scalar_subquery())
                    )
                lines = []
        finally:
            self._keep(lines)

    def _line(self, record: logging.LogRecord) -> _Line:
        error = record.exc_info[1] if record.exc_info else None
        trace = "".join(traceback.format_exception(error))[-2 * _LONGEST_TRACE :] if error else None
        heading = f"Request {request_id}\n" if (request_id := current_origin().request_id) else ""
        return _Line(
            datetime.fromtimestamp(record.created, UTC),
            "error" if record.levelno >= logging.ERROR else "warning",
            record.name.removeprefix("citewell.").partition(".")[0],
            # Cut again after masking, so that half of a secret is not left at the edge.
            self._secrets.hide(storable(record.getMessage()[: 2 * _LONGEST_MESSAGE]))[:_LONGEST_MESSAGE],
            trace and heading + self._secrets.hide(storable(trace))[-_LONGEST_TRACE:],
        )

    def _keep(self, lines: list[_Line]) -> None:
        with self._waiting_lock:
            for line in lines:
                if len(self._waiting) >= MOST_WAITING and (line.source, line.message) not in self._waiting:
                    line = _Line(line.created_at, "warning", "console", _TOO_MANY, None, line.count)
                if (kept := self._waiting.setdefault((line.source, line.message), line)) is not line:
                    kept.count += line.count


@asynccontextmanager
async def keeping_system_log(database: Database, secrets: SecretBox) -> AsyncIterator[None]:
    log = SystemLog(database, secrets)
    logging.getLogger().addHandler(log)
    writer = asyncio.create_task(_write_on(log))
    try:
        yield
    finally:
        logging.getLogger().removeHandler(log)
        writer.cancel()
        await asyncio.wait([writer])
        await log.write(_LAST_WAIT_SECONDS)


async def _write_on(log: SystemLog) -> None:
    while True:
        await asyncio.sleep(_PAUSE_SECONDS)
        await log.write()


@contextmanager
def _writing() -> Iterator[None]:
    token = _is_writing.set(True)
    try:
        yield
    finally:
        _is_writing.reset(token)
