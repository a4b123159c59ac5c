"""Writing the search index. Callers hold the document's row lock, and commit."""

import asyncio
import csv
import hashlib
import io
import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import msgspec
import numpy as np
from sqlalchemy import delete, func, select, text
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncSession

from citewell.core.answers import Place
from citewell.core.text import storable
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, Chunk, ChunkEmbedding, IndexGeneration
from citewell.knowledge import postings
from citewell.knowledge.access import EVERYTHING, AccessScope
from citewell.knowledge.stems import is_tagged
from citewell.models.protocols import Vectors

EXACT_SCAN_LIMIT = 20_000
"""Up to this many visible chunks, comparing every vector is quick enough, and misses nothing."""
MAX_HNSW_DIMENSIONS = 4_000
MAX_TERM_FREQUENCY = 255
"""A tsvector keeps no more positions for one term."""

_BATCH = 1_000
_MAINTENANCE_LOCK = 0x63770202
_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\x00" + bytes(8), b"\xff\xff"


@dataclass(frozen=True)
class NewChunk:
    heading: tuple[str, ...]
    page: int | None
    text: str
    terms: list[str]
    location: Place = field(default_factory=Place)


def content_hash(heading: Sequence[str], text: str) -> str:
    return hashlib.sha256(json.dumps([*heading, text]).encode()).hexdigest()[:32]


async def active_generation(session: AsyncSession) -> IndexGeneration | None:
    return await session.scalar(select(IndexGeneration).where(IndexGeneration.status == "active"))


async def ensure_generation(session: AsyncSession, model: str, dimensions: int) -> IndexGeneration:
    """The active generation. `model` is used only if there is none yet, so embed with the one that is returned."""
    while (generation := await active_generation(session)) is None:
        first = insert(IndexGeneration).values(model=model, dimensions=dimensions, status="active")
        await session.execute(first.on_conflict_do_nothing())
    return generation


async def known_vectors(session: AsyncSession, document_id: UUID, generation_id: int) -> dict[str, Vectors]:
    """By `content_hash`, so that a new version embeds only what changed."""
    rows = await session.stream(
        select(Chunk.content_hash, func.halfvec_send(ChunkEmbedding.embedding))
        .join(ChunkEmbedding)
        .where(Chunk.document_id == document_id, ChunkEmbedding.generation_id == generation_id)
    )
    return {
        digest: np.frombuffer(packed, ">f2", offset=4).astype(np.float32)
        async for batch in rows.partitions(_BATCH)
        for digest, packed in batch
    }


async def replace_chunks(
    session: AsyncSession,
    document_id: UUID,
    generation_id: int,
    chunks: Sequence[NewChunk],
    vectors: Vectors | Sequence[Vectors],
) -> None:
    generation = await session.get_one(IndexGeneration, generation_id)
    if len(vectors) != len(chunks) or any(len(vector) != generation.dimensions for vector in vectors):
        raise ValueError(f"Each chunk needs one vector of {generation.dimensions} dimensions.")
    await session.execute(delete(Chunk).where(Chunk.document_id == document_id))
    ids = await new_chunk_ids(session, len(chunks))
    await copy_chunks(session, [(document_id, ids, chunks)])
    await copy_vectors(session, generation_id, ids, vectors)
    await postings.settle(session)


async def new_chunk_ids(session: AsyncSession, count: int) -> Sequence[int]:
    next_id = func.nextval(text("(SELECT pg_get_serial_sequence('chunks', 'id')::regclass)"))
    return (await session.scalars(select(next_id).select_from(func.generate_series(1, count)))).all()


async def copy_chunks(
    session: AsyncSession, documents: Iterable[tuple[UUID, Sequence[int], Sequence[NewChunk]]]
) -> None:
    """Each document with the ids for its chunks, and the chunks."""
    await copy_stretches(session, ((document_id, 0, ids, chunks) for document_id, ids, chunks in documents))


