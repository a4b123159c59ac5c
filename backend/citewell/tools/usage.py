"""How often each tool ran and failed, as the audit log tells it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ARRAY, Text, any_, func, literal, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.shapes import Shape
from citewell.db.account_tables import AuditRecord

_PERIOD = timedelta(days=30)


class ToolUsage(Shape, frozen=True):
    """Over the last 30 days."""

    calls: int = 0
    errors: int = 0
    mean_ms: int | None = None
    last_called_at: datetime | None = None
    last_error: str | None = None
    last_error_at: datetime | None = None


async def usage_of(session: AsyncSession, names: Sequence[str]) -> dict[str, ToolUsage]:
    log = AuditRecord
    failed = log.outcome == "failed"
    totals = (
        select(
            log.target,
            func.count().label("calls"),
            func.count().filter(failed).label("errors"),
            func.avg(log.duration_ms).label("mean"),
            func.max(log.created_at).label("latest"),
            func.max(log.id).filter(failed).label("last_failure"),
        )
        .where(log.action == "toolCall", log.outcome.in_(("ok", "failed", "stopped")))
        .where(log.created_at > func.now() - _PERIOD, log.target == any_(literal(list(names), ARRAY(Text))))
        .group_by(log.target)
        .subquery()
    )
    query = select(totals, log.detail["error"].astext.label("error"), log.created_at)
    rows = await session.execute(query.outerjoin_from(totals, log, log.id == totals.c.last_failure))
    return {
        row.target: ToolUsage(
            row.calls, row.errors, None if row.mean is None else round(row.mean), row.latest, row.error, row.created_at
        )
        for row in rows
    }
