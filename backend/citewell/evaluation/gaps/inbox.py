"""The gaps as an admin sees them, and dismissing or reopening one."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, case, exists, func, select, true
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased

from citewell.core.answers import Citation, Reply
from citewell.core.errors import NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.feedback_tables import Gap, GapAnswer, GapQuestion, Rating
from citewell.db.paging import Window, fetch_page
from citewell.evaluation.gaps.rechecks import recheck_soon
from citewell.evaluation.gaps.written import MAX_QUESTIONS, written_for_gap
from citewell.evaluation.verdicts import shown_text
from citewell.runs.shortfalls import quotes_of

GapStatus = Literal["open", "closed", "dismissed"]
GapOrder = Literal["count", "latest"]

_COMMENTS_SHOWN = 3


class FoundAnswer(Shape, frozen=True):
    text: str
    citations: list[Citation]


class AskedQuestion(Shape, frozen=True):
    text: str
    run_id: UUID
    """The latest time that it was asked."""
    count: int
    open: int
    """How many of those times still have no answer. Askers differ in what they may read."""
    rejected_answer: str | None
    comments: list[str]
    answer: FoundAnswer | None


class GapInfo(Shape, frozen=True):
    id: UUID
    status: GapStatus
    count: int
    refusals: int
    thumbs_down: int
    last_asked_at: datetime
    checked_at: datetime | None
    """When it was last asked again."""
    written_answer_id: UUID | None
    questions: list[AskedQuestion]
    """Its commonest wordings, those without an answer first."""


class GapInbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(self, status: GapStatus, order: GapOrder, search: str | None, window: Window) -> Page[GapInfo]:
        count, latest = func.count(), func.max(GapQuestion.created_at)
        state = case((Gap.is_dismissed, "dismissed"), (func.count(GapAnswer.run_id) == count, "closed"), else_="open")
        tallies = count, count.filter(GapQuestion.is_refused), count.filter(GapQuestion.is_disliked)
        query = (
            select(Gap.id, state, *tallies, latest, func.max(GapQuestion.checked_at), written_for_gap())
            .select_from(Gap)
            .join(GapQuestion)
            .outerjoin(GapAnswer)
            .where(*map(_mentions, storable(search or "").split()))
            .group_by(Gap.id)
            .having(state == status)
            .order_by(*([count.desc()] if order == "count" else []), latest.desc(), Gap.id)
        )
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
            questions = await _questions_of(session, [row[0] for row in rows])
        # A gap can lose its last question between the two reads.
        return Page([GapInfo(*row, questions[row[0]]) for row in rows if questions[row[0]]], total)

    async def dismiss(self, gap_id: UUID) -> None:
        async with self._database.begin() as session:
            (await _locked(session, gap_id)).is_dismissed = True

    async def reopen(self, gap_id: UUID) -> None:
        """Reopening a closed gap rejects its answers, as a thumbs-down would."""
        answered = select(GapQuestion, GapAnswer).join(GapAnswer).where(GapQuestion.gap_id == gap_id)
        async with self._database.begin() as session:
            gap = await _locked(session, gap_id)
            if gap.is_dismissed:
                gap.is_dismissed = False
                await session.flush()
                await recheck_soon(session)
                return
            for question, answer in (await session.execute(answered.order_by(GapQuestion.run_id))).all():
                quotes = quotes_of(msgspec.convert(answer.reply, Reply))
                question.rejected_quotes, question.rejected_at = [*question.rejected_quotes, *quotes], answer.created_at
                await session.delete(answer)

    async def recheck(self) -> None:
        async with self._database.begin() as session:
            await recheck_soon(session)


async def _locked(session: AsyncSession, gap_id: UUID) -> Gap:
    if (gap := await session.get(Gap, gap_id, with_for_update={"key_share": True})) is None:
        raise NotFoundError("That gap does not exist any more. Reload the list.")
    return gap


def _mentions(word: str) -> ColumnElement[bool]:
    other = aliased(GapQuestion)
    return exists().where(other.gap_id == Gap.id, other.text.icontains(word, autoescape=True))


async def _questions_of(session: AsyncSession, gap_ids: Sequence[UUID]) -> dict[UUID, list[AskedQuestion]]:
    def newest(column: Any, where: ColumnElement[bool]) -> Any:
        return func.array_agg(aggregate_order_by(column, GapQuestion.created_at.desc())).filter(where)

    count, unanswered = func.count(), func.count().filter(GapAnswer.run_id.is_(None))
    order = unanswered == 0, count.desc(), func.min(GapQuestion.created_at)
    wordings = (
        select(
            GapQuestion.gap_id,
            newest(GapQuestion.text, true())[1].label("text"),
            newest(GapQuestion.run_id, true())[1].label("run_id"),
            count.label("asked"),
            unanswered.label("unanswered"),
            newest(Rating.answer, Rating.outcome == "answered")[1].label("rejected"),
            newest(Rating.comment, Rating.comment != "")[1:_COMMENTS_SHOWN].label("comments"),
            newest(GapAnswer.run_id, GapAnswer.run_id.is_not(None))[1].label("answered_run"),
            func.row_number().over(partition_by=GapQuestion.gap_id, order_by=order).label("place"),
        )
        .outerjoin(GapAnswer)
        .outerjoin(Rating, (Rating.run_id == GapQuestion.run_id) & (Rating.thumb == "down"))
        .where(GapQuestion.gap_id.in_(gap_ids))
        .group_by(GapQuestion.gap_id, GapQuestion.wording)
        .subquery()
    )
    shown = select(wordings, GapAnswer.reply).outerjoin(GapAnswer, GapAnswer.run_id == wordings.c.answered_run)
    questions: dict[UUID, list[AskedQuestion]] = defaultdict(list)
    for row in await session.execute(shown.where(wordings.c.place <= MAX_QUESTIONS).order_by(wordings.c.place)):
        reply = msgspec.convert(row.reply, Reply) if row.reply else None
        answer = FoundAnswer(shown_text(reply.answer).strip(), reply.citations) if reply else None
        questions[row.gap_id].append(
            AskedQuestion(row.text, row.run_id, row.asked, row.unanswered, row.rejected, row.comments or [], answer)
        )
    return questions
