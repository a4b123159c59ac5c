import asyncio
import math
import random
from collections import Counter
from unittest.mock import AsyncMock
from uuid import UUID

import pytest
from alembic import command
from sqlalchemy import delete, select, text, update

from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, ALL_TERMS, Chunk, TermCount
from citewell.db.knowledge_tables import Collection, Document
from citewell.db.migrate import alembic_config, migrate
from citewell.knowledge import index, postings
from citewell.knowledge.access import AccessScope
from citewell.knowledge.terms import index_terms
from citewell.retrieval import keywords
from citewell.retrieval.evidence import Query

WORDS = [f"{a}{b}{c}k" for a in "bdfgmnprt" for b in "aiou" for c in "lmnrsz"]
ZIPF = [1 / rank for rank in range(1, len(WORDS) + 1)]


def passages(seed, count):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, ZIPF, k=chance.randint(5, 40))) for _ in range(count)]


def questions(count):
    chance = random.Random(0)
    return [" ".join(chance.sample(WORDS[: chance.choice([8, 60, 216])], chance.randint(1, 6))) for _ in range(count)]


async def stored_terms(database):
    """Of what a guest sees."""
    async with database.session() as session:
        shown = Chunk.document_id.in_(AccessScope().document_ids())
        rows = await session.execute(select(Chunk.id, Chunk.text).where(shown))
        return {chunk_id: Counter(index_terms(passage)) for chunk_id, passage in rows}


def plain_bm25(corpus, question):
    mean_length = sum(terms.total() for terms in corpus.values()) / len(corpus)
    scores = Counter()
    for term in set(index_terms(question)):
        holding = {chunk_id: terms for chunk_id, terms in corpus.items() if term in terms}
        idf = math.log(1 + (len(corpus) - len(holding) + 0.5) / (len(holding) + 0.5))
        for chunk_id, terms in holding.items():
            norm = 1 - 0.75 + 0.75 * terms.total() / mean_length
            scores[chunk_id] += idf * terms[term] * 2.2 / (terms[term] + 1.2 * norm)
    return scores


async def search(database, question, limit):
    return (await keywords.search_keywords(database, Query(question, question), AccessScope(), limit=limit)).scores


async def assert_matches_plain_bm25(database, count=10):
    corpus = await stored_terms(database)
    for question in questions(count):
        found = await search(database, question, len(corpus))
        assert found == pytest.approx(dict(plain_bm25(corpus, question)))
        assert list(found.values()) == sorted(found.values(), reverse=True)


async def test_scores_equal_plain_bm25_also_after_deletes(database, shelf):
    removed, cascaded, _ = [await shelf.add(passages(seed, 60)) for seed in range(3)]
    await assert_matches_plain_bm25(database)

    async with database.begin() as session:
        await index.remove_chunks(session, removed)
        await session.execute(delete(Document).where(Document.id == cascaded))
    assert len(await stored_terms(database)) == 60
    await assert_matches_plain_bm25(database)
    await index.maintain(database)
    await assert_matches_plain_bm25(database, count=3)


async def test_the_best_come_first_across_blocks_of_postings(database, shelf):
    async with database.begin() as session:
        await session.execute(text(f"ALTER TABLE chunks ALTER id RESTART {2**38 - 100}"))
    await shelf.add(passages(1, 200))
    corpus = await stored_terms(database)
    for question in questions(10):
        best = [score for _, score in plain_bm25(corpus, question).most_common(10)]
        assert list((await search(database, question, 10)).values()) == pytest.approx(best), question


async def test_a_long_question_is_scored_on_its_rarest_words(database, shelf, monkeypatch):
    monkeypatch.setattr(keywords, "MAX_TERMS", 2)
    await shelf.add(["merger", "salary review", "review", "review"])
    await shelf.add(["salary"] * 9 + ["bonus"], visibility="private")
    corpus = await stored_terms(database)
    found = await search(database, "bonus merger review salary", 10)
    assert found == pytest.approx(dict(plain_bm25(corpus, "merger salary")))


async def test_scores_follow_every_change_of_audience_whether_settled_or_not(database, shelf):
    moving, _ = await shelf.add(passages(0, 30)), await shelf.add(passages(1, 30))
    await shelf.add(passages(2, 30), visibility="private")
    private, public = (select(Collection.id).filter_by(name=name).scalar_subquery() for name in ("private", "public"))
    for change, settles in [
        ({"collection_id": private}, False),
        ({"collection_id": public}, False),
        ({"group_ids": [UUID(int=1)]}, True),
        ({"group_ids": None}, False),
        ({"progress": 1}, True),
    ]:
        async with database.begin() as session:
            await session.execute(update(Document).filter_by(id=moving).values(change))
            if settles:
                await postings.settle(session)
        await assert_matches_plain_bm25(database, count=2)


async def test_an_upgrade_makes_postings_of_the_stored_chunks(databases, shelf):
    def as_before_postings(connection):
        config = alembic_config()
        config.attributes["connection"] = connection
        command.upgrade(config, "0021")

    async with databases.fresh("template0") as url:
        shelf.database = database = Database(url)
        async with database.engine.begin() as connection:
            await connection.run_sync(as_before_postings)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(postings, "settle", AsyncMock())
            await shelf.add(passages(0, 30))
            await shelf.add(passages(1, 30), visibility="private")
        await migrate(database)
        await shelf.add(passages(2, 30))
        await assert_matches_plain_bm25(database, count=3)
        await database.close()


async def test_hidden_chunks_do_not_change_how_rare_a_word_seems(database, shelf):
    async def rarities():
        query = Query("salary merger", "salary merger")
        return (await keywords.search_keywords(database, query, AccessScope(), limit=10)).rarities

    await shelf.add(["The yearly review is in March.", "The salary is paid monthly."])
    before = await rarities()
    await shelf.add(["salary merger"] * 300, visibility="private")
    await shelf.add(["merger"], group_ids=[])
    assert await rarities() == before


async def test_concurrent_ingests_and_deletes_keep_exact_counts(database, shelf):
    async def churn(seed):
        doomed = await shelf.add(passages(seed, 40))
        await shelf.add(passages(seed + 100, 40))
        async with database.begin() as session:
            await index.remove_chunks(session, doomed)

    await asyncio.wait_for(asyncio.gather(*map(churn, range(8))), 60)
    await index.maintain(database)

    corpus = (await stored_terms(database)).values()
    expected = Counter(term for terms in corpus for term in terms)
    expected.update({ALL_CHUNKS: 320, ALL_TERMS: sum(terms.total() for terms in corpus)})
    async with database.session() as session:
        assert dict((await session.execute(select(TermCount.term, TermCount.count))).all()) == expected
    await assert_matches_plain_bm25(database, count=2)
