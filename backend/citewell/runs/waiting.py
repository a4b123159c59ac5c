"""How a run begins and ceases to wait, within a transaction that holds its row. What it will go on from is opaque."""

import json
from collections.abc import Sequence
from uuid import UUID

import msgspec
from sqlalchemy import delete, func, null, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.waiting import InputRequest, PendingInput, Settlement
from citewell.db.run_tables import Checkpoint, Run, RunEvent, RunInput, RunStatus
from citewell.jobs.queue import add_jobs
from citewell.runs.live import Pause

RESUME_JOB = "resume-run"
ADVANCE_JOB = "advance-plan"


async def advance_plan(session: AsyncSession, run_id: UUID) -> None:
    """Has a worker look at what this plan's run can do next."""
    await add_jobs(session, ADVANCE_JOB, [{"runId": run_id}])


def add_inputs(session: AsyncSession, run_id: UUID, pause: Pause, pending: Sequence[PendingInput], number: int) -> None:
    """`number` is that of the final event which names them."""
    session.add(Checkpoint(run_id=run_id, data=pause.checkpoint))
    asked = {"run_id": run_id, "asked_at": number, "asker": pause.asker}
    session.add_all(
        RunInput(**msgspec.structs.asdict(each), **asked, position=position) for position, each in enumerate(pending)
    )


async def locked(session: AsyncSession, run_id: UUID) -> Run | None:
    return await session.get(Run, run_id, with_for_update=True, populate_existing=True)


async def inputs_of(session: AsyncSession, run_id: UUID) -> Sequence[RunInput]:
    query = select(RunInput).where(RunInput.run_id == run_id).order_by(RunInput.asked_at, RunInput.position)
    return (await session.scalars(query.execution_options(populate_existing=True))).all()


async def restate(session: AsyncSession, run: Run) -> bool:
    """Brings the stored answer and events up to the inputs' states. Whether any is still pending."""
    now = {str(row.id): msgspec.to_builtins(as_pending(row)) for row in await inputs_of(session, run.id)}
    announcing = RunEvent.run_id == run.id, RunEvent.data["type"].astext == "input-required"
    for event in await session.scalars(select(RunEvent).where(*announcing)):
        event.data = event.data | {"input": now[event.data["input"]["id"]]}
    if run.result:
        run.result = run.result | {"pending": [now[each["id"]] for each in run.result["pending"]]}
    await session.flush()
    return any(each["state"] == "pending" for each in now.values())


async def reopen(session: AsyncSession, run_id: UUID, status: RunStatus) -> None:
    """The final event goes, so that a replay has only the one that is to come."""
    ending = delete(RunEvent).where(RunEvent.run_id == run_id, RunEvent.data["type"].astext == "final")
    number = (await session.scalars(ending.returning(RunEvent.number))).one()
    values = {"status": status, "result": null(), "resumed_after": number, "heartbeat_at": func.now()}
    await session.execute(update(Run).where(Run.id == run_id).values(values))


async def take_checkpoint(session: AsyncSession, run_id: UUID) -> str | None:
    return await session.scalar(delete(Checkpoint).where(Checkpoint.run_id == run_id).returning(Checkpoint.data))


def as_pending(row: RunInput) -> PendingInput:
    return PendingInput(**{name: getattr(row, name) for name in PendingInput.__struct_fields__})


def as_settlement(row: RunInput) -> Settlement:
    request = InputRequest(row.kind, row.name, row.description, row.call_id, row.arguments)
    return Settlement(request, row.state, json.loads(row.value or "null"), row.outcome, row.id)


async def count_working_plans(session: AsyncSession) -> int:
    """Not those that wait for a person, nor those inside another."""
    working = select(func.count()).where(Run.status == "running", Run.is_plan, Run.parent_id.is_(None))
    return await session.scalar(working) or 0
