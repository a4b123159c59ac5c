"""Passages that came with a question and are in no index: its uploaded files, and the texts that it was given."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

import msgspec
from sqlalchemy import select

from citewell.core.answers import Place
from citewell.db.connection import Database
from citewell.db.plan_upload_tables import UploadedPassage
from citewell.knowledge.access import AccessScope
from citewell.knowledge.stems import search_terms
from citewell.knowledge.terms import index_terms
from citewell.retrieval.evidence import NO_DOCUMENT, Hit, Query
from citewell.retrieval.keywords import K1, B, Statistics, query_terms
from citewell.retrieval.word_shares import WordShares, is_foreign

Termed = tuple[Hit, str]
"""A passage and its terms, one a line."""


def enclosed_hit(number: int, name: str, text: str) -> Hit:
    """`number` is above 0. Negated, it can be taken for no chunk of the index."""
    return Hit(-number, NO_DOCUMENT, name, 0, (), None, text, 1.0)


async def uploaded(database: Database, upload_id: UUID | None) -> list[Termed]:
    """In the files' own order."""
    if upload_id is None:
        return []
    query = select(UploadedPassage).where(UploadedPassage.upload_id == upload_id).order_by(UploadedPassage.id)
    async with database.session() as session:
        return [(_hit(row), row.terms) for row in await session.scalars(query)]


async def search_upload(database: Database, query: Query, scope: AccessScope, *, limit: int) -> list[Hit]:
    if not (passages := await uploaded(database, scope.upload_id)):
        return []
    return of_every_file(await asyncio.to_thread(by_keywords, query.expanded, passages), limit)


def by_keywords(question: str, passages: Sequence[Termed]) -> list[Hit]:
    """All of them, by BM25 and then in their own order. A file's name counts as a part of each of its passages."""
    asked, shares = search_terms(question), WordShares(Query(question, question), lambda _: 0.0)
    plain = set(query_terms(question))
    named = {name: title_terms(hit) for name, hit in {hit.document: hit for hit, _ in reversed(passages)}.items()}
    counts = [Counter([*terms.split("\n"), *named[hit.document]]) for hit, terms in passages]
    mean_length = sum(each.total() for each in counts) / len(counts)
    statistics = Statistics(len(counts), mean_length, {term: sum(term in each for each in counts) for term in asked})
    scored = []
    for (hit, _), count in zip(passages, counts, strict=True):
        held = [term for term in asked if term in count]
        damping = K1 * (1 - B + B * count.total() / mean_length)
        score = sum(statistics.rarity(term) * count[term] / (count[term] + damping) for term in held)
        # Unweighted, because a few passages say nothing about how rare a word is. The name is in all of them.
        wanted = plain - named[hit.document]
        coverage = len(wanted.intersection(held)) / len(wanted) if wanted else 1.0
        if is_foreign(hit.text, count):
            coverage = max(coverage, shares.share_in(count))
        scored.append((score, replace(hit, coverage=coverage)))
    return [hit for _, hit in sorted(scored, key=lambda each: -each[0])]


def title_terms(hit: Hit) -> set[str]:
    """Of its file's name and its topmost heading. In a ZIP or an e-mail, the inner file's name stands before that."""
    title = " ".join([hit.document, *hit.heading[: 2 if hit.location.part else 1]])
    return set(index_terms(f"{title} {title.replace('_', ' ').replace('.', ' ')}"))


def of_every_file(ranked: Sequence[Hit], limit: int) -> list[Hit]:
    """The first `limit`, and the best of each file that has none among them."""
    best = {hit.document: hit.chunk_id for hit in reversed(ranked)}
    return [hit for rank, hit in enumerate(ranked) if rank < limit or best[hit.document] == hit.chunk_id]


def interleaved(enclosed: Sequence[Hit], found: Sequence[Hit]) -> list[Hit]:
    """Each list keeps its order. The better judged of their heads goes first, and a tie to what was enclosed."""
    left, right, merged = list(enclosed), list(found), []
    while left and right:
        is_judged = left[0].relevance is not None and right[0].relevance is not None
        ours, theirs = ((hit.relevance or 0.0) if is_judged else hit.coverage for hit in (left[0], right[0]))
        merged.append((left if ours >= theirs else right).pop(0))
    return [*merged, *left, *right]


def _hit(row: UploadedPassage) -> Hit:
    hit = enclosed_hit(row.id, row.file, row.text)
    return replace(hit, heading=tuple(row.heading), page=row.page, location=msgspec.convert(row.place, Place))
