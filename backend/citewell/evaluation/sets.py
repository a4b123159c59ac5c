"""Saved question sets."""

from collections.abc import Sequence
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, delete, func, select, true
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ConflictError, NotFoundError, TooLargeError
from citewell.core.shapes import Page
from citewell.core.text import storable, typed
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page
from citewell.db.question_set_tables import QuestionRow, SetRow, SetRunRow
from citewell.evaluation.questions import MAX_QUESTIONS, checked, identity, once_each
from citewell.evaluation.set_rows import describe_run, forms_of, held_set, missing_set
from citewell.evaluation.shapes import Imported, QuestionForm, QuestionSet, SetForm, SetQuestion


class QuestionSets:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(self, window: Window) -> Page[QuestionSet]:
        return await self._page(true(), window)

    async def get(self, set_id: UUID) -> QuestionSet:
        if found := (await self._page(SetRow.id == set_id, Window())).items:
            return found[0]
        raise missing_set()

    async def named(self, name: str) -> QuestionSet | None:
        return next(iter((await self._page(SetRow.name == storable(name).strip(), Window())).items), None)

    async def save(self, form: SetForm, set_id: UUID | None = None) -> QuestionSet:
        """Without an id, it is a new one."""
        name = typed(" ".join(form.name.split()), what="name", max_length=100)
        try:
            async with self._database.begin() as session:
                row = await held_set(session, set_id) if set_id else SetRow()
                row.name, row.description = name, storable(form.description).strip()
                session.add(row)
        except IntegrityError as error:
            raise ConflictError(f"There is already a question set named “{name}”. Choose another name.") from error
        return await self.get(row.id)

    async def delete(self, set_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.delete(await held_set(session, set_id))

    async def questions(self, set_id: UUID, window: Window) -> Page[SetQuestion]:
        await self.get(set_id)
        query = select(QuestionRow).where(QuestionRow.set_id == set_id).order_by(QuestionRow.position)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([_question(row) for (row,) in rows], total)

    async def forms(self, set_id: UUID) -> list[QuestionForm]:
        async with self._database.session() as session:
            return await forms_of(session, set_id)

    async def add(self, set_id: UUID, form: QuestionForm) -> SetQuestion:
        return await self.change(set_id, None, form)

    async def change(self, set_id: UUID, question_id: UUID | None, form: QuestionForm) -> SetQuestion:
        form = checked(form)
        async with self._database.begin() as session:
            rows = await _held_questions(session, set_id)
            row = next((each for each in rows if each.id == question_id), None)
            if question_id and row is None:
                raise _missing_question()
            if any(_identity(each) == identity(form) for each in rows if each is not row):
                raise ConflictError("The set has this question already. Edit it there to change what it expects.")
            _check_room(len(rows) + (row is None))
            row = row or QuestionRow(set_id=set_id)
            row.form = msgspec.to_builtins(form)
            session.add(row)
        return _question(row)

    async def merge(self, set_id: UUID, forms: Sequence[QuestionForm]) -> Imported:
        """Of checked questions, all or none."""
        async with self._database.begin() as session:
            rows = {_identity(row): row for row in await _held_questions(session, set_id)}
            wanted = {identity(form): msgspec.to_builtins(form) for form in once_each(forms)}
            new = [QuestionRow(set_id=set_id, form=form) for key, form in wanted.items() if key not in rows]
            _check_room(len(rows) + len(new))
            session.add_all(new)
            for key in wanted.keys() & rows.keys():
                rows[key].form = wanted[key]
        return Imported(len(new), len(wanted) - len(new))

    async def remove(self, set_id: UUID, question_id: UUID) -> None:
        it = delete(QuestionRow).where(QuestionRow.set_id == set_id, QuestionRow.id == question_id)
        async with self._database.begin() as session:
            await held_set(session, set_id)
            if await session.scalar(it.returning(QuestionRow.id)) is None:
                raise _missing_question()

    async def _page(self, wanted: ColumnElement[bool], window: Window) -> Page[QuestionSet]:
        count = select(func.count()).where(QuestionRow.set_id == SetRow.id).scalar_subquery()
        query = select(SetRow, count).where(wanted).order_by(func.lower(SetRow.name), SetRow.id)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
            is_theirs = among(SetRunRow.set_id, [row.id for row, _ in rows])
            runs = select(SetRunRow).where(is_theirs, SetRunRow.proposal.is_(None)).order_by(SetRunRow.created_at)
            latest = {run.set_id: run for run in await session.scalars(runs)}
        last = {set_id: describe_run(run) for set_id, run in latest.items()}
        return Page(
            [QuestionSet(row.id, row.name, row.description, n, row.created_at, last.get(row.id)) for row, n in rows],
            total,
        )


async def _held_questions(session: AsyncSession, set_id: UUID) -> Sequence[QuestionRow]:
    await held_set(session, set_id)
    return (await session.scalars(select(QuestionRow).where(QuestionRow.set_id == set_id))).all()


def _question(row: QuestionRow) -> SetQuestion:
    return msgspec.convert({**row.form, "id": row.id}, SetQuestion)


def _identity(row: QuestionRow) -> tuple[str, str | None]:
    return identity(msgspec.convert(row.form, QuestionForm))


def _check_room(count: int) -> None:
    if count > MAX_QUESTIONS:
        raise TooLargeError(f"A set holds {MAX_QUESTIONS:,} questions at most, so none was added. Begin another set.")


def _missing_question() -> NotFoundError:
    return NotFoundError("That question is not in the set. It may have been deleted.")
