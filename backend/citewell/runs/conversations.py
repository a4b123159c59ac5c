"""Conversations: whose they are, and what was said in them."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, Select, any_, case, delete, exists, false, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased

from citewell.core.errors import ConflictError, NotFoundError
from citewell.core.sayings import say, speaking
from citewell.core.shapes import Page, Shape
from citewell.core.text import typed
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page
from citewell.db.run_tables import Conversation, Run, RunImage
from citewell.models.chat import Image
from citewell.runs.callers import VISITOR_MARK, Caller
from citewell.runs.image_quota import check_image_quota

MAX_TITLE_LENGTH = 200
_FIRST_TITLE_LENGTH = 80


class ConversationInfo(Shape, frozen=True):
    id: UUID
    title: str
    created_at: datetime
    updated_at: datetime


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(self, caller: Caller, window: Window) -> Page[ConversationInfo]:
        query = _described(caller).where(begun_by(caller), Conversation.is_listed)
        query = query.order_by(Conversation.updated_at.desc(), Conversation.id)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([ConversationInfo(*row) for row in rows], total)

    async def get(self, caller: Caller, conversation_id: UUID) -> ConversationInfo:
        async with self._database.session() as session:
            row = (await session.execute(_described(caller).where(_the_one(caller, conversation_id)))).first()
        if row is None:
            raise _missing()
        return ConversationInfo(*row)

    async def rename(self, caller: Caller, conversation_id: UUID, title: str) -> ConversationInfo:
        title = typed(" ".join(title.split()), what="title", max_length=MAX_TITLE_LENGTH)
        async with self._database.begin() as session:
            change = update(Conversation).where(_the_one(caller, conversation_id))
            await session.execute(change.values(title=title, title_documents=[], is_titled=True))
        return await self.get(caller, conversation_id)

    async def delete(self, caller: Caller, conversation_id: UUID) -> None:
        removal = delete(Conversation).where(_the_one(caller, conversation_id))
        async with self._database.begin() as session:
            if await session.scalar(removal.returning(Conversation.id)) is None:
                raise _missing()

    async def add_turn(
        self,
        caller: Caller,
        conversation_id: UUID | None,
        question: str,
        images: Sequence[Image] = (),
        *,
        listed: bool = True,
    ) -> Run:
        async with self._database.begin() as session:
            await check_image_quota(session, caller, images)
            if conversation_id is None:
                with speaking(caller.language):
                    conversation_id = await begin_conversation(
                        session, caller, question or say("about_the_image"), listed
                    )
            else:
                await continue_conversation(session, caller, conversation_id)
            return await _add(session, Run(conversation_id=conversation_id, question=question), images)

    async def repeat_turn(self, caller: Caller, run_id: UUID) -> tuple[Run, list[Image]]:
        """A run that takes the latest turn's place if it succeeds. An attempt that did not also names that turn."""
        conversation_id = await self.conversation_of(caller, run_id)
        turns = select(Run).where(Run.conversation_id == conversation_id).order_by(Run.created_at.desc())
        async with self._database.begin() as session:
            # This also locks the conversation, so that of two requests at once the second sees the first.
            await continue_conversation(session, caller, conversation_id)
            latest = (await session.scalars(turns.where(Run.replaces_id.is_(None)).limit(1))).one()
            attempts = [latest, *await session.scalars(turns.where(Run.replaces_id == latest.id))]
            if all(attempt.id != run_id for attempt in attempts):
                raise ConflictError("Only the latest answer can be made again. Ask the question anew instead.")
            if any(attempt.status in {"running", "queued"} for attempt in attempts):
                raise ConflictError("That answer is still being written. Stop it or wait, then try again.")
            if latest.status == "waiting":
                raise ConflictError("That answer waits for a decision. Decide or stop it, then try again.")
            kept = await session.scalars(select(RunImage).where(RunImage.run_id == latest.id).order_by(RunImage.number))
            images = [Image(each.data, each.media_type) for each in kept]
            await check_image_quota(session, caller, images)
            run = Run(conversation_id=conversation_id, question=latest.question, replaces_id=latest.id)
            return await _add(session, run, images), images

    async def image(self, caller: Caller, run_id: UUID, number: int) -> Image:
        query = select(RunImage).join(Run).join(Conversation).where(Run.id == run_id, open_to(caller))
        async with self._database.session() as session:
            kept = await session.scalar(query.where(RunImage.number == number))
        if kept is None:
            raise NotFoundError("That image does not exist, or belongs to someone else's conversation.")
        return Image(kept.data, kept.media_type)

    async def conversation_of(self, caller: Caller, run_id: UUID) -> UUID:
        query = select(Conversation.id).join(Run).where(Run.id == run_id, open_to(caller))
        async with self._database.session() as session:
            conversation_id = await session.scalar(query)
        if conversation_id is None:
            raise _missing()
        return conversation_id


