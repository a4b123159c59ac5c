"""Starting, reading and ending the runs of a question set."""

import asyncio
from typing import Literal
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, delete, func, insert, select, true
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.users import Account
from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError
from citewell.core.settings import Settings
from citewell.core.shapes import Page
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page
from citewell.db.question_set_tables import ResultRow, SetRow, SetRunRow, SetRunStatus
from citewell.db.settings_store import SettingsStore
from citewell.evaluation.curve import curve_of
from citewell.evaluation.examiner import Examiner
from citewell.evaluation.proposals import Proposal, proposal_from
from citewell.evaluation.reports import summarise
from citewell.evaluation.scratch_index import check_size
from citewell.evaluation.set_rows import describe_run, forms_of, held_set, missing_set
from citewell.evaluation.shapes import Curve, Result, RunForm, SetRun
from citewell.jobs.queue import add_jobs
from citewell.models.registry import Models

RUN_JOB = "run-question-set"
OPEN: tuple[SetRunStatus, ...] = ("queued", "running")
Only = Literal["all", "missed", "changed"]

_KEPT_RUNS = 50
_MOST_OPEN_RUNS = 20


class SetRuns:
    def __init__(self, database: Database, settings: SettingsStore, models: Models, examiner: Examiner) -> None:
        self._database = database
        self._settings = settings
        self._models = models
        self._examiner = examiner

    async def start(self, set_id: UUID, form: RunForm, account: Account | None) -> SetRun:
        """It asks as the account, or as a guest."""
        await self._examiner.check_collections(form.collections)
        proposal = await proposal_from(form.proposal, self._models) if form.proposal else None
        if proposal and "embedding" in proposal.models:
            await check_size(self._database)
        row = SetRunRow(
            set_id=set_id,
            status="queued",
            account_id=account.id if account else None,
            username=account.username if account else None,
            collections=form.collections or None,
            settings=msgspec.to_builtins(await self._settings.read()),
            proposal=msgspec.to_builtins(proposal),
        )
        async with self._database.begin() as session:
            await held_set(session, set_id)
            if not (questions := await forms_of(session, set_id)):
                raise InvalidInputError("The set has no questions yet. Add some, or import a file.")
            await _make_room(session, set_id)
            row.total = len(questions)
            session.add(row)
            await session.flush()
            results = [
                {"run_id": row.id, "position": position, "question": msgspec.to_builtins(question)}
                for position, question in enumerate(questions)
            ]
            await session.execute(insert(ResultRow), results)
            await add_jobs(session, RUN_JOB, [{"run": row.id}], heavy=True)
            await session.refresh(row)
        return describe_run(row)

    async def page(self, set_id: UUID, window: Window) -> Page[SetRun]:
        query = select(SetRunRow).where(SetRunRow.set_id == set_id).order_by(SetRunRow.created_at.desc())
        async with self._database.session() as session:
            if await session.get(SetRow, set_id) is None:
                raise missing_set()
            rows, total = await fetch_page(session, query, window)
        return Page([describe_run(row) for (row,) in rows], total)

    async def get(self, run_id: UUID) -> SetRun:
        async with self._database.session() as session:
            return describe_run(await _run(session, run_id))

    async def results(self, run_id: UUID, only: Only, window: Window) -> Page[Result]:
        wanted: dict[Only, ColumnElement[bool]] = {
            "all": true(),
            "missed": ~ResultRow.result["result"]["passed"].as_boolean(),
            "changed": ResultRow.result["change"].as_string() != "same",
        }
        query = select(ResultRow.result).where(_is_done(run_id), wanted[only]).order_by(ResultRow.position)
        async with self._database.session() as session:
            await _run(session, run_id)
            rows, total = await fetch_page(session, query, window)
        return Page([msgspec.convert(result, Result) for (result,) in rows], total)

    async def curve(self, run_id: UUID) -> Curve:
        async with self._database.session() as session:
            row, results = await _run(session, run_id), await _results(session, run_id)
        proposed = row.proposal["settings"] if row.proposal else {}
        return await asyncio.to_thread(curve_of, results, (row.settings | proposed)["answerThreshold"])

    async def cancel(self, run_id: UUID) -> SetRun:
        """What has been asked so far is kept. A run that has ended stays as it is."""
        await self.end(run_id, "cancelled")
        return await self.get(run_id)

    async def end(self, run_id: UUID, status: SetRunStatus, error: str | None = None) -> None:
        async with self._database.begin() as session:
            row = await session.get(SetRunRow, run_id, with_for_update={"key_share": True})
            if row is None or row.status not in OPEN:
                return
            row.status, row.error, row.ended_at = status, error, func.now()
            if row.proposal:
                row.proposal = msgspec.to_builtins(msgspec.convert(row.proposal, Proposal).without_keys())
            if results := await _results(session, run_id):
                row.summary = msgspec.to_builtins(await asyncio.to_thread(summarise, results))

    async def delete(self, run_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.delete(await _run(session, run_id))


def settings_of(row: SetRunRow) -> Settings:
    """A run may outlast an upgrade that drops a setting."""
    known = {key: value for key, value in row.settings.items() if key in Settings.__struct_encode_fields__}
    return msgspec.convert(known, Settings)


async def _make_room(session: AsyncSession, set_id: UUID) -> None:
    if (await session.scalar(select(func.count()).where(SetRunRow.status.in_(OPEN))) or 0) >= _MOST_OPEN_RUNS:
        raise ConflictError(f"{_MOST_OPEN_RUNS} runs are waiting already. Let some end, or cancel them.")
    ended = select(SetRunRow.id).where(SetRunRow.set_id == set_id, SetRunRow.status.not_in(OPEN))
    oldest = ended.order_by(SetRunRow.created_at.desc()).offset(_KEPT_RUNS - 1)
    await session.execute(delete(SetRunRow).where(SetRunRow.id.in_(oldest)))


async def _run(session: AsyncSession, run_id: UUID) -> SetRunRow:
    if (row := await session.get(SetRunRow, run_id)) is None:
        raise NotFoundError("That run does not exist. It may have been deleted.")
    return row


async def _results(session: AsyncSession, run_id: UUID) -> list[Result]:
    stored = await session.scalars(select(ResultRow.result).where(_is_done(run_id)))
    return [msgspec.convert(each, Result) for each in stored]


def _is_done(run_id: UUID) -> ColumnElement[bool]:
    return (ResultRow.run_id == run_id) & ResultRow.result.is_not(None)
