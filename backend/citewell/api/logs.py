"""The audit log and the system log."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated, Literal

from litestar import Controller, get
from litestar.di import NamedDependency, Provide
from litestar.params import FromQuery, QueryParameter, SkipValidation
from litestar.response import Stream

from citewell.api.access import ADMINS
from citewell.api.dependencies import TheBackend, TheWindow
from citewell.console.logs import AuditEntry, LogFilter, SystemEntry, audit_log, system_log
from citewell.core.shapes import Page
from citewell.db.log_tables import Level

Words = Annotated[str | None, QueryParameter(max_length=200)]
TheFilter = NamedDependency[SkipValidation[LogFilter]]


async def _audit_filter(
    *,
    since: FromQuery[datetime | None] = None,
    until: FromQuery[datetime | None] = None,
    text: Words = None,
    actor: Words = None,
    action: Words = None,
    outcome: FromQuery[Literal["ok", "refused", "failed", "stopped"] | None] = None,
) -> LogFilter:
    return LogFilter(since, until, text, {"actor": actor, "action": action, "outcome": outcome})


async def _system_filter(
    since: FromQuery[datetime | None] = None,
    until: FromQuery[datetime | None] = None,
    text: Words = None,
    level: FromQuery[Level | None] = None,
    source: Words = None,
) -> LogFilter:
    return LogFilter(since, until, text, {"level": level, "source": source})


class AuditLogController(Controller):
    path = "/admin/logs/audit"
    tags = ("Logs",)
    opt = ADMINS
    dependencies = {"wanted": Provide(_audit_filter)}  # noqa: RUF012

    @get(operation_id="listAuditLog")
    async def page(self, backend: TheBackend, wanted: TheFilter, window: TheWindow) -> Page[AuditEntry]:
        """Newest first, from `since` up to but not including `until`."""
        return await audit_log(backend.database).page(wanted, window)

    @get("/actions", operation_id="listAuditActions")
    async def actions(self, backend: TheBackend) -> Page[str]:
        """Those that the log holds."""
        return await audit_log(backend.database).values_of("action")

    @get("/export", media_type="text/csv", operation_id="exportAuditLog", audited=True)
    async def export(self, backend: TheBackend, wanted: TheFilter) -> Stream:
        return csv_download("audit-log.csv", audit_log(backend.database).as_csv(wanted))


class SystemLogController(Controller):
    path = "/admin/logs/system"
    tags = ("Logs",)
    opt = ADMINS
    dependencies = {"wanted": Provide(_system_filter)}  # noqa: RUF012

    @get(operation_id="listSystemLog")
    async def page(self, backend: TheBackend, wanted: TheFilter, window: TheWindow) -> Page[SystemEntry]:
        """Newest first, from `since` up to but not including `until`."""
        return await system_log(backend.database).page(wanted, window)

    @get("/sources", operation_id="listSystemSources")
    async def sources(self, backend: TheBackend) -> Page[str]:
        """Those that the log holds."""
        return await system_log(backend.database).values_of("source")

    @get("/export", media_type="text/csv", operation_id="exportSystemLog", audited=True)
    async def export(self, backend: TheBackend, wanted: TheFilter) -> Stream:
        return csv_download("system-log.csv", system_log(backend.database).as_csv(wanted))


def csv_download(name: str, content: AsyncIterator[bytes]) -> Stream:
    return Stream(content, media_type="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}"'})
