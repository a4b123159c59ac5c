"""Asks a set's questions and grades the replies, for a saved run and for `citewell eval` alike."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from sqlalchemy import select

from citewell.assistant.data.desk import Where
from citewell.assistant.rehearser import Rehearser
from citewell.core.errors import NotFoundError
from citewell.core.settings import Settings
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection
from citewell.evaluation.proposals import Proposal, standing_ready
from citewell.evaluation.shapes import Graded, QuestionForm, Result
from citewell.evaluation.verdicts import change_between, verdict_of
from citewell.models.registry import Models
from citewell.models.stand_ins import StandIns
from citewell.runs.callers import Caller

Examine = Callable[[Caller, QuestionForm], Awaitable[Result]]


class Examiner:
    def __init__(self, database: Database, models: Models, rehearser: Rehearser) -> None:
        self._database = database
        self._models = models
        self._rehearser = rehearser

    async def check_collections(self, names: list[str] | None) -> None:
        """A misspelt one would only make every question look refused."""
        async with self._database.session() as session:
            known = set(await session.scalars(select(Collection.name)))
        if unknown := [name for name in names or () if name not in known]:
            raise NotFoundError(f"There is no collection named “{storable(unknown[0])}”. Check the spelling.")

    @asynccontextmanager
    async def examining(
        self, settings: Settings, collections: list[str] | None, proposal: Proposal | None
    ) -> AsyncIterator[Examine]:
        where = Where(collections)
        # Loaded now, so that the first question's time is not the models'.
        await self._models.load_chosen()
        await self._models.reader()

        async def as_it_is(caller: Caller, question: QuestionForm) -> Result:
            return Result(question, await self._grade(caller, question, where, settings, None))

        if proposal is None:
            yield as_it_is
            return
        proposed = proposal.applied_to(settings)
        async with standing_ready(self._database, self._models, proposal) as stand_ins:

            async def both_ways(caller: Caller, question: QuestionForm) -> Result:
                before = await self._grade(caller, question, where, settings, None)
                after = await self._grade(caller, question, where, proposed, await stand_ins())
                return Result(question, after, before, change_between(before, after))

            yield both_ways

    async def _grade(
        self, caller: Caller, question: QuestionForm, where: Where, settings: Settings, stand_ins: StandIns | None
    ) -> Graded:
        rehearsed = await self._rehearser.ask(
            caller, question.question, where=where, previous=question.previous, settings=settings, stand_ins=stand_ins
        )
        reply, confidence = rehearsed.reply, rehearsed.confidence
        verdict, fault = verdict_of(question, reply)
        when_answered = when_refused = None
        if confidence is not None and rehearsed.otherwise:
            other, _ = verdict_of(question, rehearsed.otherwise)
            is_sure = confidence >= settings.answer_threshold
            when_answered, when_refused = (verdict, other) if is_sure else (other, verdict)
        return Graded(
            verdict=verdict,
            fault=fault,
            passed=verdict == ("refused" if question.refusal else "right"),
            outcome=reply.outcome,
            answer=storable(reply.answer),
            documents=list(dict.fromkeys(citation.document for citation in reply.citations)),
            query=rehearsed.query and storable(rehearsed.query),
            duration_ms=round(1000 * rehearsed.seconds),
            notice=reply.notice and storable(reply.notice),
            is_written=rehearsed.is_written,
            confidence=confidence,
            when_answered=when_answered,
            when_refused=when_refused,
        )
