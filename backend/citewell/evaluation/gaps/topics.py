"""The job that puts each noted question with those that mean much the same."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from sqlalchemy import Select, delete, exists, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.connection import Database
from citewell.db.feedback_tables import Gap, GapQuestion
from citewell.knowledge import generations
from citewell.knowledge.terms import content_terms
from citewell.models.protocols import Embedder, Vectors
from citewell.models.registry import Models
from citewell.runs.shortfalls import group_soon

_COMPARED_WITH = 2000
_BATCH = 64
_LONGEST_TEXT = 500
_SHARED_TERMS = 0.6
# Models differ widely in how near they put texts that have nothing in common, so nearness is a share of that distance.
_NEAR = 0.55
_UNRELATED = (
    "How do I change a flat tyre?",
    "Who painted the ceiling of this church?",
    "Can my invoice be paid in instalments?",
    "What do penguins eat?",
    "Where is the log file of the server?",
    "When does the football season start?",
)


@dataclass(frozen=True)
class _Space:
    embedder: Embedder
    label: str


class Topics:
    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models
        self._reaches: dict[str, float] = {}

    async def group(self, _: dict[str, Any]) -> None:
        waiting = select(GapQuestion).where(GapQuestion.gap_id.is_(None)).order_by(GapQuestion.created_at)
        async with self._database.session() as session:
            questions = (await session.scalars(waiting.limit(_BATCH))).all()
        if not questions:
            return
        space = await self._space()
        await self._catch_up(space)
        reach, vectors = await self._reach(space), await _embed(space, questions)
        for question, vector in zip(questions, vectors, strict=True):
            async with self._database.begin() as session:
                await _place(session, question, vector, space, reach)
        async with self._database.begin() as session:
            await _take_turn(session)
            await session.execute(delete(Gap).where(~exists().where(GapQuestion.gap_id == Gap.id)))
            if await session.scalar(waiting.limit(1)):
                await group_soon(session)

    async def _space(self) -> _Space:
        active = await generations.active_space(self._database, self._models)
        embedder = active.embedder if active else await self._models.embedder()
        return _Space(embedder, f"{embedder.name} {embedder.dimensions}")

    async def _catch_up(self, space: _Space) -> None:
        """After a change of model the topics stay, and the questions that are still compared get new vectors."""
        stale = select(GapQuestion).where(GapQuestion.run_id.in_(_latest()), GapQuestion.embedder != space.label)
        while True:
            async with self._database.session() as session:
                questions = (await session.scalars(stale.limit(_BATCH))).all()
            if not questions:
                return
            for question, vector in zip(questions, await _embed(space, questions), strict=True):
                change = update(GapQuestion).where(GapQuestion.run_id == question.run_id)
                async with self._database.begin() as session:
                    await session.execute(change.values(embedder=space.label, embedding=vector))

    async def _reach(self, space: _Space) -> float:
        """The cosine distance within which two questions are about one thing."""
        if space.label not in self._reaches:
            vectors = await space.embedder.embed_passages(_UNRELATED)
            similarities = (vectors @ vectors.T)[np.triu_indices(len(vectors), k=1)]
            self._reaches[space.label] = _NEAR * (1 - float(similarities.mean()))
        return self._reaches[space.label]


async def _embed(space: _Space, questions: Sequence[GapQuestion]) -> list[Vectors | None]:
    """None for a language that the model does not know, all of whose texts it puts in one place."""
    texts = [question.text[:_LONGEST_TEXT] for question in questions]
    known = list(filter(space.embedder.understands, dict.fromkeys(texts)))
    # As passages, which give way to people's questions.
    vectors = dict(zip(known, await space.embedder.embed_passages(known), strict=True)) if known else {}
    return [vectors.get(text) for text in texts]


async def _place(
    session: AsyncSession, question: GapQuestion, vector: Vectors | None, space: _Space, reach: float
) -> None:
    await _take_turn(session)
    same = select(GapQuestion.gap_id).where(GapQuestion.wording == question.wording, GapQuestion.gap_id.is_not(None))
    gap_id = await session.scalar(same.limit(1)) or await (
        _by_words(session, question.text) if vector is None else _by_meaning(session, vector, space, reach)
    )
    if gap_id is None:
        await session.execute(insert(Gap).values(id=(gap_id := uuid4())))
    change = update(GapQuestion).where(GapQuestion.run_id == question.run_id, GapQuestion.gap_id.is_(None))
    await session.execute(change.values(gap_id=gap_id, embedder=space.label, embedding=vector))


async def _by_meaning(session: AsyncSession, vector: Vectors, space: _Space, reach: float) -> UUID | None:
    """By the mean distance to a gap's questions, so that no chain of near neighbours joins two topics."""
    distance = func.avg(GapQuestion.embedding.cosine_distance(vector))
    nearest = select(GapQuestion.gap_id).where(GapQuestion.run_id.in_(_latest()), GapQuestion.embedder == space.label)
    return await session.scalar(
        nearest.group_by(GapQuestion.gap_id).having(distance <= reach).order_by(distance).limit(1)
    )


async def _by_words(session: AsyncSession, text: str) -> UUID | None:
    others = select(GapQuestion.gap_id, func.left(GapQuestion.text, _LONGEST_TEXT))
    rows = await session.execute(others.where(GapQuestion.run_id.in_(_latest()), GapQuestion.embedding.is_(None)))
    return await asyncio.to_thread(_sharing_most, text[:_LONGEST_TEXT], [(gap_id, other) for gap_id, other in rows])


def _sharing_most(text: str, others: Sequence[tuple[UUID | None, str]]) -> UUID | None:
    terms, best, most = set(content_terms(text)), None, _SHARED_TERMS
    for gap_id, other in others:
        theirs = set(content_terms(other))
        if (share := 2 * len(terms & theirs) / max(len(terms) + len(theirs), 1)) >= most:
            best, most = gap_id, share
    return best


def _latest() -> Select[UUID]:
    grouped = select(GapQuestion.run_id).where(GapQuestion.gap_id.is_not(None))
    return grouped.order_by(GapQuestion.created_at.desc()).limit(_COMPARED_WITH).correlate(None)


async def _take_turn(session: AsyncSession) -> None:
    """Or two workers would each begin the same topic."""
    await session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended("citewell:gaps", 0))))
