"""Every phrase that means something in one schema: names, synonyms, measures and stored values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from citewell.business_data.plain import english
from citewell.business_data.plain.catalog import Catalog, ColumnFacts, TableFacts
from citewell.business_data.plain.senses import (
    Attribute,
    Comparison,
    Entity,
    Extreme,
    Filler,
    Flag,
    Formula,
    Link,
    Meaning,
    Unknown,
)
from citewell.business_data.plain.words import name_key, name_words, phrases, singular, tokens_of, word_set

_PLACES = word_set("city town location country")
_PART, _SYNONYM, _HINT, _LIGHT = 0.3, 0.5, 0.5, 1.2
_BLAND = word_set(
    """capacity total score level date at on time timestamp num count number name code amount flag is has in of to by
    id usd eur gbp"""
)


class Lexicon:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._fixed: defaultdict[str, list[Meaning]] = defaultdict(list)
        self._names: defaultdict[str, list[Meaning]] = defaultdict(list)
        self._run_together: defaultdict[str, list[Meaning]] = defaultdict(list)
        for phrase, sense in english.fixed_phrases():
            self._fixed[phrase].append(Meaning(sense))
        self._light = {name_key(phrase.split()) for phrase in english.LIGHT_WORDS}
        self._table_keys = {name_key(table.words) for table in catalog.tables.values()}
        for table in catalog.tables.values():
            self._add_table(table)
        for link in catalog.joins.links:
            self._add_role(link)
        self._add_synonyms()
        self._add_measures()

    def meanings(self, words: list[str]) -> list[Meaning]:
        found = list(self._fixed.get(" ".join(words), []))
        if not english.GRAMMAR.issuperset(words):
            key = name_key(words)
            found += self._names.get(key, []) + [Meaning(Filler(), _LIGHT)] * (key in self._light)
            found += self._run_together.get("".join([*words[:-1], singular(words[-1])]), [])
        return found

    def _add(self, words: Sequence[str], meaning: Meaning) -> None:
        if words:
            self._names[name_key(list(words))].append(meaning)

    def _add_phrases(self, texts: Iterable[str], meaning: Meaning) -> None:
        for text in texts:
            self._add([token.word for token in tokens_of(text)], meaning)

    def _add_table(self, table: TableFacts) -> None:
        entity = Entity(table.name)
        self._add(table.words, Meaning(entity))
        self._run_together[table.noun.replace(" ", "")].append(Meaning(entity, 0.1))
        self._add_phrases(table.table.synonyms, Meaning(entity))
        for part in _parts(table.words):
            if name_key(part) not in self._table_keys:
                self._add(part, Meaning(entity, 0.8 if part[-1] == table.words[-1] else 1.5))
        if len(table.labels) == 2:
            for phrase in english.PEOPLE:
                self._fixed[phrase].append(Meaning(entity, 0.6))
            self._fixed["headcount"].append(Meaning(entity, 0.6))
        if table.is_someone:
            self._fixed["who"].append(Meaning(entity, 1))
            if table.noun.endswith("ier"):
                self._add([table.noun.removesuffix("ier") + "y"], Meaning(entity, _SYNONYM))
        places = [name for name, facts in table.columns.items() if facts.nouns[-1] in _PLACES]
        self._fixed["where"] += [Meaning(Attribute(table.name, name), 1.5) for name in places[:1]]
        if table.date:
            self._fixed["when"].append(Meaning(Attribute(table.name, table.date), 1))
        is_unspaced = all(name.islower() and name.isalnum() for name in table.columns)
        for name, facts in table.columns.items():
            self._add_column(table, facts)
            if is_unspaced and not facts.is_key:
                self._add_endings(name, Meaning(Attribute(table.name, name), 0.7))
        if is_unspaced:
            self._add_endings(table.noun, Meaning(entity, 0.7))

    def _add_endings(self, name: str, meaning: Meaning) -> None:
        """PostgreSQL stores `homeCountry` as `homecountry`."""
        for start in range(2, len(name) - 3):
            self._run_together[singular(name[start:])].append(meaning)

    def _add_column(self, table: TableFacts, facts: ColumnFacts) -> None:
        attribute, words = Attribute(table.name, facts.column.name), list(facts.words)
        self._add_phrases(facts.column.synonyms, Meaning(Flag(attribute, True) if facts.is_flag else attribute))
        if facts.is_flag:
            core = [word for word in words if word not in ("is", "has", "flag")] or words
            self._add(core, Meaning(Flag(attribute, True)))
            for opposite in ("un", "in", "non", "non "):
                self._add_phrases([opposite + " ".join(core)], Meaning(Flag(attribute, False)))
            return
        is_own_name = table.labels == [attribute.column] and words in (["name"], table.noun.split())
        if is_own_name or (facts.is_key and self._refers(attribute)):
            return
        self._add(words, Meaning(attribute))
        self._run_together["".join(facts.nouns)].append(Meaning(attribute, 0.1))
        for part in _parts(words):
            rest = [word for word in facts.nouns if word not in map(singular, part) and word not in table.noun.split()]
            if part in (["name"], ["first"], ["last"]) or table.noun.split() == [singular(word) for word in part]:
                continue
            if _BLAND.issuperset(rest) and not facts.is_key:
                self._add(part, Meaning(attribute, _PART if rest else 0.1))
            elif part[-1] == words[-1] or all(word in english.UNITS for word in rest):
                self._add(part, Meaning(attribute, _PART))
            elif not facts.is_key:
                self._add(part, Meaning(attribute, _HINT, is_hint=True))
        self._add_dimensions(attribute, facts)

    def _add_dimensions(self, attribute: Attribute, facts: ColumnFacts) -> None:
        for dimension in facts.dimensions:
            nouns, adjectives = english.DIMENSIONS[dimension]
            cost = 0 if self._catalog.tables[attribute.table].first(dimension=dimension) == attribute.column else _PART
            self._add_phrases(phrases(nouns), Meaning(attribute, _SYNONYM + cost))
            for plain, more, most, is_high in adjectives:
                self._fixed[f"how {plain}"].append(Meaning(attribute, cost))
                self._fixed[plain].append(Meaning(attribute, _HINT, is_hint=True))
                self._fixed[f"{more} than"].append(Meaning(Comparison(">" if is_high else "<", attribute), cost))
                self._fixed[most].append(Meaning(Extreme(is_high, target=attribute), cost))
        for word, unit in english.UNITS.items():
            if facts.unit and facts.unit.dimension == unit.dimension:
                is_stored = unit == facts.unit
                self._add([word], Meaning(attribute) if is_stored else Meaning(replace(attribute, unit=unit), _SYNONYM))
        if facts.is_time and {"birth", "dob"}.intersection(facts.words):
            self._fixed["youngest"].append(Meaning(Extreme(True, target=attribute)))
            self._fixed["oldest"].append(Meaning(Extreme(False, target=attribute), -0.5))

    def _refers(self, attribute: Attribute) -> bool:
        steps = self._catalog.joins.steps_from(attribute.table)
        return any(step.is_up and attribute.column in step.link.columns for step in steps)

    def _add_role(self, link: Link) -> None:
        words = role_words(link, self._catalog)
        column = self._catalog.tables[link.table].columns[link.columns[0]].column
        entity = Entity(link.to_table, link)
        self._add_phrases(column.synonyms, Meaning(entity))
        self._add(words, Meaning(entity))
        for part in _parts(words):
            if not _BLAND.issuperset(part):
                self._add(part, Meaning(entity, 0.8))

    def _add_synonyms(self) -> None:
        added = []
        for group in english.SYNONYMS + english.EVENT_SYNONYMS:
            keys = [name_key(phrase.split()) for phrase in group]
            known = [m for key in keys for m in self._names.get(key, []) if not m.is_hint and self._takes(m, group)]
            added += [(key, replace(meaning, cost=meaning.cost + _SYNONYM)) for key in keys for meaning in known]
        for key, meaning in added:
            self._names[key].append(meaning)

    def _takes(self, meaning: Meaning, synonyms: list[str]) -> bool:
        """A book's title is no job title, and the day that it was paid is no salary."""
        if not isinstance(sense := meaning.sense, Attribute):
            return True
        is_label = sense.column in self._catalog.tables[sense.table].labels
        return not is_label and (synonyms in english.EVENT_SYNONYMS or not self._catalog.column(sense).is_time)

    def _add_measures(self) -> None:
        catalog = self._catalog
        revenue_words = {name_key(phrase.split()) for phrase in english.REVENUE}
        defined = []
        for measure, formula in zip(catalog.schema.measures, catalog.defined, strict=True):
            self._add_phrases([measure.name, *measure.synonyms], Meaning(formula, -0.5))
            if any(name_key(name_words(name)) in revenue_words for name in [measure.name, *measure.synonyms]):
                defined.append(formula)
        for formula in defined or catalog.revenues:
            self._add_revenue(formula)
        for table in catalog.lines:
            if quantity := catalog.quantity_of(table):
                self._add_phrases(english.UNITS_SOLD, Meaning(quantity, 0.2))
            if header := catalog.header_of(table):
                worth = catalog.amount_of(header)
                if isinstance(worth, Formula):
                    self._add_phrases(english.SYNONYMS[0], Meaning(worth, 0.8))
        for phrase in english.OWN_SPENDING:
            self._fixed[phrase].append(Meaning(Unknown()))

    def _add_revenue(self, formula: Formula) -> None:
        header = self._catalog.header_of(formula.table) or formula.table
        self._add_phrases(english.REVENUE, Meaning(formula, 0.2))
        self._add_phrases(english.EARNING, Meaning(formula, 0.6, is_hint=True))
        for phrase in english.SELLING:
            self._fixed[phrase].append(Meaning(Entity((formula.finer or formula).table), 0.7, is_hint=True))
        for phrase in english.TRANSACTIONS:
            self._run_together[phrase].append(Meaning(Entity(header), 1.6 if phrase == "sale" else 0.9))


def role_words(link: Link, catalog: Catalog) -> list[str]:
    """Nothing for a key that is only named after its table."""
    words = [word for word in catalog.tables[link.table].columns[link.columns[0]].words if word not in ("id", "key")]
    named, own = "".join(map(singular, words)), catalog.tables[link.to_table].noun.replace(" ", "")
    return [] if named in (own, f"{own}id", f"{own[0]}id", f"{own}code", f"{own}name") else words


def _parts(words: Sequence[str]) -> Iterator[list[str]]:
    for length in range(1, min(len(words), 5)):
        for start in range(len(words) - length + 1):
            yield list(words[start : start + length])
