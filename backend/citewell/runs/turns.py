"""A conversation's past, less whatever draws on a document that the reader cannot see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, exists, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import aliased

from citewell.core.answers import Reply
from citewell.db.connection import Database
from citewell.db.run_tables import Conversation, Run, Summary
from citewell.knowledge.access import AccessScope
from citewell.knowledge.originals import live_versions

_MOST_TURNS = 200


@dataclass(frozen=True)
class PastTurn:
    run_id: UUID
    question: str
    query: str
    image_text: str | None
    reply: Reply
    documents: frozenset[UUID]
    """Those that its answer draws on."""


@dataclass(frozen=True)
class Past:
    turns: Sequence[PastTurn]
    """Oldest first."""
    summary: Summary | None
    unsummarised: Sequence[PastTurn]


def not_being_replaced() -> ColumnElement[bool]:
    newer = aliased(Run)
    return ~exists().where(newer.replaces_id == Run.id, newer.status == "running")


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def past(self, conversation_id: UUID, scope: AccessScope) -> Past:
        standing = Run.conversation_id == conversation_id, Run.replaces_id.is_(None), not_being_replaced()
        latest = select(Run).where(*standing, Run.query.is_not(None)).order_by(Run.created_at.desc())
        async with self._database.session() as session:
            runs = list(await session.scalars(latest.limit(_MOST_TURNS)))[::-1]
            if not runs:
                return Past([], None, [])
            summary = await session.scalar(select(Summary).join(Run).where(*standing))
            replies = [msgspec.convert(run.result, Reply) for run in runs]
            drawn_on = {each for run in runs for each in run.documents}.union(*map(_cited, replies))
            drawn_on.update(summary.documents if summary else ())
            visible = set(await live_versions(session, scope, drawn_on))
        if summary and not visible.issuperset(summary.documents):
            summary = None
        turns = [_turn(run, reply, visible) for run, reply in zip(runs, replies, strict=True)]
        covered = next((n for n, run in enumerate(runs, 1) if summary and run.id == summary.last_run_id), 0)
        return Past(
            [turn for turn in turns if turn.documents <= visible],
            summary,
            [turn for turn in turns[covered:] if turn.documents <= visible],
        )

    async def save_summary(self, conversation_id: UUID, text: str, last: UUID, documents: Collection[UUID]) -> None:
        values = {"text": text, "last_run_id": last, "documents": list(documents)}
        row = insert(Summary).values(conversation_id=conversation_id, **values)
        async with self._database.begin() as session:
            # The turn may have been deleted while the model wrote.
            if await session.scalar(select(Run.id).where(Run.id == last).with_for_update(read=True, key_share=True)):
                await session.execute(row.on_conflict_do_update(index_elements=[Summary.conversation_id], set_=values))

    async def lacks_title(self, conversation_id: UUID) -> bool:
        async with self._database.session() as session:
            return await session.scalar(select(Conversation.id).where(_untitled(conversation_id))) is not None

    async def give_title(self, conversation_id: UUID, title: str | None) -> None:
        """None keeps the one taken from the first question."""
        change = update(Conversation).where(_untitled(conversation_id))
        async with self._database.begin() as session:
            await session.execute(change.values(title=title or Conversation.title, is_titled=True))


def _untitled(conversation_id: UUID) -> ColumnElement[bool]:
    return (Conversation.id == conversation_id) & Conversation.is_titled.is_(False)


def _cited(reply: Reply) -> frozenset[UUID]:
    return frozenset(citation.document_id for citation in reply.citations if citation.document_id)


def _turn(run: Run, reply: Reply, visible: set[UUID]) -> PastTurn:
    documents = _cited(reply)
    is_uncited = reply.outcome == "needs_input" or (reply.outcome == "answered" and not documents)
    if is_uncited or any(check.verdict == "general" for check in reply.checks):
        # What cites nothing may come from anything that the model read.
        documents |= frozenset(run.documents)
    # A model's rewrite borrows words from earlier answers.
    query = run.query if run.query and visible.issuperset(run.documents) else run.question
    return PastTurn(run.id, run.question, query, run.image_text, reply, documents)
