"""Who did what, to what, and how it went."""

import asyncio
import logging
from collections.abc import Mapping
from uuid import UUID

from sqlalchemy import select

from citewell.accounts.refusals import Refusals
from citewell.accounts.users import Account
from citewell.core.secrets import SecretBox
from citewell.core.text import storable
from citewell.db.account_tables import AuditRecord
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page

_LONGEST_TEXT = 20_000
_LONGEST_TARGET = 500
_WAIT_SECONDS = 10

logger = logging.getLogger(__name__)


class Audit:
    def __init__(self, database: Database, secrets: SecretBox) -> None:
        self._database = database
        self._secrets = secrets
        self.refusals = Refusals()

    async def record(
        self,
        actor: Account | str,
        action: str,
        *,
        target: str,
        target_id: UUID | None = None,
        outcome: str,
        duration_ms: int | None = None,
        detail: Mapping[str, object],
        address: str | None = None,
    ) -> None:
        """An actor who has no account is given by a word. It never raises, since what it tells of has happened."""
        entry = AuditRecord(
            actor_id=None if isinstance(actor, str) else actor.id,
            actor=actor if isinstance(actor, str) else actor.username,
            address=address,
            action=action,
            target=self._text(target)[:_LONGEST_TARGET],
            target_id=target_id,
            outcome=outcome,
            duration_ms=duration_ms,
            detail=self._clean(detail),
        )
        told = f"{action} by {entry.actor} on {entry.target!r} ({outcome})"
        try:
            async with asyncio.timeout(_WAIT_SECONDS), self._database.begin() as session:
                session.add(entry)
        except Exception as error:
            logger.error("The audit log could not be written (%s), and lacks: %s", type(error).__name__, told)

    async def about(self, target_id: UUID, action: str, window: Window) -> tuple[list[AuditRecord], int]:
        """Newest first, with how many there are in all."""
        query = select(AuditRecord).where(AuditRecord.target_id == target_id, AuditRecord.action == action)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query.order_by(AuditRecord.id.desc()), window)
        return [entry for (entry,) in rows], total

    def _clean(self, value: object) -> object:
        match value:
            case str():
                return self._text(value)
            case Mapping():
                return {self._text(key): self._clean(item) for key, item in value.items()}
            case list():
                return [self._clean(item) for item in value]
        return value

    def _text(self, text: str) -> str:
        return self._secrets.hide(storable(text[:_LONGEST_TEXT]))
