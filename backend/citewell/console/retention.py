"""Deleting log entries and conversations that are older than the admin wants to keep, and uploads that no run took."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, select

from citewell.accounts.audit import Audit
from citewell.db.account_tables import AuditRecord
from citewell.db.connection import Database
from citewell.db.log_tables import SystemRecord
from citewell.db.outages import explain
from citewell.db.plan_upload_tables import PlanUpload
from citewell.db.run_tables import Conversation, Run
from citewell.db.settings_store import SettingsStore

_PAUSE_SECONDS = 30
# A conversation takes its runs, events, images and summary with it, so its batches are smaller.
_KINDS = (
    ("auditEntries", AuditRecord, AuditRecord.created_at, 2000),
    ("systemEntries", SystemRecord, SystemRecord.created_at, 2000),
    ("conversations", Conversation, Conversation.updated_at, 50),
)

logger = logging.getLogger(__name__)


def _spared(table: object) -> list[ColumnElement[bool]]:
    """A plan's run lies in a conversation of its own, and may wait for longer than conversations are kept."""
    goes_on = Run.conversation_id == Conversation.id, Run.is_plan, Run.result.is_(None)
    return [~exists().where(*goes_on)] if table is Conversation else []


async def keep_pruning(database: Database, settings: SettingsStore, audit: Audit) -> None:
    """Until cancelled."""
    while True:
        try:
            await prune(database, settings, audit)
        except Exception as error:
            if explain(error) is None:
                logger.exception("Old logs and conversations could not be deleted")
        await asyncio.sleep(_PAUSE_SECONDS)


async def prune(database: Database, settings: SettingsStore, audit: Audit) -> None:
    """Workers share the rows between them. Each batch obeys the setting as it then stands."""
    async with database.begin() as session:
        await session.execute(delete(PlanUpload).where(PlanUpload.expires_at < datetime.now(UTC)))
    deleted: dict[str, int] = {}
    for name, table, moment, batch in _KINDS:
        while days := (await settings.read()).retention_days:
            # By the hour, so that this leaves few entries of its own.
            limit = (datetime.now(UTC) - timedelta(days=days)).replace(minute=0, second=0, microsecond=0)
            old = (
                select(table.id)
                .where(moment < limit, *_spared(table))
                .limit(batch)
                .with_for_update(skip_locked=True)
                .cte()
            )
            async with database.begin() as session:
                removal = delete(table).where(table.id.in_(select(old.c.id))).returning(table.id)
                count = len((await session.scalars(removal)).all())
            if not count:
                break
            deleted[name] = deleted.get(name, 0) + count
    if deleted:
        await audit.record("(system)", "prune", target="", outcome="ok", detail=deleted)
