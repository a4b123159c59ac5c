"""What a caller can do with a plan: run it, wait for it, follow, cancel, retry and delete the run."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Mapping
from typing import Any
from uuid import UUID

import msgspec
from msgspec.structs import replace
from sqlalchemy import exists, func, select, true, update
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased

from citewell.accounts.rate_limits import subscriber
from citewell.core.errors import ConflictError, NotFoundError, RateLimitedError
from citewell.core.secrets import SecretBox
from citewell.core.settings import Settings
from citewell.db.connection import Database
from citewell.db.plan_run_tables import PlanRun
from citewell.db.run_tables import Run
from citewell.db.settings_store import SettingsStore
from citewell.plans.parameters import validated
from citewell.plans.running import lifecycle
from citewell.plans.running.engine import Engine
from citewell.plans.running.records import PlanRecords, check_open
from citewell.plans.running.shapes import PlanEvent, PlanFinalEvent, PlanRunEvent, PlanRunRecord, PlanStepEvent
from citewell.plans.running.state import OPEN, load
from citewell.plans.store import Plans
from citewell.plans.uploads import Uploads, upload_id_of
from citewell.runs.callers import Caller
from citewell.runs.channels import PLAIN, Channel
from citewell.runs.conversations import begin_conversation, continue_conversation
from citewell.runs.grounds import touched
from citewell.runs.live import LiveRun, current_run
from citewell.runs.records import grounds_of_live, reply_of
from citewell.runs.reports import Report
from citewell.runs.saved_callers import SavedCaller

_BUSY = ("queued", "running")
_LOOK_SECONDS = 0.3
_STOPPING_SECONDS = 3


class PlanRuns:
    def __init__(
        self,
        database: Database,
        settings: SettingsStore,
        secrets: SecretBox,
        plans: Plans,
        uploads: Uploads,
        records: PlanRecords,
        engine: Engine,
    ) -> None:
        self._database = database
        self._settings = settings
        self._secrets = secrets
        self._plans = plans
        self._uploads = uploads
        self._records = records
        self._engine = engine

    async def begin(
        self,
        caller: Caller,
        tool_name: str,
        service_group: str | None,
        parameters: Mapping[str, Any],
        *,
        upload_key: str | None = None,
        conversation_id: UUID | None = None,
        channel: Channel = PLAIN,
        seconds: float | None = None,
    ) -> UUID:
        """Begun within another run, it is one deeper and has only that run's time. `seconds` can shorten that."""
        saved, settings = await self._plans.find(caller, tool_name, service_group), await self._settings.read()
        within = current_run()
        shared = within.deadline - time.monotonic() if within and within.deadline else None
        plan = PlanRun(
            parameters=validated(saved.definition.parameters, parameters),
            upload_key=str(upload_id_of(upload_key)) if upload_key else None,
            asker=caller.label,
            holder=_holder(caller),
            told_in=conversation_id,
            called_by=within.id if within else None,
            depth=within.depth + 1 if within else 1,
            budget_seconds=min(
                each for each in (settings.plan_time_budget_seconds, shared, seconds) if each is not None
            ),
            **self._credentials(caller, channel),
        )
        lifecycle.check_depth(plan.depth, saved, settings)
        async with self._database.begin() as session:
            await _check_room(session, caller, settings)
            if conversation_id:
                await continue_conversation(session, caller, conversation_id)
            own = await begin_conversation(session, caller, saved.definition.name, is_listed=False)
            # A model may have put what it read into the parameters.
            grounds = grounds_of_live(within) if within else {}
            run = await lifecycle.begin(session, saved, plan, conversation_id=own, **grounds)
            if upload_key:
                await self._uploads.claim(session, caller, upload_key, run.id)
        return run.id

    async def call(
        self,
        caller: Caller,
        tool_name: str,
        service_group: str | None,
        parameters: Mapping[str, Any],
        *,
        channel: Channel = PLAIN,
        seconds: float | None = None,
    ) -> PlanRunRecord:
        """For a tool: returns when the run has ended, or any branch of it waits. Giving up on it cancels it."""
        run_id = await self.begin(caller, tool_name, service_group, parameters, channel=channel, seconds=seconds)
        try:
            record = await self._until(caller, run_id, math.inf, or_asks=True)
        except asyncio.CancelledError:
            await asyncio.shield(self._engine.cancel(run_id))
            raise
        if within := current_run():
            await self._charge(within, run_id)
        return record

    async def settled(self, caller: Caller, run_id: UUID, seconds: float) -> PlanRunRecord:
        """Once it has ended or can only wait, or as it is after so long."""
        return await self._until(caller, run_id, seconds, or_asks=False)

    async def follow(
        self, caller: Caller, record: PlanRunRecord, after: int
    ) -> AsyncIterator[list[tuple[int, PlanEvent]]]:
        """Read from PostgreSQL, and whole at first, so that a client which comes back has missed nothing."""
        events: list[PlanEvent] = [PlanRunEvent(record)]
        while record.status in _BUSY:
            if events:
                yield list(enumerate(events, after + 1))
                after += len(events)
            await asyncio.sleep(_LOOK_SECONDS)
            before = record
            try:
                record = await self._records.get(caller, record.id)
            except NotFoundError:
                record = replace(record, status="cancelled", pending=[])
            events = _changes(before, record)
        yield [(after + 1, PlanFinalEvent(record))]

    async def cancel(self, caller: Caller, run_id: UUID) -> None:
        """One that has ended stays as it is."""
        async with self._database.session() as session:
            await check_open(session, caller, run_id)
        await self._engine.cancel(run_id)

    async def delete(self, caller: Caller, run_id: UUID) -> None:
        await self._whole(caller, run_id)
        await self._engine.cancel(run_id)
        home = select(Run.conversation_id).where(Run.id == run_id).scalar_subquery()
        tree = select(Run.id).where(Run.conversation_id == home).correlate(None)
        async with self._database.begin() as session:
            await session.execute(update(PlanRun).where(PlanRun.id.in_(tree)).values(deleted_at=func.now()))

    async def retry(self, caller: Caller, run_id: UUID, channel: Channel = PLAIN) -> None:
        plan, run = await self._whole(caller, run_id)
        if run.status not in {"failed", "cancelled"}:
            raise _not_retriable()
        await self._plans.get(caller, plan.plan_id)
        settings = await self._settings.read()
        await self._until_steps_have_stopped(run)
        async with self._database.begin() as session:
            state = await load(session, run_id, lock=True)
            if state is None or state.run.status not in {"failed", "cancelled"}:
                raise _not_retriable()
            await _check_room(session, caller, settings)
            # Whoever knows the id of a guest's run can read it, so it never gains a user's permissions.
            is_theirs = state.caller.account_id == SavedCaller.of(caller).account_id
            anew = self._credentials(caller, channel) if is_theirs else {}
            await lifecycle.reopen(session, state, settings.plan_time_budget_seconds, **anew)

    async def _until(self, caller: Caller, run_id: UUID, seconds: float, *, or_asks: bool) -> PlanRunRecord:
        member = aliased(Run)
        asks = exists().where(member.conversation_id == Run.conversation_id, member.status == "waiting")
        goes_on = select(Run.id).where(Run.id == run_id, Run.status.in_(_BUSY), ~asks if or_asks else true())
        began = time.monotonic()
        while (waited := time.monotonic() - began) < seconds:
            await asyncio.sleep(min(0.03 + waited / 10, _LOOK_SECONDS))
            async with self._database.session() as session:
                if await session.scalar(goes_on):
                    continue
            record = await self._records.get(caller, run_id)
            if record.status not in _BUSY or (or_asks and record.pending):
                return record
        return await self._records.get(caller, run_id)

    async def _whole(self, caller: Caller, run_id: UUID) -> tuple[PlanRun, Run]:
        async with self._database.session() as session:
            await check_open(session, caller, run_id)
            plan, run = await session.get_one(PlanRun, run_id), await session.get_one(Run, run_id)
        if run.parent_id:
            raise ConflictError(f"That run is a step of the run {run.parent_id}. Do this to that one.")
        return plan, run

    async def _until_steps_have_stopped(self, run: Run) -> None:
        """A step that is still stopping may yet complete, and must not then be done twice."""
        unstopped = select(Run.id).where(Run.conversation_id == run.conversation_id, Run.status.in_(OPEN)).limit(1)
        deadline = time.monotonic() + _STOPPING_SECONDS
        while time.monotonic() < deadline:
            async with self._database.session() as session:
                if await session.scalar(unstopped) is None:
                    return
            await asyncio.sleep(0.1)
        raise ConflictError("A step of that run has not stopped yet. Try again in a few seconds.")

    async def _charge(self, calling: LiveRun, run_id: UUID) -> None:
        async with self._database.session() as session:
            run = await session.get_one(Run, run_id)
            members = await session.scalars(select(Run).where(Run.conversation_id == run.conversation_id))
            report, grounds = Report.stored(run), [touched(each, reply_of(each)) for each in members]
        calling.input_tokens += report.input_tokens
        calling.output_tokens += report.output_tokens
        for each in grounds:
            calling.documents.update(each.documents)
            calling.data.relayed.update(each.documents)
            calling.data.read.update(each.data)

    def _credentials(self, caller: Caller, channel: Channel) -> dict[str, Any]:
        sealed = self._secrets.seal(json.dumps([dict(channel.headers), dict(channel.cookies)]), remember=False)
        return {"caller": msgspec.to_builtins(SavedCaller.of(caller)), "sealed": sealed}


