"""What a word that the schema does not hold may stand for: embeddings propose, and the reranker narrows."""

from collections.abc import Collection
from dataclasses import dataclass

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.senses import Attribute, Entity, Meaning
from citewell.business_data.plain.words import plural, singular
from citewell.models.protocols import Embedder, Reranker, Vectors

_ALIKE, _RIVAL, _SUGGESTED = 0.58, 0.12, 0.5
_FAR_BEHIND = 4
"""A rival that the reranker finds this many times less fitting than the best is dropped."""
_MOST_NAMES, _MOST_VALUES, _FEW_VALUES = 120, 40, 6
_COST = 1.5


@dataclass(frozen=True)
class WordModels:
    """The default ones, for which the thresholds here hold."""

    embedder: Embedder
    reranker: Reranker


@dataclass(frozen=True)
class Guess:
    meanings: list[Meaning]
    """Alike enough to be tried."""
    suggestions: list[str]


class Guesser:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._vectors: dict[str, Vectors] = {}

    async def guess(self, word: str, near: Collection[str], models: WordModels) -> Guess:
        word, names = plural(singular(word)), self._names(near)
        vector = await models.embedder.embed_query(word)
        likeness = {name: float(await self._vector(name, models.embedder) @ vector) for name in names}
        ranked = sorted(likeness, key=lambda name: -likeness[name])[:4]
        is_alike = bool(ranked) and likeness[ranked[0]] >= _ALIKE
        tried = [name for name in ranked if is_alike and likeness[name] >= likeness[ranked[0]] - _RIVAL]
        if len(tried) > 1:
            fits = await models.reranker.score(f"how many {word}", [f"number of {name}" for name in tried])
            tried = [name for name, fit in zip(tried, fits, strict=True) if fit * _FAR_BEHIND > max(fits)]
        # Opposites embed alike, so a stored value is only ever offered.
        likeness |= {each: float(await self._vector(each, models.embedder) @ vector) for each in self._states(near)}
        return Guess(
            [Meaning(sense, _COST, is_guess=True) for name in tried for sense in names[name]],
            [name for name in sorted(likeness, key=lambda name: -likeness[name])[:4] if likeness[name] >= _SUGGESTED],
        )

    def _states(self, near: Collection[str]) -> list[str]:
        """The values of columns that have only a few, such as a status."""
        few = (each.values for (table, _), each in self._catalog.values.items() if table in near)
        return [value for values in few if len(values) <= _FEW_VALUES for value in values][:_MOST_VALUES]

    def _names(self, near: Collection[str]) -> dict[str, list[Entity | Attribute]]:
        catalog = self._catalog
        around = {step.table for table in near for step in catalog.joins.steps_from(table)}
        tables = sorted(catalog.tables.values(), key=lambda each: (each.name not in near, each.name not in around))
        names: dict[str, list[Entity | Attribute]] = {}
        for table in tables:
            if not table.only_links:
                names.setdefault(plural(table.noun), []).append(Entity(table.name))
            for name, facts in table.columns.items():
                if not (facts.is_key or facts.is_flag or facts.is_time) and name not in table.labels:
                    names.setdefault(plural(" ".join(facts.words)), []).append(Attribute(table.name, name))
            if len(names) >= _MOST_NAMES:
                break
        return names

    async def _vector(self, name: str, embedder: Embedder) -> Vectors:
        if name not in self._vectors:
            self._vectors[name] = await embedder.embed_query(name)
        return self._vectors[name]
