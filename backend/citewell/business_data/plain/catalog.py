"""What the names, types and keys of a schema suggest: labels, dates, amounts, and where revenue is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from sqlglot import exp

from citewell.business_data.plain.english import DIMENSIONS, UNITS
from citewell.business_data.plain.joins import Joins
from citewell.business_data.plain.senses import Attribute, Formula, Link, Unit
from citewell.business_data.plain.words import name_words, phrases, singular, word_set
from citewell.business_data.schema import Column, Schema, StoredValues, Table

_LABELS = ("name", "full name", "title", "label", "subject", "company name", "display name", "username", "symbol")
_PERSONS = (
    ("first name", "last name"),
    ("firstname", "lastname"),
    ("given name", "family name"),
    ("forename", "surname"),
)
_CURRENCIES = word_set("usd eur gbp chf jpy cny")
_TOTALS = word_set("total amount amt revenue sale turnover income value")
_QUANTITIES = word_set("quantity qty unit")
_NOT_A_TOTAL = word_set("tax vat discount refund cost fee shipping freight due sub weight count")
_NOT_ADDITIVE = word_set("price rate rating score age percent pct ratio average avg year rank level density")
_OUTGOINGS = word_set("expense refund cost purchase payroll salary budget claim return loan credit stock inventory")
_SIDE_DATES = word_set("birth dob updated modified deleted end due expiry expires required last closed")
_FLAG_WORDS = word_set("is has can")


@dataclass(frozen=True)
class ColumnFacts:
    column: Column
    words: tuple[str, ...]
    """Of its name, less a prefix that all the table's columns share."""
    is_key: bool

    @cached_property
    def nouns(self) -> list[str]:
        return [singular(word) for word in self.words if word not in _CURRENCIES] or list(self.words)

    @cached_property
    def is_flag(self) -> bool:
        first, last = self.words[0], self.words[-1]
        is_adjective = len(self.words) == 1 and len(last) > 5 and last.endswith(("ed", "ive", "able"))
        sounds_so = first in _FLAG_WORDS or last == "flag" or is_adjective
        return self.column.kind == "boolean" or (self.column.kind == "integer" and sounds_so)

    @property
    def is_year(self) -> bool:
        return self.column.kind == "integer" and "year" in self.words

    @property
    def is_time(self) -> bool:
        return self.column.kind in ("date", "datetime") or self.is_year

    @cached_property
    def is_number(self) -> bool:
        return self.column.kind in ("integer", "decimal") and not (self.is_key or self.is_flag or self.is_year)

    @property
    def is_additive(self) -> bool:
        return self.is_number and not _NOT_ADDITIVE.intersection(self.nouns)

    @property
    def is_total(self) -> bool:
        is_named_so = self.nouns[-1] in _TOTALS or self.nouns in (["total", "price"], ["sale", "price"])
        return self.is_number and is_named_so and not _NOT_A_TOTAL.intersection(self.nouns)

    @property
    def is_quantity(self) -> bool:
        return self.is_number and self.nouns[0] in _QUANTITIES and self.nouns[1:] in ([], ["sold"], ["ordered"])

    @cached_property
    def unit(self) -> Unit | None:
        named = [UNITS[word] for word in self.nouns if word in UNITS and (word != "min" or word != self.nouns[0])]
        return named[-1] if named and self.is_number and "per" not in self.nouns else None

    @cached_property
    def dimensions(self) -> list[str]:
        if self.unit:
            return [self.unit.dimension]
        named = [name for name, (nouns, _) in DIMENSIONS.items() if self.nouns[-1] in phrases(nouns)]
        return named if self.is_number else []


class TableFacts:
    def __init__(self, table: Table, links: list[Link]) -> None:
        self.table = table
        self.name = table.full_name
        self.words = [word for word in name_words(table.name) if word not in ("tbl", "dim", "fact")] or [table.name]
        spoken = [word for word in self.words if not word.isdigit() and word != "sheet"] or ["row"]
        self.noun = " ".join([*spoken[:-1], singular(spoken[-1])])
        keys = {column for link in links for column in link.columns}
        shared = _shared_prefix([column.name for column in table.columns])
        self.columns = {column.name: _facts(column, shared, keys, table) for column in table.columns}
        self.labels = self._labels()
        """The columns that name a row."""
        self.key = table.primary_key or [each.name for each in table.columns if each.is_unique][:1]
        self.date = self._date()
        totals = [name for name, facts in self.columns.items() if facts.is_total]
        grand = [name for name in totals if "total" in self.columns[name].nouns]
        self.totals = totals if len(grand) != 1 else grand

    @property
    def is_someone(self) -> bool:
        """Whether "who" can ask for one of its rows."""
        is_agent = self.noun.endswith(("er", "or", "ist", "ee", "ent", "ant")) and not self.noun.endswith(
            ("list", "ment")
        )
        return len(self.labels) == 2 or (bool(self.labels) and is_agent)

    @property
    def only_links(self) -> bool:
        return all(each.is_key for each in self.columns.values())

    def first(self, *, dimension: str) -> str | None:
        fitting = [name for name, facts in self.columns.items() if dimension in facts.dimensions]
        return min(fitting, key=lambda name: dimension not in self.columns[name].nouns, default=None)

    def _labels(self) -> list[str]:
        texts = {" ".join(each.words): name for name, each in self.columns.items() if each.column.kind == "text"}
        for first, last in _PERSONS:
            if first in texts and last in texts:
                return [texts[first], texts[last]]
        own = [
            f"{noun} {word}".strip() for noun in (self.noun, self.noun.split()[-1]) for word in ("name", "title", "")
        ]
        return [texts[name] for name in (*own, *_LABELS) if name in texts][:1]

    def _date(self) -> str | None:
        """The day that a row is about."""
        dates = [each for each in self.columns.values() if each.is_time and not _SIDE_DATES.intersection(each.words)]
        own = {*self.noun.split(), "date", "created", "at", "on", "time"}
        best = min(dates, key=lambda each: (each.is_year, not own.issuperset(each.words)), default=None)
        return best.column.name if best else None


