"""A task is a run, and its context the run's conversation. Nothing else is stored."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from sqlalchemy import select

from citewell.api.backend import Backend
from citewell.assistant.data.desk import Where
from citewell.core.errors import NotFoundError
from citewell.core.events import Event
from citewell.core.results import Choice
from citewell.core.waiting import InputAnswer, PendingInput
from citewell.db.run_tables import Conversation, Run
from citewell.protocols.choosing import chosen
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel
from citewell.runs.records import RunState

# A key is checked only when a request begins, so no request waits for hours.
_APPROVAL_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Said:
    """One message from the client."""

    text: str
    images: Sequence[str] = ()
    where: Where = field(default_factory=Where)
    accept: bool | None = None
    input_id: UUID | None = None
    """The one pending input that `accept` is for."""


@dataclass(frozen=True)
class Standing:
    """Where a task is now."""

    id: UUID
    run: Run
    """The task's own, or the one that asked a choice which it offered."""
    state: RunState

    @property
    def is_working(self) -> bool:
        return self.state.status in {"queued", "running"}

    @property
    def pending(self) -> list[PendingInput]:
        answer = self.state.answer if self.state.status == "waiting" else None
        return [each for each in answer.pending if each.state == "pending"] if answer else []

    @property
    def choices(self) -> list[Choice]:
        return self.state.answer.choices if self.state.answer and not self.run.stop_requested else []

    @property
    def is_cancelled(self) -> bool:
        has_choices = bool(self.state.answer and self.state.answer.choices)
        return self.state.status == "cancelled" or (has_choices and self.run.stop_requested)

    @property
    def has_ended(self) -> bool:
        return not (self.is_working or self.state.status == "waiting" or self.choices)


class Tasks:
    """Those of one caller."""

    def __init__(self, backend: Backend, caller: Caller, channel: Channel) -> None:
        assert caller.account
        self._backend = backend
        self._caller = caller
        self._channel = channel
        self._own_runs = select(Run).join(Conversation).where(Conversation.owner_id == caller.account.id)

    async def get(self, task_id: UUID) -> Standing:
        async with self._backend.database.session() as session:
            run = await session.scalar(self._own_runs.where(Run.id == task_id))
        if run is None:
            raise NotFoundError("That task does not exist, or belongs to someone else.")
        while True:
            task = Standing(task_id, run, await self._backend.records.state(self._caller, run.id))
            if (run := await self._after_choice(task)) is None:
                return task

    async def begin(self, said: Said, context_id: UUID | None) -> Standing:
        run = await self._backend.assistant.ask(
            self._caller, said.text, said.where, conversation_id=context_id, images=said.images, channel=self._channel
        )
        return await self.get(run.id)

    async def reply(self, task: Standing, said: Said) -> Standing:
        """A reply that decides nothing leaves the task asking."""
        if choice := chosen(said.text, task.choices):
            await self.begin(
                Said(choice.question, where=Where(data_source=choice.data_source)), task.run.conversation_id
            )
        elif said.accept is not None:
            for each in task.pending:
                # An approval can be withdrawn here, but is given only in the inbox.
                if said.input_id in {None, each.id} and (each.kind == "confirmation" or not said.accept):
                    await self._backend.inputs.answer(self._caller, each.id, InputAnswer(said.accept))
        return await self.get(task.id)

    async def events(self, task: Standing) -> AsyncIterator[Event]:
        """Until the task ends or needs input."""
        if task.is_working:
            run, language = task.run, self._caller.language
            async for batch in self._backend.runs.follow(
                run.id, run.conversation_id, task.state.resume_after, language
            ):
                for _, event in batch:
                    yield event

    async def after_approval(self, task: Standing) -> Standing:
        for _ in range(_APPROVAL_WAIT_SECONDS):
            if {each.kind for each in task.pending} != {"approval"}:
                break
            await asyncio.sleep(1)
            task = await self.get(task.id)
        return task

    async def cancel(self, task: Standing) -> Standing:
        await self._backend.runs.stop(task.run.id)
        return await self.settled(await self.get(task.id))

    async def settled(self, task: Standing) -> Standing:
        while task.is_working:
            async for _ in self.events(task):
                pass
            task = await self.get(task.id)
        return task

    async def _after_choice(self, task: Standing) -> Run | None:
        if not task.choices:
            return None
        later = Run.conversation_id == task.run.conversation_id, Run.created_at > task.run.created_at
        asking = self._own_runs.where(*later, Run.question.in_(choice.question for choice in task.choices))
        async with self._backend.database.session() as session:
            return (await session.scalars(asking.order_by(Run.created_at).limit(1))).first()
