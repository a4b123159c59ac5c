"""The job that gives stored passages the terms of their language. It needs neither their files nor a model."""

import asyncio
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Row, select, text

from citewell.db.connection import Database
from citewell.db.index_tables import Chunk
from citewell.db.knowledge_tables import Document
from citewell.knowledge import index, postings
from citewell.knowledge.stems import DocumentTerms, terms_in
from citewell.knowledge.terms import passage_text

RESTEM_JOB = "restem-chunks"

_BATCH = 500
_REPLACE_TERMS = text("""
    UPDATE chunks SET terms = CAST(given.terms AS tsvector)
    FROM unnest(CAST(:ids AS bigint[]), CAST(:terms AS text[])) AS given (id, terms)
    WHERE chunks.id = given.id AND chunks.terms <> CAST(given.terms AS tsvector)
""")


async def restem(database: Database, _payload: dict[str, Any]) -> None:
    """Chunks keep their ids, so citations and vectors stay. A second run writes only what the first did not reach."""
    async with database.session() as session:
        document_ids = list(await session.scalars(select(Document.id)))
    for document_id in document_ids:
        await _restem_document(database, document_id)
    await index.maintain(database)


async def _restem_document(database: Database, document_id: UUID) -> None:
    document = DocumentTerms()
    chunks = select(Chunk.id, Chunk.heading, Chunk.text).filter_by(document_id=document_id).order_by(Chunk.position)
    async with database.begin() as session:
        # A new version or a deletion waits for this, or this for them.
        await session.execute(select(Document.id).filter_by(id=document_id).with_for_update(read=True))
        rows = (await session.execute(chunks)).all()
        for start in range(0, len(rows), _BATCH):
            if terms := await asyncio.to_thread(_foreign_terms, document, rows[start : start + _BATCH]):
                await session.execute(_REPLACE_TERMS, {"ids": list(terms), "terms": list(terms.values())})
                await postings.settle(session)


def _foreign_terms(document: DocumentTerms, rows: Sequence[Row[int, list[str], str]]) -> dict[int, str]:
    terms = {}
    for chunk_id, heading, body in rows:
        passage = passage_text(heading, body)
        if language := document.language_of_next(passage):
            terms[chunk_id] = index.as_tsvector(terms_in(passage, language))
    return terms
