"""Who did what, to what, and how it went."""

from collections.abc import Mapping
from uuid import UUID

from sqlalchemy import select

from citewell.accounts.users import Account
from citewell.core.text import storable
from citewell.db.account_tables import AuditRecord
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page

_LONGEST_TEXT = 20_000


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def record(
        self,
        actor: Account | str,
        action: str,
        *,
        target: str,
        target_id: UUID | None = None,
        outcome: str,
        duration_ms: int | None = None,
        detail: Mapping[str, str | int | None],
    ) -> None:
        """An actor who has no account is given by a word. Nothing secret belongs in `detail`."""
        entry = AuditRecord(
            actor_id=None if isinstance(actor, str) else actor.id,
            actor=actor if isinstance(actor, str) else actor.username,
            action=action,
            target=target,
            target_id=target_id,
            outcome=outcome,
            duration_ms=duration_ms,
            detail={
                key: storable(value[:_LONGEST_TEXT]) if isinstance(value, str) else value
                for key, value in detail.items()
            },
        )
        async with self._database.begin() as session:
            session.add(entry)

    async def about(self, target_id: UUID, action: str, window: Window) -> tuple[list[AuditRecord], int]:
        """Newest first, with how many there are in all."""
        query = select(AuditRecord).where(AuditRecord.target_id == target_id, AuditRecord.action == action)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query.order_by(AuditRecord.id.desc()), window)
        return [entry for (entry,) in rows], total