async def copy_stretches(
    session: AsyncSession, stretches: Iterable[tuple[UUID, int, Sequence[int], Sequence[NewChunk]]]
) -> None:
    """The same for parts of documents, each with the position at which it begins."""

    async def rows() -> AsyncIterator[bytes]:
        for document_id, first, ids, chunks in stretches:
            for start in range(0, len(chunks), _BATCH):
                batch = slice(start, start + _BATCH)
                yield await asyncio.to_thread(_chunks_as_csv, document_id, first + start, ids[batch], chunks[batch])

    driver: Any = (await (await session.connection()).get_raw_connection()).driver_connection
    columns = ["id", "document_id", "position", "heading", "page", "place", "text", "content_hash", "terms", "length"]
    await driver.copy_to_table("chunks", source=rows(), columns=columns, format="csv", force_null=["page"])


async def copy_vectors(
    session: AsyncSession, generation_id: int, chunk_ids: Sequence[int], vectors: Vectors | Sequence[Vectors]
) -> None:
    async def rows() -> AsyncIterator[bytes]:
        yield _COPY_HEADER
        for start in range(0, len(chunk_ids), _BATCH):
            ids, batch = chunk_ids[start : start + _BATCH], np.asarray(vectors[start : start + _BATCH])
            yield await asyncio.to_thread(_embeddings_as_binary, generation_id, ids, batch)
        yield _COPY_TRAILER

    driver: Any = (await (await session.connection()).get_raw_connection()).driver_connection
    columns = ["chunk_id", "generation_id", "embedding"]
    await driver.copy_to_table("chunk_embeddings", source=rows(), columns=columns, format="binary")


async def remove_chunks(session: AsyncSession, *document_ids: UUID) -> None:
    await session.execute(delete(Chunk).where(among(Chunk.document_id, document_ids)))
    await postings.settle(session)


async def term_counts(session: AsyncSession, terms: Sequence[str], scope: AccessScope = EVERYTHING) -> Counter[str]:
    """How many visible chunks hold each term. ALL_CHUNKS and ALL_TERMS give their totals."""
    return Counter(await postings.read_counts(session, terms, scope))


async def maintain(database: Database) -> None:
    """Keep searches quick after writes, and build the HNSW index once the corpus needs it."""
    async with database.begin() as session:
        await postings.settle(session)
        chunk_count = (await term_counts(session, [ALL_CHUNKS]))[ALL_CHUNKS]
        generation = await active_generation(session)
        analysed = await session.scalar(text("SELECT reltuples FROM pg_class WHERE oid = 'chunks'::regclass"))
        if abs(chunk_count - analysed) > 200 + analysed / 5:
            await session.execute(text("ANALYZE (SKIP_LOCKED) chunks, chunk_embeddings, term_counts, documents"))
    if generation:
        await ensure_hnsw(database, generation)


async def has_hnsw(connection: AsyncSession | AsyncConnection, generation: IndexGeneration) -> bool:
    valid = text("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(:name)")
    return bool(await connection.scalar(valid, {"name": _hnsw_name(generation.id)}))


async def ensure_hnsw(database: Database, generation: IndexGeneration) -> bool:
    """If the corpus needs one. False while another process is at work on such an index."""
    async with database.session() as session:
        chunk_count = (await term_counts(session, [ALL_CHUNKS]))[ALL_CHUNKS]
    if chunk_count <= EXACT_SCAN_LIMIT or generation.dimensions > MAX_HNSW_DIMENSIONS:
        return True
    async with _maintenance(database) as connection:
        if connection is None:
            return False
        # One that was retired a moment ago may have had its index dropped already, and must not get another.
        status = await connection.scalar(select(IndexGeneration.status).where(IndexGeneration.id == generation.id))
        if status in {None, "retired"} or await has_hnsw(connection, generation):
            return True
        for statement in (
            # pgvector before 0.8.4 can fail in a parallel build.
            "SET max_parallel_maintenance_workers = 0",
            # Taken only as the graph grows. What does not fit is added on disk, many times more slowly.
            "SELECT set_config(name, greatest(setting::int, 2 * 1024 * 1024)::text, false) "
            "FROM pg_settings WHERE name = 'maintenance_work_mem'",
            # An interrupted build leaves an invalid index behind.
            f"DROP INDEX CONCURRENTLY IF EXISTS {_hnsw_name(generation.id)}",
            f"CREATE INDEX CONCURRENTLY {_hnsw_name(generation.id)} ON chunk_embeddings "
            f"USING hnsw ((embedding::halfvec({generation.dimensions})) halfvec_ip_ops) "
            f"WHERE generation_id = {generation.id}",
        ):
            await connection.execute(text(statement))
    return True


