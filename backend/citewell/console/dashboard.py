"""How much is asked, how well and how fast it is answered, and what waits to be read."""

from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ARRAY, DateTime, Row, func, literal, select
from sqlalchemy.dialects.postgresql import array
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import InvalidInputError
from citewell.core.shapes import Shape
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Document
from citewell.db.log_tables import RunFigures


class Figures(Shape, frozen=True):
    questions: int
    answered: int
    not_found: int
    failed: int
    answered_share: float | None
    """Of all questions, from 0 to 1."""
    p50_ms: int | None
    p95_ms: int | None
    input_tokens: int
    output_tokens: int


class Day(Shape, frozen=True):
    day: date
    figures: Figures


class Ingestion(Shape, frozen=True):
    queued: int
    processing: int
    ready: int
    failed: int


class Dashboard(Shape, frozen=True):
    total: Figures
    days: list[Day]
    """Oldest first, ending today, with none left out."""
    ingestion: Ingestion


_NONE = Figures(0, 0, 0, 0, None, None, None, 0, 0)
_FIGURES = (
    func.count(),
    *(func.count().filter(RunFigures.outcome == outcome) for outcome in ("answered", "not_found", "failed")),
    func.sum(RunFigures.input_tokens),
    func.sum(RunFigures.output_tokens),
    func.percentile_disc(array([0.5, 0.95]))
    .within_group(RunFigures.duration_ms)
    .cast(ARRAY(RunFigures.duration_ms.type)),
)


async def read_dashboard(database: Database, *, days: int, time_zone: str) -> Dashboard:
    zone = _zone(time_zone)
    today = datetime.now(zone).date()
    dates = [today - timedelta(days=ago) for ago in reversed(range(days))]
    # The days begin where Python says, since PostgreSQL may know other zones.
    starts = [datetime.combine(day, time(), zone) for day in dates]
    number = func.width_bucket(RunFigures.created_at, literal(starts, ARRAY(DateTime(timezone=True))))
    query = select(number, *_FIGURES).where(RunFigures.created_at >= starts[0]).group_by(func.rollup(number))
    async with database.session() as session:
        by_number = {row[0]: _figures(row) for row in await session.execute(query)}
        ingestion = await _ingestion(session)
    listed = [Day(day, by_number.get(n, _NONE)) for n, day in enumerate(dates, 1)]
    return Dashboard(by_number[None], listed, ingestion)


def _figures(row: Row[*tuple[Any, ...]]) -> Figures:
    _, questions, answered, not_found, failed, read, written, latency = row
    share = answered / questions if questions else None
    p50, p95 = latency or (None, None)
    return Figures(questions, answered, not_found, failed, share, p50, p95, int(read or 0), int(written or 0))


async def _ingestion(session: AsyncSession) -> Ingestion:
    counts = await session.execute(select(Document.status, func.count()).group_by(Document.status))
    return Ingestion(**dict.fromkeys(Ingestion.__struct_fields__, 0) | {str(status): n for status, n in counts})


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise InvalidInputError("That time zone is not known. Give one like Europe/Paris or UTC.") from error
