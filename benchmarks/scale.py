"""How quick and how exact retrieval is before reranking as the corpus grows, and what room the index takes."""

import asyncio
import json
import time
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

import click
import numpy as np
import psutil
from numpy.typing import NDArray
from sqlalchemy import text

from benchmarks.recombined import BATCH, Recombined, Sources, real_questions
from benchmarks.tables import database_in, scratch_folder, spread, write
from citewell.core.config import Config
from citewell.core.secrets import SecretBox
from citewell.core.settings import Settings
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS
from citewell.db.knowledge_tables import Collection, Document
from citewell.knowledge import index
from citewell.knowledge.access import EVERYTHING, AccessScope
from citewell.models.choices import ModelChoices
from citewell.models.local import LocalModels
from citewell.models.protocols import Embedder
from citewell.models.registry import Models
from citewell.retrieval.candidates import gather_candidates
from citewell.retrieval.evidence import Query
from citewell.retrieval.keywords import K1, B, query_terms, search_keywords
from citewell.retrieval.retriever import CHANNEL_DEPTH
from citewell.retrieval.vectors import search_vectors

CHUNKS_EACH, TOP, WARM_UP, ADDED = 20, 10, 15, 500
MIN_OVERLAP = 0.95
STAFF, TEAM, CLOSED, MEMBERS = (UUID(int=number) for number in range(1, 5))
PLACES = [TEAM] + [STAFF] * 49 + [CLOSED] * 50
"""The collections of each hundred documents."""
MEMBER = AccessScope.of(is_admin=False, is_signed_in=True, group_ids=[MEMBERS], edits=[])
READERS = {
    "All": (EVERYTHING, {TEAM, STAFF, CLOSED}),
    "Half": (MEMBER, {TEAM, STAFF}),
    "1%": (MEMBER.narrowed_to(["Team"]), {TEAM}),
}
RELATIONS = """
    SELECT relname, pg_table_size(oid) FROM pg_class
    WHERE relkind IN ('r', 'i') AND relname ~ '^(.._)?(chunk|term_counts|documents)' ORDER BY 1
"""

Figures = dict[str, str]


@dataclass(frozen=True)
class Search:
    query: Query
    seconds: float
    by_keywords: list[int]
    by_vector: list[int]


