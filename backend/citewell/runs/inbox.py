"""Pending inputs as each person sees them, and who may answer which."""

from datetime import datetime
from json import loads
from typing import Literal
from uuid import UUID

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Select, false, func, select
from sqlalchemy.orm import aliased, load_only

from citewell.core.errors import NotFoundError
from citewell.core.settings import Settings
from citewell.core.shapes import Page
from citewell.core.waiting import CallOutcome, InputState, PendingInput
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page
from citewell.db.run_tables import Conversation, Run, RunInput
from citewell.db.settings_store import SettingsStore
from citewell.runs.callers import Caller
from citewell.runs.conversations import begun_by, open_to
from citewell.runs.data_use import Readable
from citewell.runs.grounds import Losses, touched
from citewell.runs.waiting import as_pending

StateFilter = Literal[InputState, "decided"]
_Found = tuple[RunInput, Run, bool, bool, UUID | None]
"""With whether the reader began its conversation, whether that is open to them, and the plan's run that it holds."""


class InputInfo(PendingInput, frozen=True, kw_only=True):
    asker: str | None
    """None for a guest."""
    question: str
    created_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    reason: str | None
    """Given with a refusal."""
    outcome: CallOutcome | None
    """Of the call, once it has begun."""
    is_mine: bool
    may_accept: bool
    may_decline: bool
    run_id: UUID | None
    """Only for the asker, since whoever knows the id of a guest's conversation can open it."""
    conversation_id: UUID | None
    plan_run_id: UUID | None = None
    """In place of both, where a plan asks."""


def is_approver(caller: Caller, settings: Settings) -> bool:
    """Never by an API key, so that no program which asks can also approve."""
    if caller.account is None or caller.key_prefix:
        return False
    approving = {_folded(name) for name in settings.approver_groups}
    return caller.is_admin or any(_folded(name) in approving for name in caller.account.groups)


class Inbox:
    def __init__(self, database: Database, settings: SettingsStore, readable: Readable) -> None:
        self._database = database
        self._settings = settings
        self._losses = Losses(database, readable)

    async def page(self, caller: Caller, window: Window, state: StateFilter | None) -> Page[InputInfo]:
        """Newest first, and without what programs answer."""
        approves = is_approver(caller, await self._settings.read())
        query = _inputs(caller).where(RunInput.kind != "client", begun_by(caller) | _for_approvers(approves))
        if state:
            query = query.where(RunInput.state != "pending" if state == "decided" else RunInput.state == state)
        query = query.order_by(RunInput.created_at.desc(), RunInput.run_id, RunInput.position)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page(await self._described(caller, [(*row,) for row in rows], approves), total)

    async def get(self, caller: Caller, input_id: UUID) -> InputInfo:
        approves = is_approver(caller, await self._settings.read())
        query = _inputs(caller).where(RunInput.id == input_id, open_to(caller) | _for_approvers(approves))
        async with self._database.session() as session:
            row = (await session.execute(query)).first()
        if row is None:
            raise no_such_input()
        return (await self._described(caller, [(*row,)], approves))[0]

    async def _described(self, caller: Caller, rows: list[_Found], approves: bool) -> list[InputInfo]:
        lost = await self._losses.among(caller, *(touched(run, None) for _, run, *_ in rows))
        return [_info(caller, row, approves, has_lost=bool(touched(row[1], None) & lost)) for row in rows]


def no_such_input() -> NotFoundError:
    return NotFoundError("That request does not exist, or is not for you. Its conversation may have been deleted.")


def _inputs(caller: Caller) -> Select[RunInput, Run, bool, bool, UUID | None]:
    is_begun, is_open = func.coalesce(begun_by(caller), False), func.coalesce(open_to(caller), False)
    plan = aliased(Run)
    plan_run_id = select(plan.id).where(plan.conversation_id == Conversation.id, plan.is_plan, plan.parent_id.is_(None))
    query = (
        select(RunInput, Run, is_begun, is_open, plan_run_id.scalar_subquery())
        .select_from(RunInput)
        .join(Run)
        .join(Conversation)
    )
    return query.options(load_only(Run.question, Run.conversation_id, Run.documents, Run.data))


def _for_approvers(approves: bool) -> ColumnElement[bool]:
    return RunInput.kind == "approval" if approves else false()


def _info(caller: Caller, found: _Found, approves: bool, *, has_lost: bool) -> InputInfo:
    row, run, is_begun, is_open, plan_run_id = found
    is_mine = is_begun or (is_open and (caller.account is None or row.kind != "approval"))
    decides = approves and (caller.is_admin or not is_begun) if row.kind == "approval" else is_mine
    is_pending = row.state == "pending"
    shown = asdict(as_pending(row))
    # The arguments may repeat a document that the asker has lost. An approver sees them, or could not judge.
    if is_withheld := has_lost and not (row.kind == "approval" and decides):
        shown["arguments"] = ""
        shown |= {"name": run.question, "description": "", "fields": None} if row.kind == "form" else {}
    reason = loads(row.value) if row.value and row.state == "declined" else None
    return InputInfo(
        **shown,
        asker=row.asker,
        question=run.question,
        created_at=row.created_at,
        decided_by=row.decided_by,
        decided_at=row.decided_at,
        reason=reason if isinstance(reason, str) else None,
        outcome=row.outcome,
        is_mine=is_mine,
        may_accept=is_pending and decides and not is_withheld,
        may_decline=is_pending and (decides or is_mine),
        run_id=run.id if is_begun and not plan_run_id else None,
        conversation_id=run.conversation_id if is_begun and not plan_run_id else None,
        plan_run_id=plan_run_id if is_begun else None,
    )


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()
