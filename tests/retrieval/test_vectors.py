from uuid import UUID

import numpy as np
import pytest
from sqlalchemy import select, text, update

from citewell.db.index_tables import Chunk, ChunkEmbedding, IndexGeneration
from citewell.knowledge import index
from citewell.knowledge.access import AccessScope
from citewell.retrieval.vectors import Probe, is_still_improving, nearest

EAST = np.eye(8)[0]


def around(centre, count, seed):
    vectors = centre + np.random.default_rng(seed).normal(0, 0.3, (count, len(centre)))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def exact_order(vectors, limit):
    return np.argsort(-vectors.astype(np.float16)[:, 0], kind="stable")[:limit].tolist()


async def search(database, limit):
    """The positions of the nearest chunks in their document, and whether HNSW was scanned."""
    async with database.session() as session:
        generation = await index.active_generation(session)
        scans = text("SELECT pg_stat_get_xact_numscans(to_regclass('ix_chunk_embeddings_hnsw_1'))")
        before = await session.scalar(scans)
        # On a table this small the planner would sort every row.
        await session.execute(text("SET LOCAL enable_sort = off"))
        found = await nearest(session, Probe(generation, EAST), AccessScope(), limit=limit)
        positions = dict((await session.execute(select(Chunk.id, Chunk.position).where(Chunk.id.in_(found)))).all())
        return [positions[chunk_id] for chunk_id in found], await session.scalar(scans) != before


@pytest.mark.parametrize(
    "hiding", [{"visibility": "private"}, {"group_ids": [UUID(int=1)]}], ids=["collection", "narrowing"]
)
async def test_far_visible_chunks_are_found_behind_near_hidden_ones(database, shelf, monkeypatch, hiding):
    monkeypatch.setattr(index, "EXACT_SCAN_LIMIT", 5)
    far = around(-EAST, 10, seed=2)
    await shelf.add(["hidden"] * 5_000, around(EAST, 5_000, seed=1), **hiding)
    await shelf.add(["visible"] * 10, far)
    await index.maintain(database)

    for exact_scan_limit, walks_graph in [(1_000, False), (5, True)]:
        monkeypatch.setattr(index, "EXACT_SCAN_LIMIT", exact_scan_limit)
        assert await search(database, 10) == (exact_order(far, 10), walks_graph)


def test_a_walk_goes_farther_only_if_several_of_its_best_came_late():
    in_order = [(place / 200, place) for place in range(200)]
    assert not is_still_improving(in_order)
    assert not is_still_improving(in_order[1:] + in_order[:1])
    assert is_still_improving(in_order[5:] + in_order[:5])


async def test_the_graph_is_built_only_once_the_corpus_needs_it(database, shelf, monkeypatch):
    vectors = around(0 * EAST, 400, seed=3)
    await shelf.add(["passage"] * 400, vectors)
    for exact_scan_limit, built in [(400, False), (399, True)]:
        monkeypatch.setattr(index, "EXACT_SCAN_LIMIT", exact_scan_limit)
        await index.maintain(database)
        async with database.session() as session:
            assert await index.has_hnsw(session, await index.active_generation(session)) is built
        found, walked_graph = await search(database, 10)
        # Half precision makes ties, so compare distances rather than chunks.
        assert vectors[found, 0] == pytest.approx(vectors[exact_order(vectors, 10), 0], abs=0.001)
        assert walked_graph is built


async def test_a_generation_being_built_is_not_searched_until_it_is_active(database, shelf):
    await shelf.add(["east", "west"], np.array([EAST, -EAST]))
    async with database.begin() as session:
        session.add(building := IndexGeneration(model="other", dimensions=8, status="building"))
        for chunk in await session.scalars(select(Chunk)):
            flipped = (-2 * EAST if chunk.text == "east" else 2 * EAST).tolist()
            session.add(ChunkEmbedding(chunk_id=chunk.id, generation_id=building.id, embedding=flipped))
    assert (await search(database, 10))[0] == [0, 1]

    async with database.begin() as session:
        await session.execute(update(IndexGeneration).values(status="building"))
        await session.execute(update(IndexGeneration).filter_by(id=building.id).values(status="active"))
    assert (await search(database, 10))[0] == [1, 0]
