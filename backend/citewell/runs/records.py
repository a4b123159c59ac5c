"""What PostgreSQL keeps of a run: its state, its milestones and its result."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import cast
from uuid import UUID

import msgspec
from msgspec.structs import replace
from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Answer, Citation, Reply, SourceState
from citewell.core.errors import NotFoundError
from citewell.core.events import Event, FinalEvent, SourceEvent, TableEvent, ThinkingEvent, TokenEvent
from citewell.core.results import ResultTable
from citewell.core.sayings import speaking
from citewell.core.shapes import Page, Shape
from citewell.db.connection import Database
from citewell.db.feedback_tables import Rating, Thumb
from citewell.db.paging import Window, fetch_page
from citewell.db.run_tables import Conversation, Run, RunEvent, RunInput, RunStatus
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.originals import live_versions
from citewell.runs import endings, waiting
from citewell.runs.callers import Caller
from citewell.runs.conversations import open_to
from citewell.runs.data_use import DataUse, Readable
from citewell.runs.endings import final_event
from citewell.runs.figures import count_on, count_run
from citewell.runs.grounds import Grounds, Losses, behind, touched, withheld
from citewell.runs.live import LiveRun, Numbered
from citewell.runs.reports import Report
from citewell.runs.shortfalls import note_refusal
from citewell.runs.turns import not_being_replaced


class GivenRating(Shape, frozen=True):
    thumb: Thumb
    comment: str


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
    rating: GivenRating | None = None


class RunState(Shape, frozen=True):
    status: RunStatus
    conversation_id: UUID
    question: str
    answer: Answer | None
    """None while the run goes on."""
    resume_after: int
    """The number of the last final event with which it began to wait, or 0."""


@dataclass(frozen=True)
class Milestones:
    events: list[Numbered]
    is_over: bool
    """For now, at least: the last event is a final one, unless the run is deleted and has none."""
    resumed_after: int = 0


class Records:
    def __init__(self, database: Database, readable: Readable) -> None:
        self._database = database
        self._settings = SettingsStore(database)
        self._losses = Losses(database, readable)

    async def finish(self, run: LiveRun, final: FinalEvent, events: Sequence[Event]) -> None:
        milestones = list(milestones_of(events, run.resumed_after + 1))
        learnt: dict[str, object] = {"query": run.query, "image_text": run.image_text}
        if run.asker:
            learnt["asker"] = run.asker
        pause = run.pause if final.pending else None
        is_gap = final.outcome == "not_found" and (await self._settings.read()).collect_refusals
        async with self._database.begin() as session:
            if is_gap:
                await note_refusal(session, run)
            if run.parent_id:
                learnt["report"] = Report.of(run).as_stored()
            else:
                await count_run(session, final, run)
            end = partial(endings.finish, session, final, milestones, pause, **learnt, **grounds_of_live(run))
            if not await end() and not run.parent_id and await endings.reopen_abandoned(session, run.id):
                await count_run(session, final, run)
                await end()

    async def take_up(self, run_id: UUID) -> tuple[LiveRun, str] | None:
        """A queued run and its checkpoint, for the one process that comes first."""
        claim = update(Run).where(Run.id == run_id, Run.status == "queued")
        async with self._database.begin() as session:
            row = await session.scalar(claim.values(status="running", heartbeat_at=func.now()).returning(Run))
            if row is None or (checkpoint := await waiting.take_checkpoint(session, run_id)) is None:
                return None
            run = LiveRun(run_id, row.conversation_id, row.resumed_after)
            run.query, run.asker, run.image_text = row.query, row.asker, row.image_text
            run.documents, run.data = set(row.documents), DataUse.stored(row.data)
            for each in await waiting.inputs_of(session, run_id):
                run.settlements.append(waiting.as_settlement(each))
                if each.asked_at == row.resumed_after:
                    run.just_settled.append(run.settlements[-1])
            if row.parent_id:
                Report.stored(row).carry_into(run)
            else:
                await count_on(session, run)
        return run, checkpoint

    async def has_lost_grounds(self, caller: Caller, run: LiveRun) -> bool:
        return bool(await self._losses.among(caller, Grounds(frozenset(run.documents), frozenset(run.data.touched))))

    async def save_grounds(self, runs: Collection[LiveRun]) -> None:
        """While they go on, since their events can be replayed before they end, or if they never do."""
        current = {run: grounds_of_live(run) for run in runs if run.documents or run.data.touched}
        if not (changed := {run: grounds for run, grounds in current.items() if grounds != run.saved_grounds}):
            return
        # All in one round trip, because the next heartbeat waits for this.
        saving = update(Run).where(Run.status == "running").execution_options(synchronize_session=None)
        async with self._database.begin() as session:
            await session.execute(saving, [{"id": run.id, **grounds} for run, grounds in changed.items()])
        for run, grounds in changed.items():
            run.saved_grounds = grounds

    async def beat(self, run_ids: Collection[UUID]) -> set[UUID]:
        """Show that these runs are being worked on, and learn which of them are still wanted."""
        beat = update(Run).where(Run.id.in_(run_ids), Run.stop_requested.is_(False), Run.status != "cancelled")
        async with self._database.begin() as session:
            return set(await session.scalars(beat.values(heartbeat_at=func.now()).returning(Run.id)))

    async def request_stop(self, run_id: UUID) -> None:
        async with self._database.begin() as session:
            await endings.stop(session, run_id)

    async def milestones(self, run_id: UUID, after: int) -> Milestones:
        """Of a run that goes on, they are read only if some from before its wait come after `after`."""
        async with self._database.begin() as session:
            await endings.close_abandoned(session, Run.id == run_id)
            # Shared, so that the row and its events are of one moment.
            if (run := await session.get(Run, run_id, with_for_update={"read": True})) is None:
                return Milestones([], is_over=True)
            is_wanted = run.result is not None or after < run.resumed_after
            events = (await stored_events(session, [run_id]))[run_id] if is_wanted else []
        if run.result is not None:
            events[-1] = events[-1][0], msgspec.convert(run.result, FinalEvent)
        return Milestones(events, run.result is not None, run.resumed_after)

    async def state(self, caller: Caller, run_id: UUID) -> RunState:
        last_wait = select(func.max(RunInput.asked_at)).where(RunInput.run_id == Run.id).scalar_subquery()
        query = select(Run, last_wait).join(Conversation).where(Run.id == run_id, open_to(caller))
        async with self._database.begin() as session:
            with speaking(caller.language):
                await endings.close_abandoned(session, Run.id == run_id)
            if (row := (await session.execute(query)).first()) is None:
                raise NotFoundError("That run does not exist, or belongs to someone else.")
        run, answer = row[0], None
        if reply := reply_of(run):
            lost = await self._losses.among(caller, touched(run, reply))
            with speaking(caller.language):
                answer = final_event(_left_of(run, reply, lost), run.id, run.conversation_id).as_answer()
        return RunState(run.status, run.conversation_id, run.question, answer, row[1] or 0)

    async def in_place_of_events(self, caller: Caller, run_id: UUID) -> Numbered | None:
        """All that is told of a run which touched a document or data that this reader has lost."""
        if (run := await self._find(run_id)) is None:
            return None
        reply = reply_of(run)
        if not (lost := await self._losses.among(caller, touched(run, reply))):
            return None
        with speaking(caller.language):
            left = _left_of(run, reply, lost) if reply else withheld(lost)
        return endings.AFTER_ALL_EVENTS + 1, final_event(left, run.id, run.conversation_id)

    async def table(self, caller: Caller, run_id: UUID) -> ResultTable:
        run = await self._find(run_id)
        if run is None or (reply := reply_of(run)) is None or reply.table is None:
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
                await endings.close_abandoned(session, Run.conversation_id == conversation_id)
            rows, total = await fetch_page(session, query, window)
            events = await stored_events(session, [run.id for (run,) in rows])
            ratings = await _ratings(session, [run.id for (run,) in rows])
            messages = [_message(run, events[run.id], ratings.get(run.id)) for (run,) in rows]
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


def grounds_of_live(run: LiveRun) -> dict[str, object]:
    return {"documents": list(run.documents), "data": msgspec.to_builtins(run.data)}


def reply_of(run: Run) -> Reply | None:
    return msgspec.convert(run.result, Reply) if run.result else None


def milestones_of(events: Sequence[Event], first: int) -> Iterator[Numbered]:
    """No tokens, no rows (the run's result has them), and each stretch of reasoning as one event."""
    kept = (
        (number, replace(event, table=None) if isinstance(event, FinalEvent) else event)
        for number, event in enumerate(events, first)
        if not isinstance(event, TokenEvent | TableEvent)
    )
    for _, grouped in groupby(kept, key=lambda numbered: type(numbered[1])):
        group = list(grouped)
        thinking = "".join(event.text for _, event in group if isinstance(event, ThinkingEvent))
        yield from [(group[-1][0], ThinkingEvent(thinking))] if thinking else group


async def _ratings(session: AsyncSession, run_ids: list[UUID]) -> dict[UUID, GivenRating]:
    rows = await session.execute(select(Rating.run_id, Rating.thumb, Rating.comment).where(Rating.run_id.in_(run_ids)))
    return {run_id: GivenRating(thumb, comment) for run_id, thumb, comment in rows}


def _message(run: Run, events: list[Numbered], rating: GivenRating | None) -> Message:
    answer = msgspec.convert(run.result, Answer) if run.result else None
    milestones: list[Event] = [event for _, event in events if not isinstance(event, FinalEvent)]
    return Message(run.id, run.question, run.image_count, answer, milestones, run.created_at, rating=rating)


def _citations(message: Message) -> Iterator[Citation]:
    yield from (event.citation for event in message.events if isinstance(event, SourceEvent))
    if message.answer:
        yield from (*message.answer.citations, *message.answer.nearest)


def _without(lost: Grounds, message: Message, run: Run) -> Message:
    if (reply := reply_of(run)) is None:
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


async def stored_events(session: AsyncSession, run_ids: list[UUID]) -> defaultdict[UUID, list[Numbered]]:
    events: defaultdict[UUID, list[Numbered]] = defaultdict(list)
    for row in await session.scalars(select(RunEvent).where(RunEvent.run_id.in_(run_ids)).order_by(RunEvent.number)):
        events[row.run_id].append((row.number, cast(Event, msgspec.convert(row.data, Event))))
    return events