class Catalog:
    def __init__(self, schema: Schema, values: StoredValues) -> None:
        self.schema = schema
        self.values = values
        self.joins = Joins(schema)
        self.tables = {
            table.full_name: TableFacts(table, [s.link for s in self.joins.steps_from(table.full_name) if s.is_up])
            for table in schema.tables
            if table.columns
        }
        self.defined = [Formula(each.name, each.table, each.expression, each.aggregate) for each in schema.measures]
        earning = [each for each in self.tables.values() if not _OUTGOINGS.intersection(each.noun.split())]
        self.lines = {each.name: found for each in earning if (found := self._line_total(each))}
        """Tables of items sold, each with its price × quantity."""
        self.revenues = list(self._revenues(earning))

    def column(self, attribute: Attribute) -> ColumnFacts:
        return self.tables[attribute.table].columns[attribute.column]

    def parents(self, table: str) -> list[str]:
        return [step.table for step in self.joins.steps_from(table) if step.is_up and step.table != table]

    def children(self, table: str) -> list[str]:
        """A table that only links two others stands for the other one."""
        below = [self.tables[step.table] for step in self.joins.steps_from(table) if not step.is_up]
        found = [name for each in below for name in (self.parents(each.name) if each.only_links else [each.name])]
        return [name for name in dict.fromkeys(found) if name != table]

    def header_of(self, table: str) -> str | None:
        """The dated table whose rows the undated, nameless rows of this one are the lines of."""
        if self.tables[table].date or self.tables[table].labels:
            return None
        dated = [self.tables[name] for name in self.parents(table) if self.tables[name].date]
        return next((each.name for each in dated if not each.labels), None)

    def quantity_of(self, table: str) -> Attribute | None:
        names = [name for name, facts in self.tables[table].columns.items() if facts.is_quantity]
        return Attribute(table, names[0]) if names else None

    def amount_of(self, table: str) -> Attribute | Formula | None:
        """What a row of the table is worth."""
        facts = self.tables[table]
        if len(facts.totals) == 1:
            return Attribute(table, facts.totals[0])
        if table in self.lines:
            return self.lines[table]
        if price := facts.first(dimension="price"):
            return Attribute(table, price)
        return self._lines_of(table)

    def as_revenue(self, attribute: Attribute) -> Formula | None:
        expression = self._sql(attribute.column)
        return next(
            (each for each in self.revenues if (each.table, each.expression) == (attribute.table, expression)), None
        )

    def _revenues(self, tables: list[TableFacts]) -> Iterator[Formula]:
        totalled = set()
        for facts in tables:
            is_transaction = facts.date and (not facts.labels or not self.joins.steps_from(facts.name))
            for name in facts.totals:
                if is_transaction or self.header_of(facts.name) or {"revenue", "sale"} & {*facts.columns[name].nouns}:
                    totalled.add(facts.name)
                    finer = self._lines_of(facts.name)
                    if not (header := self.header_of(facts.name)) or not self.tables[header].totals:
                        yield Formula("revenue", facts.name, self._sql(name), finer=finer)
        for table, formula in self.lines.items():
            header = self.header_of(table)
            if not totalled & {table, header} and (header or self.tables[table].date):
                yield formula

    def _lines_of(self, table: str) -> Formula | None:
        children = [step.table for step in self.joins.steps_from(table) if not step.is_up]
        return next(
            (self.lines[each] for each in children if each in self.lines and self.header_of(each) == table), None
        )

    def _line_total(self, facts: TableFacts) -> Formula | None:
        if (quantity := self.quantity_of(facts.name)) is None:
            return None
        if len(facts.totals) == 1:
            return Formula("revenue", facts.name, self._sql(facts.totals[0]))
        for table in (facts.name, *self.parents(facts.name)):
            price = self.tables[table].first(dimension="price")
            if price and "price" in self.tables[table].columns[price].nouns:
                product = f"{self._sql(price, table if table != facts.name else None)} * {self._sql(quantity.column)}"
                return Formula("revenue", facts.name, product)
        return None

    def _sql(self, column: str, table: str | None = None) -> str:
        return exp.column(column, table and self.tables[table].table.name, quoted=True).sql(self.schema.dialect)


def _shared_prefix(names: list[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in same) if len(names) > 3 else ""


def _facts(column: Column, shared: str, keys: set[str], table: Table) -> ColumnFacts:
    words = name_words(column.name.removeprefix(shared) if len(shared) > 1 else column.name) or [column.name]
    last = words[-1]
    sounds_like_key = last in ("id", "key", "uuid", "zip", "no") or (len(last) == 3 and last.endswith("id"))
    return ColumnFacts(
        column, tuple(words), sounds_like_key or column.name in keys or [column.name] == table.primary_key
    )