async def drop_hnsw(database: Database, generation_id: int) -> None:
    while True:
        async with _maintenance(database) as connection:
            if connection:
                await connection.execute(text(f"DROP INDEX CONCURRENTLY IF EXISTS {_hnsw_name(generation_id)}"))
                return
        # Waiting for the lock inside PostgreSQL would deadlock with a concurrent build, which waits for all queries.
        await asyncio.sleep(1)


def _hnsw_name(generation_id: int) -> str:
    return f"ix_chunk_embeddings_hnsw_{generation_id:d}"


@asynccontextmanager
async def _maintenance(database: Database) -> AsyncIterator[AsyncConnection | None]:
    """A connection outside any transaction, or None if another process has the turn."""
    async with database.engine.connect() as connection:
        await connection.execution_options(isolation_level="AUTOCOMMIT")
        try:
            yield connection if await connection.scalar(select(func.pg_try_advisory_lock(_MAINTENANCE_LOCK))) else None
        finally:
            # Closing the connection, rather than pooling it, drops the lock and the settings however this ends.
            await connection.invalidate()


def _quoted_term(term: str) -> str:
    """As tsvector and tsquery literals take it, which bypasses PostgreSQL's own parser."""
    return "'" + term.replace("\\", "\\\\").replace("'", "''") + "'"


def as_tsvector(terms: Sequence[str]) -> str:
    return " ".join(f"{_quoted_term(term)}:{_positions(count)}" for term, count in Counter(terms).items())


def _chunks_as_csv(document_id: UUID, first: int, ids: Sequence[int], chunks: Sequence[NewChunk]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    for position, (chunk_id, chunk) in enumerate(zip(ids, chunks, strict=True), first):
        titles = (title.replace("\\", "\\\\").replace('"', '\\"') for title in chunk.heading)
        heading = storable("{" + ",".join(f'"{title}"' for title in titles) + "}")
        digest = content_hash(chunk.heading, chunk.text)
        writer.writerow(
            [
                chunk_id,
                document_id,
                position,
                heading,
                chunk.page,
                _place_as_json(chunk.location),
                storable(chunk.text),
                digest,
                as_tsvector(chunk.terms),
                len(chunk.terms) - sum(map(is_tagged, chunk.terms)),
            ]
        )
    return output.getvalue().encode()


def _place_as_json(place: Place) -> str:
    fields = {name: value for name, value in msgspec.to_builtins(place).items() if value is not None}
    return json.dumps({name: storable(value) if isinstance(value, str) else value for name, value in fields.items()})


def _positions(count: int) -> str:
    return "1" if count == 1 else ",".join(map(str, range(1, min(count, MAX_TERM_FREQUENCY) + 1)))


def _embeddings_as_binary(generation_id: int, ids: Sequence[int], vectors: Vectors) -> bytes:
    """Rows of COPY's binary format: a count of fields, then each field's size and value."""
    dimensions = vectors.shape[1]
    fields: list[tuple[Any, Any]] = [
        (">i2", 3),
        (">i4", 8), (">i8", ids),
        (">i4", 4), (">i4", generation_id),
        (">i4", 4 + 2 * dimensions), (">i2", dimensions), (">i2", 0), ((">f2", (dimensions,)), vectors),
    ]  # fmt: skip
    rows = np.empty(len(ids), dtype=[(str(place), kind) for place, (kind, _) in enumerate(fields)])
    for place, (_, value) in enumerate(fields):
        rows[str(place)] = value
    return rows.tobytes()
