"""Starting, following and stopping runs. A run outlives the connection that asked for it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any
from uuid import UUID

from msgspec.structs import replace
from redis import RedisError

from citewell.core.answers import Reply
from citewell.core.events import ErrorEvent, Event, FinalEvent, InputRequiredEvent
from citewell.core.languages import Language
from citewell.core.observing import current_origin, observed
from citewell.core.sayings import say, speaking
from citewell.db.outages import explain, survive_outage
from citewell.runs.actions import with_actions
from citewell.runs.endings import final_event
from citewell.runs.intake import pass_place_to
from citewell.runs.live import CURRENT_RUN, LiveRun, Numbered
from citewell.runs.records import Records
from citewell.runs.relay import Relay

Work = Callable[[LiveRun], Coroutine[Any, Any, Reply]]

_BEAT_SECONDS = 0.5
_RELAY_WAIT_SECONDS = 1
_SAVE_WAIT_SECONDS = 3
_BUSY_DATABASE_SECONDS = 12
_CLOSE_WAIT_SECONDS = 3

logger = logging.getLogger(__name__)


class Runs:
    def __init__(self, records: Records, relay: Relay) -> None:
        self._records = records
        self._relay = relay
        self._live: dict[UUID, tuple[LiveRun, asyncio.Task[Reply]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._heartbeat: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def start(self, run: LiveRun, work: Work) -> LiveRun:
        context = copy_context()
        context.run(CURRENT_RUN.set, run)
        working = asyncio.create_task(_observed(work, run), context=context)
        pass_place_to(working)
        self._live[run.id] = run, working
        self._spawn(self._conclude(run, working))
        if self._heartbeat is None or self._heartbeat.done():
            self._heartbeat = asyncio.create_task(self._beat())
        return run

    async def stop(self, run_id: UUID) -> None:
        if (live := self._live.get(run_id)) and not live[1].done():
            self._cancel(run_id)
        else:
            await self._records.request_stop(run_id)

    async def follow(
        self, run_id: UUID, conversation_id: UUID, after: int, language: Language
    ) -> AsyncIterator[list[Numbered]]:
        """The events after the one numbered `after`, wherever the run is, ending in exactly one final."""
        while True:
            if (live := self._live.get(run_id)) and after >= live[0].resumed_after:
                async for batch in live[0].batches(after):
                    yield batch
                return
            with speaking(language):
                stored = await survive_outage(partial(self._records.milestones, run_id, after))
            if after < stored.resumed_after:
                # From PostgreSQL, because the relay still holds the final event that the wait began with.
                if before := [event for event in stored.events if after < event[0] < stored.resumed_after]:
                    yield before
                after = stored.resumed_after
            elif batch := await self._relayed(run_id, after, wait=not stored.is_over):
                ending = next((n for n, (_, event) in enumerate(batch, 1) if isinstance(event, FinalEvent)), None)
                if ending and stored.events and stored.events[-1][0] == batch[ending - 1][0]:
                    batch[ending - 1] = stored.events[-1]  # Its pending inputs are as they stand now.
                yield batch[:ending]
                if ending:
                    return
                after = batch[-1][0]
            elif stored.is_over:
                deleted = after + 1, final_event(Reply("stopped", "", [], []), run_id, conversation_id)
                *earlier, final = stored.events or [deleted]
                yield [*(event for event in earlier if event[0] > after), final]
                return

    async def so_far(self, run_id: UUID) -> list[Numbered]:
        """The events of a run that goes on, wherever it is."""
        if (live := self._live.get(run_id)) and not live[0].resumed_after:
            return list(enumerate(live[0].events, 1))
        return await self._relayed(run_id, 0, wait=False)

    async def close(self, *, patience: float = _CLOSE_WAIT_SECONDS) -> None:
        """Give runs a moment to end, then stop the rest and save what they have."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=patience)
        for run_id in self._live:
            self._cancel(run_id)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_SAVE_WAIT_SECONDS)
        left = [*self._tasks, *filter(None, [self._heartbeat])]
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    async def _conclude(self, run: LiveRun, working: asyncio.Task[Reply]) -> None:
        outbox = self._relay.outbox(run)
        sending = self._spawn(outbox.send_during(working))
        await asyncio.wait([working])
        # Relayed before it is saved: whoever finds the run over takes the rest from PostgreSQL, which has no tokens.
        await asyncio.wait([sending], timeout=_RELAY_WAIT_SECONDS)
        reply = _reply_of(run, working)
        if reply.outcome in {"stopped", "failed", "needs_input"}:
            reply = with_actions(reply, run.settlements)
        final = final_event(reply, run.id, run.conversation_id)
        # Held back with the final event, since an input cannot be answered until it is saved.
        ending: list[Event] = [*map(InputRequiredEvent, final.pending), final]
        events = [*run.events, *ending]
        # Saved first, so that the next question finds this turn. An outage delays the saving, not the answer.
        if not await self._save(run, final, events):
            ending[-1] = replace(final, notice=" ".join(filter(None, [final.notice, say("not_saved_yet")])))
        for event in ending:
            run.emit(event)
        await sending
        await outbox.send()

    async def _save(self, run: LiveRun, final: FinalEvent, events: list[Event]) -> bool:
        """False if that has not happened yet. It goes on trying."""
        tries = 0

        async def attempt() -> None:
            nonlocal tries
            tries += 1
            await self._records.finish(run, final, events)

        saving = self._spawn(survive_outage(attempt))
        saving.add_done_callback(lambda _: self._forget(run))
        await asyncio.wait([saving], timeout=_SAVE_WAIT_SECONDS)
        if tries == 1 and not saving.done():
            await asyncio.wait([saving], timeout=_BUSY_DATABASE_SECONDS)
        if saving.done() and (error := saving.exception()):
            logger.error("Run %s could not be saved", run.id, exc_info=error)
            return False
        return saving.done()

    def _forget(self, run: LiveRun) -> None:
        # It may have been taken up again already.
        if (live := self._live.get(run.id)) and live[0] is run:
            del self._live[run.id]

    async def _beat(self) -> None:
        while run_ids := set(self._live):
            await asyncio.sleep(_BEAT_SECONDS)
            for run_id in run_ids - await survive_outage(lambda: self._records.beat(run_ids)):
                self._cancel(run_id)
            await survive_outage(lambda: self._records.save_grounds([run for run, _ in self._live.values()]))

    async def _relayed(self, run_id: UUID, after: int, *, wait: bool) -> list[Numbered]:
        with suppress(RedisError):
            return await self._relay.read(run_id, after, wait=wait)
        await asyncio.sleep(_BEAT_SECONDS if wait else 0)
        return []

    def _cancel(self, run_id: UUID) -> None:
        # Only once, so that the work can close its connections in peace.
        if (live := self._live.get(run_id)) and not live[1].cancelling():
            live[1].cancel()

    def _spawn(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


async def _observed(work: Work, run: LiveRun) -> Reply:
    with observed("answer", "plan" if run.parent_id else current_origin().channel) as activity:
        reply = await work(run)
        activity.outcome = reply.outcome
    return reply


def _reply_of(run: LiveRun, working: asyncio.Task[Reply]) -> Reply:
    if working.cancelled():
        return run.said_so_far("stopped")
    if (error := working.exception()) is None:
        return working.result()
    if (known := explain(error)) is None:
        logger.error("Run %s failed", run.id, exc_info=error)
    detail = str(known or say("run_failed"))
    run.emit(ErrorEvent(detail))
    return Reply("failed", detail, [], [])
