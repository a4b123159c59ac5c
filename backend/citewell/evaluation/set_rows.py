"""Reading the rows that sets and their runs share."""

from uuid import UUID

import msgspec
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import NotFoundError
from citewell.db.question_set_tables import QuestionRow, SetRow, SetRunRow
from citewell.evaluation.proposals import Proposal
from citewell.evaluation.shapes import QuestionForm, SetRun, Summary


async def held_set(session: AsyncSession, set_id: UUID) -> SetRow:
    """Until the transaction ends, nobody else changes it."""
    if (row := await session.get(SetRow, set_id, with_for_update={"key_share": True})) is None:
        raise missing_set()
    return row


async def forms_of(session: AsyncSession, set_id: UUID) -> list[QuestionForm]:
    query = select(QuestionRow.form).where(QuestionRow.set_id == set_id).order_by(QuestionRow.position)
    return [msgspec.convert(form, QuestionForm) for form in await session.scalars(query)]


def describe_run(row: SetRunRow) -> SetRun:
    summary = msgspec.convert(row.summary, Summary) if row.summary else None
    return SetRun(
        id=row.id,
        set_id=row.set_id,
        status=row.status,
        done=row.done,
        total=row.total,
        user=row.username,
        collections=row.collections,
        proposal=msgspec.convert(row.proposal, Proposal).shown() if row.proposal else None,
        error=row.error,
        created_at=row.created_at,
        ended_at=row.ended_at,
        **(msgspec.structs.asdict(summary) if summary else {}),
    )


def missing_set() -> NotFoundError:
    return NotFoundError("That question set does not exist. It may have been deleted.")
