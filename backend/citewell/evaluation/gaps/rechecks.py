"""The job that asks open questions again after an ingestion, each as its asker, and keeps the answers that they get."""

import asyncio
import time
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, delete, exists, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.assistant.data.desk import Where
from citewell.assistant.rehearser import Rehearser
from citewell.core.answers import Reply
from citewell.core.errors import ForbiddenError, NotSignedInError
from citewell.db.connection import Database
from citewell.db.feedback_tables import Gap, GapAnswer, GapQuestion
from citewell.db.knowledge_tables import Document
from citewell.jobs.queue import add_job_once
from citewell.models.registry import Models
from citewell.models.stand_ins import StandIns
from citewell.runs.saved_callers import SavedCallers
from citewell.runs.shortfalls import Asker, quotes_of

RECHECK_JOB = "recheck-gaps"
_QUIET = timedelta(seconds=2)
_LONGEST_WAIT = timedelta(minutes=10)
MOST_ASKED = 500


async def follow_ingestion(session: AsyncSession, document: Document) -> None:
    """What an earlier version answered is open again until this one has answered it too."""
    await session.execute(delete(GapAnswer).where(GapAnswer.document_id == document.id))
    await recheck_soon(session)


async def recheck_soon(session: AsyncSession) -> None:
    if await session.scalar(select(GapQuestion.run_id).where(_is_open()).limit(1)):
        await add_job_once(session, RECHECK_JOB, {"wanted": time.time()}, after=_QUIET)


class Rechecks:
    def __init__(self, database: Database, models: Models, callers: SavedCallers, rehearser: Rehearser) -> None:
        self._database = database
        self._models = models
        self._callers = callers
        self._rehearser = rehearser

    async def run(self, job: dict[str, Any]) -> None:
        """One pass. It stands back while files are being read, though not for ever."""
        async with self._database.session() as session:
            began = (await session.execute(select(func.now()))).scalar_one()
        patience_ends = job["wanted"] + _LONGEST_WAIT.total_seconds()
        for _ in range(MOST_ASKED):
            async with self._database.begin() as session:
                if time.time() < patience_ends and await _is_ingesting(session):
                    await add_job_once(session, RECHECK_JOB, job, after=_QUIET)
                    return
                if (question := await _take_next(session, began)) is None:
                    return
            started = time.monotonic()
            if reply := await self._answer(question):
                await self._close(question, reply)
            # Half of the time is left to others, and more of it the slower the models are.
            await asyncio.sleep(time.monotonic() - started)

    async def _answer(self, question: GapQuestion) -> Reply | None:
        asker = msgspec.convert(question.asker, Asker)
        try:
            caller = await self._callers.restore(asker.caller)
        except (ForbiddenError, NotSignedInError):
            return None
        where = Where(asker.collections, look_in="documents")
        rehearsed = await self._rehearser.ask(caller, question.text, where=where, stand_ins=StandIns({"chat": None}))
        return rehearsed.reply if rehearsed.reply.outcome == "answered" and rehearsed.reply.citations else None

    async def _close(self, question: GapQuestion, reply: Reply) -> None:
        cited = reply.citations[0]
        # A chat model may have refused the very passage that the reader would quote.
        distrusts_old = await self._models.chat() is not None
        source = select(Document).where(Document.id == cited.document_id, Document.live_version == cited.version)
        async with self._database.begin() as session:
            if (document := await session.scalar(source.with_for_update(read=True))) is None:
                return
            alike = select(GapQuestion).where(_is_like(question), _is_open()).order_by(GapQuestion.run_id)
            stored = {"document_id": document.id, "reply": msgspec.to_builtins(reply)}
            for each in (await session.scalars(alike.with_for_update(key_share=True))).all():
                newer_than = each.rejected_at or (each.created_at if distrusts_old else None)
                is_new = newer_than is None or document.updated_at > newer_than
                if is_new and not any(_repeats(quote, each.rejected_quotes) for quote in quotes_of(reply)[:1]):
                    await session.execute(
                        insert(GapAnswer).values(run_id=each.run_id, **stored).on_conflict_do_nothing()
                    )


def _repeats(quote: str, rejected: list[str]) -> bool:
    return any(f" {quote} " in f" {each} " for each in rejected)


async def _take_next(session: AsyncSession, began: datetime) -> GapQuestion | None:
    """Those that an admin has answered, then the longest unasked, so that a pass which stops short starves none."""
    is_due = or_(GapQuestion.checked_at.is_(None), GapQuestion.checked_at < began)
    order = Gap.document_id.is_(None), GapQuestion.checked_at.asc().nulls_first(), GapQuestion.created_at.desc()
    question = await session.scalar(
        select(GapQuestion).outerjoin(Gap).where(_is_open(), is_due).order_by(*order).limit(1)
    )
    if question:
        await session.execute(update(GapQuestion).where(_is_like(question)).values(checked_at=func.now()))
    return question


async def _is_ingesting(session: AsyncSession) -> bool:
    return bool(await session.scalar(select(exists().where(Document.status.in_(["queued", "processing"])))))


def _is_open() -> ColumnElement[bool]:
    is_dismissed = exists().where(Gap.id == GapQuestion.gap_id, Gap.is_dismissed).correlate(GapQuestion)
    return ~is_dismissed & ~exists().where(GapAnswer.run_id == GapQuestion.run_id)


def _is_like(question: GapQuestion) -> ColumnElement[bool]:
    return (GapQuestion.wording == question.wording) & (GapQuestion.asker == question.asker)
