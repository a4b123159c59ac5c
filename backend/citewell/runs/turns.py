"""A conversation's past, less whatever draws on a document or on data that the reader cannot see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, Text, exists, literal, select, update
from sqlalchemy.dialects.postgresql import JSONB, insert
from sqlalchemy.orm import aliased, defer

from citewell.core.answers import Reply
from citewell.db.connection import Database
from citewell.db.run_tables import Conversation, Run, Summary
from citewell.knowledge.originals import live_versions
from citewell.runs.callers import Caller
from citewell.runs.data_use import DataUse, Readable
from citewell.runs.grounds import cited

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
    data: frozenset[str] = frozenset()
    """The sources, tables and columns that its answer draws on."""
    borrowed_from: frozenset[UUID] = frozenset()
    """The documents whose words its query can hold."""


@dataclass(frozen=True)
class Past:
    turns: Sequence[PastTurn]
    """Oldest first."""
    summary: Summary | None
    unsummarised: Sequence[PastTurn]
    last_use: DataUse = field(default_factory=DataUse)
    """Of the very last turn."""


def not_being_replaced() -> ColumnElement[bool]:
    newer = aliased(Run)
    return ~exists().where(newer.replaces_id == Run.id, newer.status == "running")


class Turns:
    def __init__(self, database: Database, readable: Readable) -> None:
        self._database = database
        self._readable = readable

    async def past(self, conversation_id: UUID, caller: Caller, before: UUID | None = None) -> Past:
        """`before` is a run, which may have waited while later questions were asked."""
        standing = Run.conversation_id == conversation_id, Run.replaces_id.is_(None), not_being_replaced()
        without_rows = Run.result.op("-", return_type=JSONB)(literal("table", Text))
        latest = select(Run, without_rows).options(defer(Run.result)).where(*standing, Run.query.is_not(None))
        latest = latest.where(Run.result.is_not(None))
        if before:
            asking = aliased(Run)
            latest = latest.where(
                Run.created_at < select(asking.created_at).where(asking.id == before).scalar_subquery()
            )
        async with self._database.session() as session:
            rows = (await session.execute(latest.order_by(Run.created_at.desc()).limit(_MOST_TURNS))).all()[::-1]
            if not rows:
                return Past([], None, [])
            summary = await session.scalar(select(Summary).join(Run).where(*standing))
            runs, replies = [run for run, _ in rows], [msgspec.convert(result, Reply) for _, result in rows]
            drawn_on = {each for run in runs for each in run.documents}.union(*(cited(r.citations) for r in replies))
            drawn_on.update(summary.documents if summary else ())
            visible = set(await live_versions(session, caller.scope, drawn_on))
        uses = [DataUse.stored(run.data) for run in runs]
        readable = await self._readable(caller, set(summary.data if summary else ()).union(*(u.touched for u in uses)))
        if summary and not (visible.issuperset(summary.documents) and readable.issuperset(summary.data)):
            summary = None
        turns = [_turn(*each, visible, readable) for each in zip(runs, replies, uses, strict=True)]
        covered = next((n for n, run in enumerate(runs, 1) if summary and run.id == summary.last_run_id), 0)

        def open_ones(turns: Sequence[PastTurn]) -> list[PastTurn]:
            return [turn for turn in turns if turn.documents <= visible and turn.data <= readable]

        last_use = uses[-1] if uses[-1].last and uses[-1].read <= readable else DataUse()
        return Past(open_ones(turns), summary, open_ones(turns[covered:]), last_use)

    async def save_summary(
        self, conversation_id: UUID, text: str, last: UUID, documents: Collection[UUID], data: Collection[str]
    ) -> None:
        values = {"text": text, "last_run_id": last, "documents": list(documents), "data": list(data)}
        row = insert(Summary).values(conversation_id=conversation_id, **values)
        async with self._database.begin() as session:
            # The turn may have been deleted while the model wrote.
            if await session.scalar(select(Run.id).where(Run.id == last).with_for_update(read=True, key_share=True)):
                await session.execute(row.on_conflict_do_update(index_elements=[Summary.conversation_id], set_=values))

    async def lacks_title(self, conversation_id: UUID) -> bool:
        async with self._database.session() as session:
            return await session.scalar(select(Conversation.id).where(_untitled(conversation_id))) is not None

    async def give_title(self, conversation_id: UUID, title: str | None, documents: Collection[UUID]) -> None:
        """None keeps the one taken from the first question."""
        change = update(Conversation).where(_untitled(conversation_id))
        async with self._database.begin() as session:
            values = {"title": title, "title_documents": list(documents)} if title else {}
            await session.execute(change.values(**values, is_titled=True))


def _untitled(conversation_id: UUID) -> ColumnElement[bool]:
    return (Conversation.id == conversation_id) & Conversation.is_titled.is_(False)


def _turn(run: Run, reply: Reply, use: DataUse, visible: set[UUID], readable: set[str]) -> PastTurn:
    documents = cited(reply.citations)
    is_uncited = reply.outcome == "needs_input" or (reply.outcome == "answered" and not documents and not use.read)
    if is_uncited or any(check.verdict == "general" for check in reply.checks):
        # What cites nothing may come from anything that the model read.
        documents |= frozenset(run.documents)
    documents |= use.relayed
    # A model's rewrite borrows words from earlier answers.
    is_open = visible.issuperset(run.documents) and use.touched <= readable
    query = run.query if run.query and is_open else run.question
    borrowed_from = frozenset(() if query == run.question else run.documents)
    return PastTurn(run.id, run.question, query, run.image_text, reply, documents, use.behind(reply), borrowed_from)
