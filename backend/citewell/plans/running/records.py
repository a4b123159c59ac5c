"""The records of plans' runs, as each reader may see them now."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, exists, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased, defer

from citewell.core.errors import NotFoundError
from citewell.core.sayings import speaking
from citewell.core.shapes import Page
from citewell.core.waiting import PendingInput
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.paging import Columns, Window, fetch_page
from citewell.db.plan_run_tables import PlanRun
from citewell.db.plan_tables import PlanVersion
from citewell.db.run_tables import Conversation, Run, RunInput, RunStatus
from citewell.db.settings_store import SettingsStore
from citewell.plans.running.describing import Reading, listing_of
from citewell.plans.running.shapes import (
    PlanRunListing,
    PlanRunRecord,
)
from citewell.plans.running.state import PlanState, is_its_version, load
from citewell.plans.store import definition_of
from citewell.runs.callers import Caller
from citewell.runs.conversations import begun_by, open_to
from citewell.runs.data_use import Readable
from citewell.runs.grounds import Losses, touched
from citewell.runs.records import milestones_of, reply_of, stored_events
from citewell.runs.runs import Runs
from citewell.runs.waiting import as_pending


class PlanRecords:
    def __init__(self, database: Database, settings: SettingsStore, runs: Runs, readable: Readable) -> None:
        self._database = database
        self._settings = settings
        self._runs = runs
        self._losses = Losses(database, readable)

    async def get(self, caller: Caller, run_id: UUID) -> PlanRunRecord:
        async with self._database.session() as session:
            # So that all of the tree is of one moment.
            await session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            await check_open(session, caller, run_id)
            states = await _tree(session, run_id)
            runs = [run for state in states.values() for run in (state.run, *state.children.values())]
            run_ids = [run.id for run in runs]
            events = await stored_events(session, [run.id for run in runs if not run.is_plan])
            pending, called = await _pending(session, run_ids), await _called(session, run_ids)
        for run in runs:
            if run.status == "running" and not run.is_plan:
                live = await self._runs.so_far(run.id)
                events[run.id] += milestones_of([event for number, event in live if number > run.resumed_after], 0)
        lost = await self._losses.among(caller, *(touched(run, reply_of(run)) for run in runs))
        shows_details = caller.is_admin or (await self._settings.read()).show_details
        with speaking(caller.language):
            return Reading(states, events, pending, called, lost, shows_details).record(states[run_id])

    async def page(
        self, caller: Caller, window: Window, plan_id: UUID | None, status: RunStatus | None
    ) -> Page[PlanRunListing]:
        """Without those that are part of another plan's run."""
        calling = aliased(Run)
        is_part = exists().where(calling.id == PlanRun.called_by, calling.parent_id.is_not(None))
        query = _kept(select(PlanRun, Run, PlanVersion), begun_by(caller)).join(PlanVersion, is_its_version())
        query = query.where(Run.parent_id.is_(None), ~is_part).options(defer(Run.result), defer(PlanRun.parameters))
        query = query.where(PlanRun.plan_id == plan_id) if plan_id else query
        query = query.where(Run.status == status) if status else query
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query.order_by(PlanRun.created_at.desc(), PlanRun.id), window)
        return Page([listing_of(plan, run, definition_of(version)) for plan, run, version in rows], total)


async def check_open(session: AsyncSession, caller: Caller, run_id: UUID) -> None:
    if await session.scalar(_kept(select(PlanRun.id), open_to(caller)).where(PlanRun.id == run_id)) is None:
        raise NotFoundError("That run does not exist, was deleted, or belongs to someone else.")


def _kept(query: Select[*Columns], whose: ColumnElement[bool]) -> Select[*Columns]:
    query = query.select_from(PlanRun).join(Run, Run.id == PlanRun.id)
    return query.join(Conversation, Conversation.id == Run.conversation_id).where(whose, PlanRun.deleted_at.is_(None))


async def _tree(session: AsyncSession, run_id: UUID) -> dict[UUID, PlanState]:
    state = await load(session, run_id)
    assert state
    states = {run_id: state}
    for run in state.children.values():
        if run.is_plan:
            states |= await _tree(session, run.id)
    return states


async def _pending(session: AsyncSession, run_ids: list[UUID]) -> defaultdict[UUID, list[PendingInput]]:
    pending = defaultdict(list)
    query = select(RunInput).where(among(RunInput.run_id, run_ids), RunInput.state == "pending")
    for row in await session.scalars(query.order_by(RunInput.position)):
        pending[row.run_id].append(as_pending(row))
    return pending


async def _called(session: AsyncSession, run_ids: list[UUID]) -> defaultdict[UUID, list[UUID]]:
    called: defaultdict[Any, list[UUID]] = defaultdict(list)
    query = select(PlanRun.called_by, PlanRun.id).where(PlanRun.called_by.in_(run_ids))
    for called_by, run_id in await session.execute(query.order_by(PlanRun.created_at)):
        called[called_by].append(run_id)
    return called