async def _add(session: AsyncSession, run: Run, images: Sequence[Image]) -> Run:
    run.image_count = len(images)
    session.add(run)
    await session.flush()
    session.add_all(
        RunImage(run_id=run.id, number=number, media_type=image.media_type, data=image.data)
        for number, image in enumerate(images, 1)
    )
    return run


async def begin_conversation(session: AsyncSession, caller: Caller, question: str, is_listed: bool) -> UUID:
    title = " ".join(question.split())
    if len(title) > _FIRST_TITLE_LENGTH:
        title = title[: _FIRST_TITLE_LENGTH - 1].rstrip() + "…"
    conversation = Conversation(title=title, is_listed=is_listed)
    if caller.account:
        conversation.owner_id = caller.account.id
    else:
        conversation.guest_key = caller.guest_key
    session.add(conversation)
    await session.flush()
    return conversation.id


async def continue_conversation(session: AsyncSession, caller: Caller, conversation_id: UUID) -> None:
    change = update(Conversation).where(_the_one(caller, conversation_id)).values(updated_at=func.now())
    if caller.account:
        # From here on its answers may quote what a guest must not read.
        change = change.values(owner_id=caller.account.id, guest_key=None)
    if await session.scalar(change.returning(Conversation.id)) is None:
        raise _missing()


def _described(caller: Caller) -> Select[UUID, str, datetime, datetime]:
    """A model's title gives way to the first question while it draws on a document that the reader has lost."""
    closed = caller.scope.closed_ids().subquery()
    is_lost = exists().where(closed.c.id == any_(Conversation.title_documents))
    questions = select(func.left(Run.question, _FIRST_TITLE_LENGTH)).where(Run.conversation_id == Conversation.id)
    first_question = func.coalesce(
        func.nullif(questions.order_by(Run.created_at).limit(1).scalar_subquery(), ""), "Image"
    )
    title = case((is_lost, first_question), else_=Conversation.title)
    return select(Conversation.id, title, Conversation.created_at, Conversation.updated_at)


def begun_by(caller: Caller) -> ColumnElement[bool]:
    if caller.account:
        return Conversation.owner_id == caller.account.id
    return Conversation.guest_key == caller.guest_key if caller.guest_key else false()


def open_to(caller: Caller) -> ColumnElement[bool]:
    """A guest's conversation is open to whoever knows its id. One in a widget is its visitor's alone."""
    if caller.visitor:
        return begun_by(caller)
    is_a_visitors = func.coalesce(Conversation.guest_key, "").startswith(VISITOR_MARK)
    return or_(Conversation.owner_id.is_(None) & ~is_a_visitors, begun_by(caller))


def _the_one(caller: Caller, conversation_id: UUID) -> ColumnElement[bool]:
    """Never the one that holds a plan's run, which nobody may add to or delete."""
    plan = aliased(Run)
    holds_plan = exists().where(plan.conversation_id == Conversation.id, plan.is_plan)
    return (Conversation.id == conversation_id) & open_to(caller) & ~holds_plan


def _missing() -> NotFoundError:
    return NotFoundError("That conversation does not exist, or belongs to someone else. Start a new one.")
