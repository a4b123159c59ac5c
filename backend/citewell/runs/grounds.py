"""The documents and data that a run rests on, and what is left of it for a reader who has lost some of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import select

from citewell.core.answers import Citation, Reply
from citewell.core.sayings import say
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.run_tables import Run
from citewell.runs.callers import Caller
from citewell.runs.data_use import DataUse, Readable


@dataclass(frozen=True)
class Grounds:
    documents: frozenset[UUID]
    data: frozenset[str]
    """Sources, tables and columns."""

    def __bool__(self) -> bool:
        return bool(self.documents or self.data)

    def __and__(self, other: "Grounds") -> "Grounds":
        return Grounds(self.documents & other.documents, self.data & other.data)


def cited(citations: Iterable[Citation]) -> frozenset[UUID]:
    return frozenset(citation.document_id for citation in citations if citation.document_id)


def touched(run: Run, reply: Reply | None) -> Grounds:
    """What its events can hold: a rewrite, a tool's result or a model's reasoning may repeat anything that it saw."""
    named = cited([*reply.citations, *reply.nearest] if reply else [])
    return Grounds(named.union(run.documents), frozenset(DataUse.stored(run.data).touched))


def behind(run: Run, reply: Reply) -> Grounds:
    """What its answer can hold."""
    use = DataUse.stored(run.data)
    return Grounds(cited(reply.citations).union(use.relayed if reply.is_grounded else run.documents), use.behind(reply))


def withheld(lost: Grounds) -> Reply:
    return Reply("not_found", say("data_withheld") if lost.data else say("document_withheld"), [], [])


class Losses:
    """Worked out at each reading and never stored, so that what was withheld returns when access does."""

    def __init__(self, database: Database, readable: Readable) -> None:
        self._database = database
        self._readable = readable

    async def among(self, caller: Caller, *grounds: Grounds) -> Grounds:
        documents = {document for each in grounds for document in each.documents}
        data = frozenset(part for each in grounds for part in each.data)
        closed = caller.scope.closed_ids().subquery()
        async with self._database.session() as session:
            lost = frozenset(await session.scalars(select(closed.c.id).where(among(closed.c.id, list(documents)))))
        return Grounds(lost, data - await self._readable(caller, data))
