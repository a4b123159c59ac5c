"""What PostgreSQL keeps of a run: its state, its milestones and its result."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import cast
from uuid import UUID

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Answer, Citation, Outcome, Reply, SourceState
from citewell.core.errors import NotFoundError
from citewell.core.events import ErrorEvent, Event, FinalEvent, SourceEvent, TableEvent, ThinkingEvent, TokenEvent
from citewell.core.results import ResultTable
from citewell.core.sayings import say, speaking
from citewell.core.shapes import Page, Shape
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page
from citewell.db.run_tables import Run, RunEvent, RunStatus
from citewell.knowledge.originals import live_versions
from citewell.runs.callers import Caller
from citewell.runs.data_use import Readable
from citewell.runs.figures import count_run
from citewell.runs.grounds import Grounds, Losses, behind, touched, withheld
from citewell.runs.live import LiveRun, Numbered
from citewell.runs.turns import not_being_replaced

ABANDONED_AFTER = timedelta(seconds=15)
# Above every number that the lost process can have sent.
_AFTER_ALL_EVENTS = 1_000_000_000
_STATUS: dict[Outcome, RunStatus] = {"stopped": "cancelled", "failed": "failed"}


class Message(Shape, frozen=True):
    run_id: UUID
    question: str
    image_count: int
    answer: Answer | None
    """None while the run goes on."""
    events: list[Event]
    """Its milestones."""
    created_at: datetime
    withheld: bool = False
    """The answer is a notice in place of one that drew on something which the reader has lost."""


def final_event(reply: Reply, run_id: UUID, conversation_id: UUID) -> FinalEvent:
    return FinalEvent(**msgspec.structs.asdict(reply), run_id=run_id, conversation_id=conversation_id)


class Records:
    def __init__(self, database: Database, readable: Readable) -> None:
        self._database = database
        self._losses = Losses(database, readable)

    async def finish(self, run: LiveRun, final: FinalEvent, events: Sequence[Event]) -> None:
        milestones = list(_milestones(events))
        learnt = {"query": run.query, "image_text": run.image_text}
        async with self._database.begin() as session:
            await count_run(session, final, run)
            await _finish(session, final, milestones, **learnt, **_grounds(run))

    async def save_grounds(self, runs: Collection[LiveRun]) -> None:
        """While they go on, since their events can be replayed before they end, or if they never do."""
        for run in runs:
            if (run.documents or run.data.touched) and (grounds := _grounds(run)) != run.saved_grounds:
                async with self._database.begin() as session:
                    await session.execute(update(Run).where(Run.id == run.id, Run.status == "running").values(grounds))
                run.saved_grounds = grounds

    async def beat(self, run_ids: Collection[UUID]) -> set[UUID]:
        """Show that these runs are being worked on, and learn which of them are still wanted."""
        beat = update(Run).where(Run.id.in_(run_ids), Run.stop_requested.is_(False)).values(heartbeat_at=func.now())
        async with self._database.begin() as session:
            return set(await session.scalars(beat.returning(Run.id)))

    async def request_stop(self, run_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.execute(update(Run).where(Run.id == run_id).values(stop_requested=True))

    async def milestones(self, run_id: UUID) -> list[Numbered] | None:
        """None while the run goes on; none at all once it is deleted."""
        async with self._database.begin() as session:
            await _close_abandoned(session, Run.id == run_id)
            run = await session.get(Run, run_id)
            if run is None or run.result is None:
                return None if run else []
            final = msgspec.convert(run.result, FinalEvent)
            events = (await _events(session, [run_id]))[run_id]
        return [(number, final if isinstance(event, FinalEvent) else event) for number, event in events]

    async def in_place_of_events(self, caller: Caller, run_id: UUID) -> Numbered | None:
        """All that is told of a run which touched a document or data that this reader has lost."""
        if (run := await self._find(run_id)) is None:
            return None
        reply = _reply(run)
        if not (lost := await self._losses.among(caller, touched(run, reply))):
            return None
        with speaking(caller.language):
            left = _left_of(run, reply, lost) if reply else withheld(lost)
        return _AFTER_ALL_EVENTS + 1, final_event(left, run.id, run.conversation_id)

    async def table(self, caller: Caller, run_id: UUID) -> ResultTable:
        run = await self._find(run_id)
        if run is None or (reply := _reply(run)) is None or reply.table is None:
            raise NotFoundError("That answer has no table.")
        if lost := await self._losses.among(caller, behind(run, reply)):
            raise NotFoundError(withheld(lost).answer)
        return reply.table

    async def messages(self, caller: Caller, conversation_id: UUID, window: Window) -> Page[Message]:
        """Newest first. Unless withheld, each citation keeps its quote, and says how its source stands now."""
        standing = Run.replaces_id.is_(None) | (Run.status == "running"), not_being_replaced()
        query = select(Run).where(Run.conversation_id == conversation_id, *standing)
        query = query.order_by(Run.created_at.desc(), Run.id)
        async with self._database.begin() as session:
            with speaking(caller.language):
                await _close_abandoned(session, Run.conversation_id == conversation_id)
            rows, total = await fetch_page(session, query, window)
            events = await _events(session, [run.id for (run,) in rows])
            messages = [_message(run, events[run.id]) for (run,) in rows]
            cited = {each.document_id for message in messages for each in _citations(message) if each.document_id}
            versions = await live_versions(session, caller.scope, cited)
        grounds = [touched(run, message.answer) for (run,), message in zip(rows, messages, strict=True)]
        lost = await self._losses.among(caller, *grounds)
        with speaking(caller.language):
            messages = [
                _without(lost, message, run) if its_grounds & lost else message
                for (run,), message, its_grounds in zip(rows, messages, grounds, strict=True)
            ]
        return Page([_with_sources(message, versions) for message in messages], total)

    async def _find(self, run_id: UUID) -> Run | None:
        async with self._database.session() as session:
            return await session.get(Run, run_id)


def _grounds(run: LiveRun) -> dict[str, object]:
    return {"documents": list(run.documents), "data": msgspec.to_builtins(run.data)}


def _reply(run: Run) -> Reply | None:
    return msgspec.convert(run.result, Reply) if run.result else None


def _milestones(events: Sequence[Event]) -> Iterator[Numbered]:
    """No tokens, no rows (the run's result has them), and each stretch of reasoning as one event."""
    kept = (
        (number, replace(event, table=None) if isinstance(event, FinalEvent) else event)
        for number, event in enumerate(events, 1)
        if not isinstance(event, TokenEvent | TableEvent)
    )
    for _, grouped in groupby(kept, key=lambda numbered: type(numbered[1])):
        group = list(grouped)
        thinking = "".join(event.text for _, event in group if isinstance(event, ThinkingEvent))
        yield from [(group[-1][0], ThinkingEvent(thinking))] if thinking else group


def _message(run: Run, events: list[Numbered]) -> Message:
    answer = msgspec.convert(run.result, Answer) if run.result else None
    milestones: list[Event] = [event for _, event in events if not isinstance(event, FinalEvent)]
    return Message(run.id, run.question, run.image_count, answer, milestones, run.created_at)


def _citations(message: Message) -> Iterator[Citation]:
    yield from (event.citation for event in message.events if isinstance(event, SourceEvent))
    if message.answer:
        yield from (*message.answer.citations, *message.answer.nearest)


def _without(lost: Grounds, message: Message, run: Run) -> Message:
    if (reply := _reply(run)) is None:
        return message
    answer = final_event(_left_of(run, reply, lost), run.id, run.conversation_id).as_answer()
    return replace(message, answer=answer, events=[], withheld=bool(behind(run, reply) & lost))


def _left_of(run: Run, reply: Reply, lost: Grounds) -> Reply:
    if missing := behind(run, reply) & lost:
        return withheld(missing)
    return replace(reply, nearest=[each for each in reply.nearest if each.document_id not in lost.documents])


def _with_sources(message: Message, versions: Mapping[UUID, int]) -> Message:
    def checked(citation: Citation) -> Citation:
        if citation.document_id is None:
            return citation
        return replace(citation, source=_state(citation.version, versions.get(citation.document_id)))

    events = [
        replace(event, citation=checked(event.citation)) if isinstance(event, SourceEvent) else event
        for event in message.events
    ]
    if answer := message.answer:
        answer = replace(answer, citations=[*map(checked, answer.citations)], nearest=[*map(checked, answer.nearest)])
    return replace(message, answer=answer, events=events)


def _state(cited: int | None, live: int | None) -> SourceState:
    if live is None:
        return "gone"
    return "current" if live == cited else "changed"


async def _events(session: AsyncSession, run_ids: list[UUID]) -> defaultdict[UUID, list[Numbered]]:
    events: defaultdict[UUID, list[Numbered]] = defaultdict(list)
    for row in await session.scalars(select(RunEvent).where(RunEvent.run_id.in_(run_ids)).order_by(RunEvent.number)):
        events[row.run_id].append((row.number, cast(Event, msgspec.convert(row.data, Event))))
    return events


async def _finish(session: AsyncSession, final: FinalEvent, events: Sequence[Numbered], **learnt: object) -> None:
    result = msgspec.to_builtins(final.as_answer())
    ending = (
        update(Run)
        .where(Run.id == final.run_id, Run.status == "running")
        .values(status=_STATUS.get(final.outcome, "completed"), result=result, **learnt)
    )
    if ended := (await session.execute(ending.returning(Run.status, Run.replaces_id))).first():
        rows = [{"run_id": final.run_id, "number": n, "data": msgspec.to_builtins(event)} for n, event in events]
        await session.execute(insert(RunEvent), rows)
        is_stopgap = final.outcome == "not_found" and final.notice is not None
        if ended.replaces_id and ended.status == "completed" and not is_stopgap:
            await session.execute(update(Run).where(Run.id == final.run_id).values(replaces_id=None))
            await session.execute(delete(Run).where(Run.id == ended.replaces_id))


async def _close_abandoned(session: AsyncSession, which: ColumnElement[bool]) -> None:
    silent = Run.status == "running", Run.heartbeat_at < func.now() - ABANDONED_AFTER
    detail = say("server_stopped")
    for run_id, conversation_id in await session.execute(select(Run.id, Run.conversation_id).where(which, *silent)):
        final = final_event(Reply("failed", detail, [], []), run_id, conversation_id)
        await count_run(session, final, None)
        await _finish(session, final, [(_AFTER_ALL_EVENTS, ErrorEvent(detail)), (_AFTER_ALL_EVENTS + 1, final)])
