"""The only way by which SQL reaches a source: the guard, the engine, the audit log."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Literal, Protocol
from uuid import UUID

from msgspec import convert

from citewell.accounts.audit import Audit
from citewell.accounts.users import Account
from citewell.business_data.engines import Rows
from citewell.business_data.guard import RefusedSqlError, guard
from citewell.business_data.link import Link
from citewell.business_data.schema import Schema
from citewell.business_data.values import Run
from citewell.core.errors import CitewellError
from citewell.core.observing import note
from citewell.core.results import ResultTable
from citewell.core.shapes import Page, Shape
from citewell.db.paging import Window
from citewell.knowledge.access import AccessScope

Origin = Literal["plain", "model", "verified", "admin", "values"]
QueryOutcome = Literal["ok", "refused", "failed", "stopped"]

_ACTION = "query"


class Asker(Protocol):
    @property
    def account(self) -> Account | None: ...
    @property
    def scope(self) -> AccessScope: ...
    @property
    def address(self) -> str | None: ...
    @property
    def visitor_label(self) -> str | None: ...


def actor_of(caller: Asker) -> Account | str:
    return caller.account or caller.visitor_label or ("(operator)" if caller.scope.sees_private else "(guest)")


class LoggedQuery(Shape, frozen=True):
    id: int
    at: datetime
    actor: str
    """A username, or (guest), (operator) or (system)."""
    origin: Origin
    question: str
    sql: str
    outcome: QueryOutcome
    error: str | None
    rows: int
    duration_ms: int


class _Trace:
    def __init__(self) -> None:
        self.statements: list[str] = []
        self.rows = 0


class Queries:
    def __init__(self, source_id: UUID, name: str, link: Link, audit: Audit, *, seconds: float) -> None:
        self._source_id = source_id
        self._name = name
        self._link = link
        self._audit = audit
        self._seconds = seconds

    async def run(
        self, sql: str, schema: Schema, *, max_rows: int, caller: Asker, origin: Origin, question: str
    ) -> ResultTable:
        async with self._audited(actor_of(caller), caller.address, origin, question) as trace:
            shown, rows = await self._run(sql, schema, max_rows, trace)
        return ResultTable(shown, rows.columns, rows.rows, rows.kinds, rows.is_cut, self._name)

    @asynccontextmanager
    async def for_values(self) -> AsyncIterator[Run]:
        """One entry in the log for the whole pass, which may be thousands of queries."""
        async with self._audited("(system)", None, "values", "") as trace:

            async def run(sql: str, schema: Schema, max_rows: int) -> Rows:
                return (await self._run(sql, schema, max_rows, trace))[1]

            yield run

    async def _run(self, sql: str, schema: Schema, max_rows: int, trace: _Trace) -> tuple[str, Rows]:
        trace.statements.append(sql)
        guarded = await asyncio.to_thread(guard, sql, schema, max_rows=max_rows)
        trace.statements[-1] = guarded.shown
        rows = await (await self._link.engine()).run(guarded, seconds=self._seconds)
        trace.rows += len(rows.rows)
        return guarded.shown, rows

    @asynccontextmanager
    async def _audited(
        self, actor: Account | str, address: str | None, origin: Origin, question: str
    ) -> AsyncIterator[_Trace]:
        trace, started = _Trace(), time.monotonic()
        outcome: QueryOutcome = "stopped"
        reason = None
        try:
            yield trace
            outcome = "ok"
        except Exception as error:
            outcome = "refused" if isinstance(error, RefusedSqlError) else "failed"
            if outcome == "refused":
                note("guard", "sql")
            reason = str(error) if isinstance(error, CitewellError) else None
            raise
        finally:
            if trace.statements:
                sql = ";\n".join(trace.statements)
                await self._audit.record(
                    actor,
                    _ACTION,
                    target=self._name,
                    target_id=self._source_id,
                    outcome=outcome,
                    duration_ms=round(1000 * (time.monotonic() - started)),
                    detail={"origin": origin, "question": question, "sql": sql, "rows": trace.rows, "error": reason},
                    address=address,
                )


async def logged_queries(audit: Audit, source_id: UUID, window: Window) -> Page[LoggedQuery]:
    entries, total = await audit.about(source_id, _ACTION, window)
    items = [
        {"id": each.id, "at": each.created_at, "actor": each.actor, "outcome": each.outcome}
        | {"durationMs": each.duration_ms, **each.detail}
        for each in entries
    ]
    return Page(convert(items, list[LoggedQuery]), total)
