"""One version of one document on its way into the index. Every write is fenced: it holds only for that version."""

import logging
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, and_, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.observing import note
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Document

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The document was deleted, uploaded again, or finished by another worker."""


@dataclass(frozen=True)
class Ticket:
    database: Database
    document_id: UUID
    version: int

    async def lock(self, session: AsyncSession) -> Document:
        document = await session.scalar(select(Document).where(self._fence()).with_for_update())
        if document is None:
            raise SupersededError
        return document

    async def attempts(self) -> int:
        async with self.database.session() as session:
            return await session.scalar(select(Document.attempts).where(self._fence())) or 0

    async def start(self) -> Document:
        """Counted before the work, because a worker that is killed cannot count afterwards."""
        return await self._update(status="processing", progress=0.0, error=None, attempts=Document.attempts + 1)

    async def report(self, progress: float) -> None:
        await self._update(progress=progress)

    async def hand_back(self, reason: str | None = None) -> None:
        """Takes back the attempt, which ended through no fault of the file's."""
        attempts = func.greatest(Document.attempts - 1, 0)
        await self._update(status="queued", progress=0.0, error=reason, attempts=attempts)

    async def blame(self, attempts: int) -> None:
        await self._update(attempts=Document.attempts + attempts)

    async def fail(self, reason: str) -> None:
        document = await self._update(status="failed", progress=0.0, error=reason)
        note("document", "failed")
        logger.warning("The document %r failed: %r", document.name, reason)

    async def _update(self, **values: Any) -> Document:
        change = update(Document).where(self._fence()).values(updated_at=func.now(), **values)
        async with self.database.begin() as session:
            document: Document | None = await session.scalar(change.returning(Document))
        if document is None:
            raise SupersededError
        return document

    def _fence(self) -> ColumnElement[bool]:
        return and_(
            Document.id == self.document_id,
            Document.version == self.version,
            Document.status.in_(["queued", "processing"]),
        )