async def prepare(home: Path, corpus: Recombined, embedder: Embedder, size: int) -> None:
    """Goes on where it was interrupted, except that a graph half built is built again."""
    async with database_in(home) as database:
        async with database.begin() as session:
            await session.merge(Collection(id=STAFF, name="Staff", visibility="signed-in"))
            await session.merge(Collection(id=TEAM, name="Team", visibility="private", group_ids=[MEMBERS]))
            await session.merge(Collection(id=CLOSED, name="Closed", visibility="private"))
            generation = await index.ensure_generation(session, embedder.name, embedder.dimensions)
            written = (await index.term_counts(session, [ALL_CHUNKS]))[ALL_CHUNKS]
        places = PLACES * (BATCH // CHUNKS_EACH // len(PLACES))
        for batch in range(written // BATCH, size // BATCH):
            chunks, vectors = corpus.chunks(batch), corpus.vectors(batch)
            await write(database, generation.id, places, chunks, vectors, first_id=batch * BATCH)
            click.echo(f"{(batch + 1) * BATCH:,} of {size:,} passages written", err=True)
        async with database.engine.connect() as connection:
            await connection.execution_options(isolation_level="AUTOCOMMIT")
            # As autovacuum would.
            await connection.execute(text("VACUUM ANALYZE"))
        before, peak = database_cpu_seconds(home), 0.0
        building = asyncio.create_task(index.ensure_hnsw(database, generation))
        while (await asyncio.wait([building], timeout=2))[1]:
            peak = max(peak, database_memory(home))
        await building
        # Until its connection has ended, and so been counted.
        await asyncio.sleep(2)
        built = {
            "Building HNSW, CPU time": f"{database_cpu_seconds(home) - before:,.0f} s",
            "PostgreSQL's memory while building": megabytes(peak),
        }
    (home / "prepared").write_text(json.dumps(built if size > index.EXACT_SCAN_LIMIT else {}))


def _summed(home: Path, figure: Callable[[psutil.Process], float]) -> float:
    server, total = psutil.Process(int((home / "services/postgres/postmaster.pid").read_text().split()[0])), 0.0
    for process in [server, *server.children()]:
        with suppress(psutil.NoSuchProcess):
            total += figure(process)
    return total


def database_cpu_seconds(home: Path) -> float:
    """With that of the connections that have ended."""
    return _summed(home, lambda process: sum(process.cpu_times()[:4]))


def database_memory(home: Path) -> float:
    """Shared pages count once. The system's file cache does not count."""
    return _summed(home, lambda process: process.memory_full_info().pss)


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


async def search(database: Database, models: Models, question: str, scope: AccessScope) -> Search:
    """The retriever's `search` stage."""
    query, settings, began = Query(question, question), Settings(), time.perf_counter()
    keywords, vectors = await asyncio.gather(
        search_keywords(database, query, scope, limit=CHANNEL_DEPTH),
        search_vectors(database, models, query, scope, limit=CHANNEL_DEPTH),
    )
    await gather_candidates(database, query, scope, keywords, vectors, k=settings.rrf_k, limit=settings.candidates)
    return Search(query, time.perf_counter() - began, list(keywords.scores), vectors.ranking.chunk_ids)


class Exact:
    """Every passage's score, worked out from the corpus itself, without the database."""

    def __init__(self, corpus: Recombined, size: int, questions: Sequence[str], probes: NDArray[np.float32]) -> None:
        batches = range(size // BATCH)
        self._sentences = np.concatenate([corpus.sentences(batch) for batch in batches])
        self._lengths = corpus.lengths(self._sentences)
        self._occurrences = corpus.occurrences({term for question in questions for term in query_terms(question)})
        cosines = np.concatenate([probes @ corpus.vectors(batch).T for batch in batches], axis=1)
        self._cosines = dict(zip(questions, cosines, strict=True))

    def overlaps(self, searches: Sequence[Search], collections: set[UUID]) -> tuple[float, float]:
        is_open = np.array([place in collections for place in PLACES])
        visible = np.flatnonzero(is_open[np.arange(len(self._lengths)) // CHUNKS_EACH % len(PLACES)])
        if not np.isin([found for each in searches for found in each.by_keywords + each.by_vector], visible).all():
            raise click.ClickException("A hidden passage was found.")
        slots, lengths = np.ascontiguousarray(self._sentences[visible].T), self._lengths[visible]
        damping = K1 * (1 - B + B * lengths / lengths.mean())
        by_keywords, by_vector = [], []
        for each in searches:
            scores = np.zeros(len(visible))
            for term in query_terms(each.query.text):
                counts = self._occurrences[term].take(slots).sum(axis=0, dtype=np.uint8)
                holding = np.flatnonzero(counts)
                rarity = np.log(1 + (len(visible) - len(holding) + 0.5) / (len(holding) + 0.5))
                scores[holding] += rarity * counts[holding] / (counts[holding] + damping[holding])
            if scores.any():
                by_keywords.append(overlap(scores, np.searchsorted(visible, each.by_keywords[:TOP])))
            cosines = self._cosines[each.query.text][visible]
            by_vector.append(overlap(cosines, np.searchsorted(visible, each.by_vector[:TOP])))
        return float(np.mean(by_keywords)), float(np.mean(by_vector))


def overlap(scores: NDArray[np.floating], found: NDArray[np.intp]) -> float:
    """A passage that ties with the tenth belongs to the top ten as much as that one does."""
    best = np.partition(scores, -TOP)[-TOP:]
    best = best[best > 0]
    return float((scores[found] >= best.min() - 1e-9).sum() / len(best))


async def measure(
    home: Path, local: LocalModels, exact: Exact, questions: Sequence[str], size: int
) -> tuple[list[float], Figures]:
    """Prints a row for each reader. Returns the overlaps, and the room taken."""
    overlaps: list[float] = []
    async with database_in(home) as database:
        models = Models(local, ModelChoices(database, SecretBox(Config(home=home))))
        for reader, (scope, collections) in READERS.items():
            for question in questions[:WARM_UP]:
                await search(database, models, question, scope)
            before = time.process_time() + database_cpu_seconds(home)
            searches = [await search(database, models, question, scope) for question in questions[WARM_UP:]]
            cpu = (time.process_time() + database_cpu_seconds(home) - before) / len(searches)
            times = f"{spread([each.seconds for each in searches])} | {cpu * 1000:.0f} ms"
            overlaps += exact.overlaps(searches, collections)
            print(f"| {size:,} | {reader} | {times} | {overlaps[-2]:.3f} | {overlaps[-1]:.3f} |", flush=True)
        room = await room_taken(database, home) | await keyword_memory(database, questions[WARM_UP:])
    return overlaps, room


async def keyword_memory(database: Database, questions: Sequence[str]) -> Figures:
    tracemalloc.start()
    for question in questions:
        await search_keywords(database, Query(question, question), EVERYTHING, limit=CHANNEL_DEPTH)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"Citewell's memory for one keyword search, at most": megabytes(peak)}


async def adding(home: Path, corpus: Recombined, size: int) -> Figures:
    """What PostgreSQL does for one more passage, as an upload writes it. Rolled back, so the corpus stays as it is."""
    chunks, vectors = corpus.chunks(size // BATCH), corpus.vectors(size // BATCH)
    async with database_in(home) as database, database.session() as session:
        generation = await index.active_generation(session)
        assert generation
        await session.execute(text("SELECT setval(pg_get_serial_sequence('chunks', 'id'), :size)"), {"size": size})
        before = database_cpu_seconds(home)
        for first in range(0, ADDED, CHUNKS_EACH):
            share = slice(first, first + CHUNKS_EACH)
            session.add(
                document := Document(name=f"added {first}", collection_id=STAFF, file_key="", sha256="", size=0)
            )
            await session.flush()
            await index.replace_chunks(session, document.id, generation.id, chunks[share], vectors[share])
        cpu = database_cpu_seconds(home) - before
    return {"Writing one more passage, CPU time": f"{cpu * 1000 / ADDED:.1f} ms"}


async def room_taken(database: Database, home: Path) -> Figures:
    async with database.session() as session:
        relations = {f"`{name}`": megabytes(size) for name, size in await session.execute(text(RELATIONS))}
        whole = await session.scalar(text("SELECT pg_database_size(current_database())"))
    built: Figures = json.loads((home / "prepared").read_text())
    memory = megabytes(database_memory(home))
    return relations | {"The whole database": megabytes(whole), "PostgreSQL's memory after searching": memory} | built


async def run(data: Path, folder: Path, sizes: Sequence[int], questions: Sequence[str], local: LocalModels) -> None:
    embedder, sources = await local.embedder(), Sources(data)
    corpus = Recombined(sources, await sources.vectors(embedder, folder / "sources.npy"))
    for size in sizes:
        if not (folder / str(size) / "prepared").exists():
            await prepare(folder / str(size), corpus, embedder, size)
    # The database compares in half precision.
    probes = np.array([await embedder.embed_query(each) for each in questions], np.float16).astype(np.float32)
    print("| Passages | Visible | p50 / p95 | CPU, mean | BM25 overlap | Vector overlap |\n|---|---|---|---|---|---|")
    lowest, rooms = 1.0, []
    for size in sizes:
        exact = Exact(corpus, size, questions, probes)
        overlaps, room = await measure(folder / str(size), local, exact, questions, size)
        lowest = min(lowest, *overlaps)
        rooms.append(room | await adding(folder / str(size), corpus, size))
    print("\n| Passages |", " | ".join(f"{size:,}" for size in sizes), "|\n|---|" + "---|" * len(sizes))
    for name in dict.fromkeys(name for room in reversed(rooms) for name in room):
        print(f"| {name} |", " | ".join(room.get(name, "") for room in rooms), "|")
    if lowest < MIN_OVERLAP:
        raise click.ClickException(f"An overlap is below {MIN_OVERLAP}.")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--size", "sizes", type=click.IntRange(BATCH), multiple=True, default=[10_000, 100_000], help="Passages.")
@click.option("--questions", "count", type=click.IntRange(1, 250), default=120)
@click.option("--seed", default=0, help="Picks the questions.")
@click.option("--keep", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Keep and reuse databases.")
def main(data: Path, sizes: Sequence[int], count: int, seed: int, keep: Path | None) -> None:
    if any(size % BATCH for size in sizes):
        raise click.BadParameter(f"Give a multiple of {BATCH}.", param_hint="--size")
    local = LocalModels(Config().cache)
    try:
        with scratch_folder() as scratch:
            asyncio.run(run(data, keep or scratch, sizes, real_questions(data, WARM_UP + count, seed=seed), local))
    finally:
        local.close()


if __name__ == "__main__":
    main()
