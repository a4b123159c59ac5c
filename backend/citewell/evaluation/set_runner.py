"""The job that asks a run's questions. Stored results are its only progress, so any worker can go on with it."""

import asyncio
import logging
from contextlib import suppress
from typing import Any
from uuid import UUID

import msgspec
from sqlalchemy import select, update

from citewell.accounts.users import Users
from citewell.core.errors import NotFoundError
from citewell.db.connection import Database
from citewell.db.outages import DatabaseDownError, explain
from citewell.db.question_set_tables import ResultRow, SetRunRow
from citewell.evaluation.examiner import Examiner
from citewell.evaluation.proposals import Proposal
from citewell.evaluation.set_runs import OPEN, SetRuns, settings_of
from citewell.evaluation.shapes import QuestionForm, Result
from citewell.runs.callers import Caller, scope_of

_WATCH_SECONDS = 0.5

logger = logging.getLogger(__name__)


class SetRunner:
    def __init__(self, database: Database, users: Users, examiner: Examiner, runs: SetRuns) -> None:
        self._database = database
        self._users = users
        self._examiner = examiner
        self._runs = runs

    async def run(self, job: dict[str, Any]) -> None:
        run_id = UUID(job["run"])
        is_open = SetRunRow.id == run_id, SetRunRow.status.in_(OPEN)
        async with self._database.begin() as session:
            row = await session.scalar(update(SetRunRow).where(*is_open).values(status="running").returning(SetRunRow))
        if row is None:
            return
        asking = asyncio.create_task(self._ask_all(row))
        try:
            while not (await asyncio.wait([asking], timeout=_WATCH_SECONDS))[0]:
                async with self._database.session() as session:
                    if await session.scalar(select(SetRunRow.id).where(*is_open)) is None:
                        return
        finally:
            if asking.cancel():
                with suppress(asyncio.CancelledError):
                    await asking
        if (error := asking.exception()) is None:
            await self._runs.end(run_id, "completed")
        elif isinstance(known := explain(error), DatabaseDownError):
            raise error
        else:
            if known is None:
                logger.error("A run of a question set failed", exc_info=error)
            await self._runs.end(run_id, "failed", str(known or "Something went wrong. The system log has the cause."))

    async def _ask_all(self, row: SetRunRow) -> None:
        left = select(ResultRow.position, ResultRow.question).where(
            ResultRow.run_id == row.id, ResultRow.result.is_(None)
        )
        async with self._database.session() as session:
            questions = (await session.execute(left.order_by(ResultRow.position))).all()
        proposal = msgspec.convert(row.proposal, Proposal) if row.proposal else None
        async with self._examiner.examining(settings_of(row), row.collections, proposal) as examine:
            for position, question in questions:
                result = await examine(await self._caller(row), msgspec.convert(question, QuestionForm))
                await self._keep(row.id, position, result)

    async def _caller(self, row: SetRunRow) -> Caller:
        account = await self._users.active_account(row.account_id) if row.account_id else None
        if row.account_id and account is None:
            raise NotFoundError(f"The user {row.username} is disabled or deleted. Run the set as someone else.")
        return Caller(scope_of(account), account)

    async def _keep(self, run_id: UUID, position: int, result: Result) -> None:
        is_it = ResultRow.run_id == run_id, ResultRow.position == position, ResultRow.result.is_(None)
        keep = update(ResultRow).where(*is_it).values(result=msgspec.to_builtins(result)).returning(ResultRow.position)
        async with self._database.begin() as session:
            row = await session.get(SetRunRow, run_id, with_for_update={"key_share": True})
            if row and row.status in OPEN and await session.scalar(keep) is not None:
                row.done += 1
