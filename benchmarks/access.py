"""Whether vector search finds what an exact scan does when most of 100,000 passages are hidden, and how quickly."""

import asyncio
import time
from dataclasses import dataclass
from uuid import UUID, uuid4

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import text, update

from benchmarks.tables import database_in, scratch_folder, spread, write
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.index_tables import IndexGeneration
from citewell.db.knowledge_tables import Collection, Document
from citewell.knowledge import index, postings
from citewell.knowledge.access import AccessScope
from citewell.models.protocols import Vectors
from citewell.retrieval.retriever import CHANNEL_DEPTH
from citewell.retrieval.vectors import Probe, nearest

DOCUMENTS, CHUNKS_EACH, TOPICS = 1000, 100, 100
DIMENSIONS, INTRINSIC_DIMENSIONS = 384, 48
QUERIES, DEPTH = 50, 20
TARGET = 0.95

OPEN, CLOSED, READERS, OTHERS = (uuid4() for _ in range(4))
READER = AccessScope.of(is_admin=False, is_signed_in=True, group_ids=[READERS], edits=[])


class Space:
    """Passages gather round their document, and documents round their topic, as a real embedder's do."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self._basis = self.random.normal(size=(INTRINSIC_DIMENSIONS, DIMENSIONS))
        topics = np.repeat(self.random.normal(size=(TOPICS, INTRINSIC_DIMENSIONS)), DOCUMENTS // TOPICS, axis=0)
        self._centres = topics + self.random.normal(0, 0.6, topics.shape)

    def near(self, document: int, count: int) -> Vectors:
        points = self._centres[document] + self.random.normal(0, 0.8, (count, INTRINSIC_DIMENSIONS))
        vectors = points @ self._basis + self.random.normal(0, 1, (count, DIMENSIONS))
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(unit.astype(np.float16), dtype=np.float32)


@dataclass(frozen=True)
class Corpus:
    generation: IndexGeneration
    document_ids: list[UUID]
    vectors: Vectors
    questions: list[Vectors]


async def fill(database: Database, space: Space) -> Corpus:
    async with database.begin() as session:
        session.add(Collection(id=OPEN, name="Open", visibility="private", group_ids=[READERS]))
        session.add(Collection(id=CLOSED, name="Closed", visibility="private", group_ids=[OTHERS]))
        generation = await index.ensure_generation(session, "made-up", DIMENSIONS)
    vectors = np.concatenate([space.near(each, CHUNKS_EACH) for each in range(DOCUMENTS)])
    chunks = [index.NewChunk((), None, "passage", [])] * len(vectors)
    ids = await write(database, generation.id, [OPEN] * DOCUMENTS, chunks, vectors)
    await index.maintain(database)
    questions = [space.near(document, 1)[0] for document in space.random.choice(DOCUMENTS, QUERIES)]
    return Corpus(generation, ids, vectors, questions)


async def show_only(database: Database, ids: list[UUID], *, by_narrowing: bool) -> None:
    hidden = {"collection_id": OPEN, "group_ids": [OTHERS]} if by_narrowing else {"collection_id": CLOSED}
    shown = {"collection_id": OPEN, "group_ids": [READERS] if by_narrowing else None}
    async with database.begin() as session:
        await session.execute(update(Document).where(~among(Document.id, ids)).values(hidden))
        await session.execute(update(Document).where(among(Document.id, ids)).values(shown))
        await postings.settle(session)
        # As autovacuum would within a minute.
        await session.execute(text("ANALYZE documents, term_counts"))


async def measure(database: Database, corpus: Corpus, label: str, visible: NDArray[np.int64]) -> float:
    chunk_ids = np.flatnonzero(np.isin(np.arange(len(corpus.vectors)) // CHUNKS_EACH, visible))
    vectors = corpus.vectors[chunk_ids]
    scans = text(f"SELECT pg_stat_get_xact_numscans('ix_chunk_embeddings_hnsw_{corpus.generation.id}'::regclass)")
    recalls, walks, seconds = [], 0, []
    for vector in corpus.questions:
        async with database.session() as session:
            before, began = await session.scalar(scans), time.perf_counter()
            found = await nearest(session, Probe(corpus.generation, vector), READER, limit=CHANNEL_DEPTH)
            seconds.append(time.perf_counter() - began)
            walks += await session.scalar(scans) != before
        if not np.isin(found, chunk_ids).all():
            raise SystemExit(f"{label}: a hidden passage was found.")
        recalls.append(np.isin(chunk_ids[np.argsort(-(vectors @ vector))[:DEPTH]], found[:DEPTH]).mean())
    recall = float(np.mean(recalls))
    figures = f"{walks} of {QUERIES} | {recall:.3f} | {spread(seconds)}"
    print(f"| {label} | {figures} |", flush=True)
    return recall


async def run(database: Database) -> None:
    space = Space()
    corpus = await fill(database, space)
    shuffled = space.random.permutation(DOCUMENTS)
    cases = [
        ("1%, by collection", shuffled[: DOCUMENTS // 100], False),
        ("1%, by narrowing", shuffled[: DOCUMENTS // 100], True),
        ("25%, by collection", shuffled[: DOCUMENTS // 4], False),
        ("25%, by narrowing", shuffled[: DOCUMENTS // 4], True),
        ("25%, other topics hidden", np.arange(DOCUMENTS // 4), False),
        ("90%, by collection", shuffled[: DOCUMENTS * 9 // 10], False),
        ("All", shuffled, False),
    ]
    print(f"| Visible | Used HNSW | Recall@{DEPTH} | p50 / p95 |\n|---|---|---|---|")
    for label, visible, by_narrowing in cases:
        await show_only(database, [corpus.document_ids[each] for each in visible], by_narrowing=by_narrowing)
        recall = await measure(database, corpus, label, visible)
        if recall < TARGET:
            raise SystemExit(f"{label}: recall is below {TARGET}.")


async def on_new_database() -> None:
    with scratch_folder() as folder:
        async with database_in(folder / "home") as database:
            await run(database)


if __name__ == "__main__":
    asyncio.run(on_new_database())
