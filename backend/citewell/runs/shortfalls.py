"""Noting a question that was refused or rated down. All further work on it is a job's."""

import hashlib
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Reply
from citewell.core.text import storable
from citewell.db.feedback_tables import GapQuestion
from citewell.db.run_tables import Conversation, Run
from citewell.jobs.queue import add_job_once
from citewell.knowledge.terms import words_in
from citewell.runs.callers import Caller
from citewell.runs.live import LiveRun
from citewell.runs.saved_callers import SavedCaller

GROUP_JOB = "group-gaps"
_GATHERING = timedelta(seconds=1)


class Asker(msgspec.Struct, frozen=True):
    """All that asking a question again takes."""

    caller: SavedCaller
    collections: list[str]


def stored_asker(caller: Caller, collections: list[str] | None) -> dict[str, Any] | None:
    """None for the operator, who has no account to ask as. Guests are all alike, and nothing tells them apart."""
    if caller.scope.sees_private and not caller.account:
        return None
    who = SavedCaller(caller.account.id if caller.account else None, None, "en", None, None, caller.visitor)
    stored: dict[str, Any] = msgspec.to_builtins(Asker(who, sorted(map(storable, collections or ()))))
    return stored


async def note_refusal(session: AsyncSession, run: LiveRun) -> None:
    """Before the run's row is written, because deleting a conversation locks that first."""
    if not (run.asker and run.query):
        return
    began = select(Run.created_at).join(Conversation).where(Run.id == run.id, Run.status == "running")
    if asked_at := await session.scalar(began.with_for_update(read=True, key_share=True, of=Conversation)):
        row = insert(GapQuestion).values(
            _question(run.id, run.conversation_id, run.query, run.asker)
            | {"created_at": asked_at, "is_refused": True, "is_disliked": False, "rejected_quotes": []}
        )
        await session.execute(row.on_conflict_do_nothing())
        await group_soon(session)


async def note_dislike(session: AsyncSession, run: Run, reply: Reply) -> None:
    """No document can put a table from a data source right, so that is no gap."""
    if not (run.asker and run.query) or reply.table or reply.outcome not in {"answered", "not_found"}:
        return
    is_refused = reply.outcome == "not_found"
    row = insert(GapQuestion).values(
        _question(run.id, run.conversation_id, run.query, run.asker)
        | {"created_at": run.created_at, "is_refused": is_refused, "is_disliked": True}
        | {"rejected_quotes": quotes_of(reply), "rejected_at": None if is_refused else run.created_at}
    )
    await session.execute(row.on_conflict_do_update(index_elements=[GapQuestion.run_id], set_={"is_disliked": True}))
    await group_soon(session)


async def forget_dislike(session: AsyncSession, run_id: UUID) -> None:
    if question := await session.get(GapQuestion, run_id, with_for_update=True):
        if question.is_refused:
            question.is_disliked = False
        else:
            await session.delete(question)


async def forget_refusal(session: AsyncSession, run_id: UUID) -> None:
    await session.execute(delete(GapQuestion).where(GapQuestion.run_id == run_id, ~GapQuestion.is_disliked))


async def group_soon(session: AsyncSession) -> None:
    await add_job_once(session, GROUP_JOB, {}, after=_GATHERING)


def quotes_of(reply: Reply) -> list[str]:
    """As they are compared: a copy of a document with other spacing says nothing new."""
    return [" ".join(words_in(citation.quote)) for citation in reply.citations]


def _question(run_id: UUID, conversation_id: UUID, text: str, asker: dict[str, Any]) -> dict[str, Any]:
    wording = hashlib.sha256((" ".join(words_in(text)) or text).encode()).hexdigest()
    return {"run_id": run_id, "conversation_id": conversation_id, "text": text, "wording": wording, "asker": asker}
