"""Settling what runs wait for. With a run's last input, a job is written that takes it up again."""

import asyncio
import json
import logging
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Update, exists, func, select, update

from citewell.accounts.audit import Audit
from citewell.accounts.users import Account
from citewell.core.errors import ConflictError, ForbiddenError, InvalidInputError, TooLargeError
from citewell.core.text import storable
from citewell.core.waiting import CallOutcome, InputAnswer, InputState, Settlement
from citewell.db.connection import Database
from citewell.db.outages import explain, survive_outage
from citewell.db.run_tables import Run, RunInput
from citewell.jobs.queue import JobQueue
from citewell.runs.callers import Caller
from citewell.runs.inbox import Inbox, InputInfo
from citewell.runs.waiting import ADVANCE_JOB, RESUME_JOB, locked, reopen, restate

ReadForm = Callable[[dict[str, Any], Any], dict[str, Any]]
"""From a form's schema and what was entered to its values. Raises what is wrong with each field."""

MAX_VALUE_LENGTH = 200_000
MAX_REASON_LENGTH = 2000

_SWEEP_SECONDS = 2
_SWEPT_AT_ONCE = 200
_ACTIONS: dict[InputState, str] = {"given": "acceptInput", "declined": "declineInput", "expired": "expireInput"}
_ENDINGS: dict[InputState, str] = {
    "given": "was accepted already",
    "declined": "was declined already",
    "expired": "has expired",
    "cancelled": "was stopped",
    "pending": "has expired",
}

logger = logging.getLogger(__name__)


class Inputs:
    def __init__(self, database: Database, queue: JobQueue, audit: Audit, inbox: Inbox, read_form: ReadForm) -> None:
        self._database = database
        self._queue = queue
        self._audit = audit
        self._inbox = inbox
        self._read_form = read_form

    async def answer(self, caller: Caller, input_id: UUID, answer: InputAnswer) -> InputInfo:
        info = await self._inbox.get(caller, input_id)
        if info.state == "pending":
            _check_may(caller, info, answer)
            if answer.accept and info.fields is not None:
                answer = InputAnswer(True, self._read_form(info.fields, answer.value))
            actor = caller.account or (caller.visitor.label if caller.visitor else "(guest)")
            state: InputState = "given" if answer.accept else "declined"
            is_settled = await self._settle(input_id, state, _stored(info, answer), actor, caller.address)
            info = await self._inbox.get(caller, input_id)
            if is_settled:
                return info
        raise ConflictError(f"That request {_ENDINGS[info.state]}, so nothing was changed.")

    async def track(self, settlement: Settlement, outcome: CallOutcome) -> None:
        """A call's start is written first, and only once, so that no crash can lead to a second one."""
        change = update(RunInput).where(RunInput.id == settlement.id).values(outcome=outcome)
        if outcome != "unknown":
            await survive_outage(lambda: self._change(change))
            return
        is_wanted = exists().where(Run.id == RunInput.run_id, Run.status == "running", ~Run.stop_requested)
        settlement.outcome = None
        if not await self._change(change.where(RunInput.outcome.is_(None), is_wanted)):
            raise ConflictError("The run was stopped, so the call did not begin.")
        settlement.outcome = outcome

    async def keep_expiring(self) -> None:
        """Until cancelled."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            try:
                await self.expire()
            except Exception as error:
                if explain(error) is None:
                    logger.exception("Unanswered requests could not be closed")

    async def expire(self) -> None:
        overdue = select(RunInput.id).where(RunInput.state == "pending", _is_overdue()).limit(_SWEPT_AT_ONCE)
        async with self._database.session() as session:
            input_ids = (await session.scalars(overdue)).all()
        for input_id in input_ids:
            await self._settle(input_id, "expired", None, "(system)", None)

    async def _change(self, change: Update) -> bool:
        async with self._database.begin() as session:
            return await session.scalar(change.returning(RunInput.id)) is not None

    async def _settle(
        self, input_id: UUID, state: InputState, value: str | None, actor: Account | str, address: str | None
    ) -> bool:
        is_expiry = state == "expired"
        decided_by = None if is_expiry else actor if isinstance(actor, str) else actor.username
        is_open = RunInput.id == input_id, RunInput.state == "pending", _is_overdue() if is_expiry else ~_is_overdue()
        change = update(RunInput).where(*is_open)
        change = change.values(state=state, value=value, decided_by=decided_by, decided_at=func.now())
        async with self._database.begin() as session:
            run_id = await session.scalar(select(RunInput.run_id).where(RunInput.id == input_id))
            # The run first, so that of two last answers at once exactly one finds nothing left.
            run = await locked(session, run_id) if run_id else None
            if run is None or (row := await session.scalar(change.returning(RunInput))) is None:
                return False
            if not await restate(session, run):
                await reopen(session, run.id, "queued")
                job = ADVANCE_JOB if run.parent_id else RESUME_JOB
                await self._queue.enqueue(session, job, {"runId": run.parent_id or run.id})
        if row.kind != "client":
            detail = {"kind": row.kind, "asker": row.asker, "arguments": row.arguments}
            detail |= {"reason": json.loads(value)} if value and state == "declined" else {}
            await self._audit.record(
                actor, _ACTIONS[state], target=row.name, target_id=row.id, outcome="ok", detail=detail, address=address
            )
        return True


def _is_overdue() -> ColumnElement[bool]:
    return RunInput.expires_at <= datetime.now(UTC)


def _check_may(caller: Caller, info: InputInfo, answer: InputAnswer) -> None:
    if info.may_accept if answer.accept else info.may_decline:
        return
    if not info.arguments:
        raise ForbiddenError("This request draws on something that you may no longer see. Decline it, and ask again.")
    if caller.key_prefix:
        raise ForbiddenError("An API key may not approve a call. An approver must sign in to do that.")
    raise ForbiddenError("An approver must approve this call, and only an admin may approve their own.")


def _stored(info: InputInfo, answer: InputAnswer) -> str | None:
    """As JSON text, which can hold what PostgreSQL's own type cannot."""
    value = answer.value
    is_reason = info.kind in {"confirmation", "approval"} or (info.kind == "form" and not answer.accept)
    if is_reason and value is not None:
        if not isinstance(value, str) or len(value) > MAX_REASON_LENGTH:
            raise InvalidInputError(
                f"The value can only be a reason, as text of up to {MAX_REASON_LENGTH:,} characters. "
                "To change the arguments, decline and ask again."
            )
        value = storable(value).strip() or None
    if len(json.dumps(value, ensure_ascii=False)) > MAX_VALUE_LENGTH:
        raise TooLargeError(f"The value is longer than {MAX_VALUE_LENGTH:,} characters as JSON. Send less.")
    return None if value is None else json.dumps(value)
