import asyncio
import math
import random
from collections import Counter

import pytest
from sqlalchemy import delete, select

from citewell.db.index_tables import ALL_CHUNKS, ALL_TERMS, Chunk, TermCount
from citewell.db.knowledge_tables import Document
from citewell.knowledge import index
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
    async with database.session() as session:
        rows = await session.execute(select(Chunk.id, Chunk.text))
        return {chunk_id: Counter(index_terms(text)) for chunk_id, text in rows}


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


async def assert_matches_plain_bm25(database):
    corpus = await stored_terms(database)
    for question in questions(10):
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


async def test_pruning_keeps_the_best_ten(database, shelf, monkeypatch):
    monkeypatch.setattr(keywords, "POSTINGS_BUDGET", 200)
    await shelf.add(passages(1, 2_000))
    corpus = await stored_terms(database)
    for question in questions(30):
        best = [score for _, score in plain_bm25(corpus, question).most_common(10)]
        assert list((await search(database, question, 100)).values())[:10] == pytest.approx(best), question


def test_pruning_takes_rare_terms_alone_and_common_ones_in_pairs():
    statistics = keywords.Statistics(100_000, 80, {"rare": 50, "scarce": 900, "usual": 8_000, "common": 20_000})
    assert keywords.choose_clauses(statistics, budget=2_000) == [("rare",), ("scarce",), ("usual", "common")]


async def test_hidden_chunks_do_not_use_up_the_budget(database, shelf, monkeypatch):
    monkeypatch.setattr(keywords, "POSTINGS_BUDGET", 20)
    await shelf.add(["salary bands"] * 300 + ["review"] * 400, visibility="private")
    await shelf.add(["The yearly review is in March.", "The salary is paid monthly."])
    assert len(await search(database, "salary review", 10)) == 2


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
