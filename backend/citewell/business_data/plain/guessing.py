"""What a word that the schema does not hold may stand for, by the likeness of embeddings."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.senses import Attribute, Entity, Meaning
from citewell.business_data.plain.words import plural, singular
from citewell.models.protocols import Embedder, Vectors

_ALIKE, _RIVAL, _SUGGESTED = 0.58, 0.12, 0.4
"""Likeness is measured from that of unrelated words, which differs from model to model."""
_UNRELATED = ("window", "thursday", "gravel", "whisper")
_USUAL_FLOOR = 0.25
_MOST_NAMES = 120
_COST = 1.5


@dataclass(frozen=True)
class Guess:
    meanings: list[Meaning]
    """Alike enough to be tried."""
    suggestions: list[str]


class Guesser:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._vectors: dict[tuple[str, str], Vectors] = {}

    async def guess(self, word: str, near: Collection[str], embedder: Embedder) -> Guess:
        names = self._names(near)
        vector = await embedder.embed_query(plural(singular(word)))
        known = np.array([await self._vector(name, embedder) for name in [*_UNRELATED, *names]])
        floor = max(float(np.mean(known[0] @ known[1 : len(_UNRELATED)].T)) - _USUAL_FLOOR, 0)
        likeness = dict(zip(names, (known[len(_UNRELATED) :] @ vector - floor) / (1 - floor), strict=True))
        ranked = sorted(likeness, key=lambda name: -likeness[name])[:4]
        is_alike = bool(ranked) and likeness[ranked[0]] >= _ALIKE
        tried = [name for name in ranked if is_alike and likeness[name] >= likeness[ranked[0]] - _RIVAL]
        return Guess(
            [Meaning(sense, _COST, is_guess=True) for name in tried for sense in names[name]],
            [name for name in ranked if likeness[name] >= _SUGGESTED],
        )

    def _names(self, near: Collection[str]) -> dict[str, list[Entity | Attribute]]:
        catalog = self._catalog
        around = {step.table for table in near for step in catalog.joins.steps_from(table)}
        tables = sorted(catalog.tables.values(), key=lambda each: (each.name not in near, each.name not in around))
        names: dict[str, list[Entity | Attribute]] = {}
        for table in tables:
            names.setdefault(plural(table.noun), []).append(Entity(table.name))
            for name, facts in table.columns.items():
                if not facts.is_key and not facts.is_flag and name not in table.labels:
                    names.setdefault(plural(" ".join(facts.words)), []).append(Attribute(table.name, name))
            if len(names) >= _MOST_NAMES:
                break
        return names

    async def _vector(self, name: str, embedder: Embedder) -> Vectors:
        if (embedder.name, name) not in self._vectors:
            self._vectors[embedder.name, name] = await embedder.embed_query(name)
        return self._vectors[embedder.name, name]
