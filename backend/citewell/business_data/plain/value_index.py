"""Finds the stored values that a phrase spells."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.english import COUNTRIES
from citewell.business_data.plain.joins import goes_up
from citewell.business_data.plain.senses import Meaning, Value
from citewell.business_data.plain.words import tokens_of, value_key
from citewell.knowledge.terms import fold

Place = tuple[str, str]

_FEW_VALUES = 100
_MOST_SEARCHED_BY_WORD = 5000
_MOST_PARTIAL = 5
_FREE_TEXT, _NAMESAKE, _PARTIAL = 2.0, 2.0, 2.0


class ValueIndex:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._whole: defaultdict[str, list[tuple[Place, str]]] = defaultdict(list)
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)
        self._persons = [(each.name, each.labels) for each in catalog.tables.values() if len(each.labels) == 2]
        for place, column in catalog.values.items():
            for value in column.values:
                key = value_key([token.word for token in tokens_of(value)])
                if key not in self._whole and len(column.values) <= _MOST_SEARCHED_BY_WORD and "@" not in value:
                    for word in set(key.split()) - {key}:
                        self._by_word[word].append(key)
                self._whole[key].append((place, value))
        self._aliases = {value_key(name.split()): group for group in COUNTRIES for name in group}

    def meanings(self, words: list[str]) -> list[Meaning]:
        key = value_key(words)
        found = self._spelt(key) or self._spelt(f"the {key}")
        if not found and key in self._aliases:
            found = [each for name in self._aliases[key] for each in self._spelt(value_key(name.split()))]
        return self._priced(found) + list(self._full_names(words))

    def partial(self, words: list[str], *, in_names: bool) -> list[Meaning]:
        """Values that hold the phrase among other words, if only a few do."""
        key = value_key(words)
        holders = [each for each in self._by_word.get(key.split()[0], []) if f" {key} " in f" {each} " and each != key]
        found = [value for each in holders[:200] for value in self._spelt(each)]
        by_column: defaultdict[Place, list[Value]] = defaultdict(list)
        for value in found:
            by_column[value.table, value.columns[0]].append(value)
        return [
            Meaning(value, _PARTIAL + (not in_names) * 1.5 + self._cost(value), is_guess=True)
            for place, values in by_column.items()
            if len(values) <= _MOST_PARTIAL and (self._is_category(place) or (in_names and self._is_label(place)))
            for value in values
        ]

    def similar(self, words: list[str]) -> list[str]:
        key = value_key(words)
        near = difflib.get_close_matches(key, self._by_shape.get(key[:1], [])[:5000], n=3, cutoff=0.82)
        return [self._whole[each][0][1] for each in near]

    @cached_property
    def _by_shape(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._whole:
            keys[key[:1]].append(key)
        return keys

    def _spelt(self, key: str) -> list[Value]:
        spellings = defaultdict(list)
        for place, value in self._whole.get(key, []):
            spellings[place].append((value,))
        return [Value(table, (column,), tuple(rows)) for (table, column), rows in spellings.items()]

    def _priced(self, values: list[Value]) -> list[Meaning]:
        """A book that bears its author's name is less likely meant than the author."""
        named = [value.table for value in values if self._is_label((value.table, value.columns[0]))][:20]

        def is_namesake(table: str) -> bool:
            ways = (way for other in named if other != table for way in self._catalog.joins.paths(table, other))
            return table in named and any(map(goes_up, ways))

        return [Meaning(value, self._cost(value) + _NAMESAKE * is_namesake(value.table)) for value in values]

    def _full_names(self, words: list[str]) -> Iterator[Meaning]:
        for cut in range(1, len(words) if len(words) <= 5 and self._persons else 0):
            firsts, lasts = (self._whole.get(value_key(part), []) for part in (words[:cut], words[cut:]))
            for table, (first, last) in self._persons if firsts and lasts else []:
                given = [value for place, value in firsts if place == (table, first)]
                family = [value for place, value in lasts if place == (table, last)]
                if given and family:
                    yield Meaning(Value(table, (first, last), tuple(product(given, family))))

    def _cost(self, value: Value) -> float:
        place = value.table, value.columns[0]
        return 0 if self._is_label(place) or self._is_category(place) else _FREE_TEXT

    def _is_label(self, place: Place) -> bool:
        return place[1] in self._catalog.tables[place[0]].labels

    def is_one_of_many(self, meaning: Meaning) -> bool:
        value = meaning.sense
        return isinstance(value, Value) and not self._is_category((value.table, value.columns[0]))

    def is_spelt(self, meaning: Meaning, word: str) -> bool:
        return isinstance(meaning.sense, Value) and any(fold(row[0]) == word for row in meaning.sense.rows)

    def _is_category(self, place: Place) -> bool:
        return len(self._catalog.values[place].values) <= _FEW_VALUES
