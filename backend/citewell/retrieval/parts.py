"""A document that is asked for by name, in parts of about one length."""

from dataclasses import dataclass
from itertools import accumulate, groupby
from uuid import UUID

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import InvalidInputError, NotFoundError
from citewell.db.connection import Database
from citewell.db.index_tables import Chunk
from citewell.db.knowledge_tables import Collection, Document
from citewell.knowledge.access import AccessScope
from citewell.retrieval.enclosed import uploaded
from citewell.retrieval.evidence import Hit

_MAX_CHOICES = 10


class AmbiguousNameError(InvalidInputError):
    def __init__(self, paths: dict[UUID, str]) -> None:
        super().__init__(f"Several documents fit. Name one of: {', '.join(paths.values())}.")
        self.document_ids = set(paths)


@dataclass(frozen=True)
class Part:
    hits: list[Hit]
    count: int
    """How many parts the document has."""


class Parts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, scope: AccessScope, name: str, number: int, *, length: int) -> Part:
        """An uploaded file comes before a document of its name."""
        files = [hit for hit, _ in await uploaded(self._database, scope.upload_id)]
        if own := [hit for hit in files if name.casefold() in _spellings(hit.document)]:
            return _part_of([hit for hit in own if hit.document == name] or own, number, length)
        async with self._database.session() as session:
            document_id = await _named(session, scope, name)
            size = func.length(Chunk.text) + func.length(func.array_to_string(Chunk.heading, " "))
            begins = func.sum(size).over(order_by=Chunk.position) - size
            stretches = (
                select(Chunk.id, (begins // length).label("stretch")).where(Chunk.document_id == document_id).subquery()
            )
            # Ranked, because a passage longer than a part would leave a gap.
            parts = select(stretches.c.id, func.dense_rank().over(order_by=stretches.c.stretch).label("number")).cte()
            rows = await session.execute(
                select(Chunk, Document.name, Document.live_version, select(func.max(parts.c.number)).scalar_subquery())
                .join(Document, Document.id == Chunk.document_id)
                .where(Chunk.id.in_(select(parts.c.id).where(parts.c.number == number)), _open(scope))
                .order_by(Chunk.position)
            )
            found = [(_hit(chunk, document, version), count) for chunk, document, version, count in rows if version]
        if not found:
            raise NotFoundError(f"{name} ends before part {number}.")
        return Part([hit for hit, _ in found], found[0][1])


def _spellings(file: str) -> tuple[str, str]:
    return file.casefold(), file.rpartition(".")[0].casefold()


def _part_of(hits: list[Hit], number: int, length: int) -> Part:
    begins = zip(accumulate((len(hit.text) for hit in hits), initial=0), hits, strict=False)
    parts = [[hit for _, hit in part] for _, part in groupby(begins, key=lambda each: each[0] // length)]
    if number > len(parts):
        raise NotFoundError(f"{hits[0].document} ends before part {number}.")
    return Part(parts[number - 1], len(parts))


async def _named(session: AsyncSession, scope: AccessScope, name: str) -> UUID:
    """By its whole name, by `collection/name` where two share one, or by a piece that only one name holds."""
    path = Collection.name + "/" + Document.name
    visible = select(Document.id, path).join(Collection).where(_open(scope)).order_by(path).limit(_MAX_CHOICES)
    for matches in (path == name, Document.name == name, Document.name.icontains(name, autoescape=True)):
        rows = (await session.execute(visible.where(matches))).all()
        if len(rows) > 1:
            raise AmbiguousNameError(dict(rows))
        if rows:
            document_id: UUID = rows[0].id
            return document_id
    raise NotFoundError("No document has that name. Search, and take the name from a passage.")


def _open(scope: AccessScope) -> ColumnElement[bool]:
    return scope.shows_document() & Document.live_version.is_not(None)


def _hit(chunk: Chunk, document: str, version: int) -> Hit:
    place = tuple(chunk.heading), chunk.page
    return Hit(chunk.id, chunk.document_id, document, version, *place, chunk.text, 1.0, 1.0, location=chunk.location)