def _holder(caller: Caller) -> str:
    if caller.account:
        return str(caller.account.id)
    is_vouched_for = caller.visitor and caller.visitor.subject
    return caller.guest_key if caller.guest_key and is_vouched_for else subscriber(caller.address or "local")


async def _check_room(session: AsyncSession, caller: Caller, settings: Settings) -> None:
    if caller.is_admin:
        return
    holder, most = _holder(caller), settings.open_plan_runs_per_caller
    # So that requests at the same moment count each other.
    await session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"plan runs of {holder}", 0))))
    theirs = select(func.count()).select_from(PlanRun).join(Run, Run.id == PlanRun.id)
    theirs = theirs.where(PlanRun.holder == holder, PlanRun.ended_at.is_(None), Run.parent_id.is_(None))
    if (await session.scalar(theirs) or 0) >= most:
        message = f"You have as many unfinished plan runs as are allowed ({most:,}). Answer or cancel one first."
        raise RateLimitedError(message, retry_after=60)


def _changes(before: PlanRunRecord, now: PlanRunRecord) -> list[PlanEvent]:
    if replace(before, steps=[]) != replace(now, steps=[]):
        return [PlanRunEvent(now)]
    return [PlanStepEvent(step) for step, earlier in zip(now.steps, before.steps, strict=True) if step != earlier]


def _not_retriable() -> ConflictError:
    return ConflictError("Only a run that failed or was cancelled can be retried.")
