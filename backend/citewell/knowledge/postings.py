"""Which chunks hold a term, and how often. Triggers write the changes; this reads and settles them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ARRAY, Select, Subquery, Text, any_, bindparam, func, select, text, union_all
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.index_tables import TermCount, TermCountChange
from citewell.knowledge.access import AccessScope

_SETTLING_LOCK = 0x63770201


@dataclass(frozen=True)
class Postings:
    count: int
    packed: NDArray[np.int64]

    @classmethod
    def of(cls, count: int = 0, added: bytes | None = None, removed: bytes | None = None) -> Self:
        packed = np.frombuffer(added or b"", ">i8").astype(np.int64)
        if removed:
            # Counted, because a document that moves is removed in one place and added in another.
            packed, times = np.unique(packed, return_counts=True)
            np.subtract.at(times, np.searchsorted(packed, np.frombuffer(removed, ">i8")), 1)
            packed = packed[times > 0]
        return cls(int(count), packed)

    @property
    def chunk_ids(self) -> NDArray[np.int64]:
        return self.packed >> 24

    @property
    def occurrences(self) -> NDArray[np.int64]:
        return self.packed >> 16 & 0xFF

    @property
    def chunk_lengths(self) -> NDArray[np.int64]:
        return self.packed & 0xFFFF


async def read_postings(session: AsyncSession, terms: Sequence[str], scope: AccessScope) -> dict[str, Postings]:
    found = await session.execute(_postings_query(scope), {"terms": list(terms)})
    held = {term: Postings.of(count, added, removed) for term, count, added, removed in found}
    return dict.fromkeys(terms, Postings.of()) | held


async def read_counts(session: AsyncSession, terms: Sequence[str], scope: AccessScope) -> dict[str, int]:
    found = await session.execute(_counts_query(scope), {"terms": list(terms)})
    return {term: int(count) for term, count in found}


# Kept, because building these statements takes longer than running them.
@lru_cache(maxsize=256)
def _postings_query(scope: AccessScope) -> Select[str, int, bytes, bytes]:
    rows = _visible_rows(scope).c
    joined = func.string_agg(rows.postings, b"")
    added, removed = joined.filter(rows.count > 0), joined.filter(rows.count < 0)
    return select(rows.term, func.sum(rows.count), added, removed).group_by(rows.term)


@lru_cache(maxsize=256)
def _counts_query(scope: AccessScope) -> Select[str, int]:
    rows = _visible_rows(scope).c
    return select(rows.term, func.sum(rows.count)).group_by(rows.term)


def _visible_rows(scope: AccessScope) -> Subquery:
    """Settled or not. Hidden rows stay out of every count, or a score would tell what a hidden document holds."""
    terms = any_(bindparam("terms", type_=ARRAY(Text)))
    parts = (
        select(table.term, table.count, table.postings, table.collection_id, table.group_ids).where(table.term == terms)
        for table in (TermCount, TermCountChange)
    )
    rows = union_all(*parts).subquery()
    return select(rows).where(scope.shows(rows.c.collection_id, rows.c.group_ids)).subquery()


async def settle(session: AsyncSession) -> None:
    """Fold the changes into the counts, unless another writer is doing so. Nobody waits, so nobody deadlocks."""
    if not await session.scalar(select(func.pg_try_advisory_xact_lock(_SETTLING_LOCK))):
        return
    await session.execute(
        text("""
            WITH changes AS (DELETE FROM term_count_changes RETURNING *)
            MERGE INTO term_counts AS settled
            USING (
                SELECT term, block, collection_id, group_ids, sum(count) AS count,
                    coalesce(string_agg(postings, '') FILTER (WHERE count > 0), '') AS added,
                    string_agg(postings, '') FILTER (WHERE count < 0) AS removed
                FROM changes GROUP BY term, block, collection_id, group_ids
            ) AS change
            ON (settled.term, settled.block, settled.collection_id) = (change.term, change.block, change.collection_id)
                AND settled.group_ids IS NOT DISTINCT FROM change.group_ids
            WHEN MATCHED AND settled.count + change.count = 0 THEN DELETE
            WHEN MATCHED THEN UPDATE
                SET count = settled.count + change.count, postings = postings_without(postings || added, removed)
            WHEN NOT MATCHED AND change.count <> 0 THEN INSERT (term, block, collection_id, group_ids, count, postings)
                VALUES (term, block, collection_id, group_ids, count, postings_without(added, removed))
        """)
    )
