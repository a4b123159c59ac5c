"""A query in words: its headings, how the question was read, and the sentence that gives the result."""

from collections import Counter
from decimal import Decimal

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.joins import Path, goes_up
from citewell.business_data.plain.lexicon import role_words
from citewell.business_data.plain.names import column_name, formula_words
from citewell.business_data.plain.periods import period_words
from citewell.business_data.plain.query import (
    Bound,
    Computed,
    Exists,
    Field,
    Filter,
    IsSet,
    Like,
    Measure,
    OneOf,
    Operand,
    Query,
    Within,
)
from citewell.business_data.plain.words import plural
from citewell.core.results import Cell, ResultTable

_FUNCTIONS = {"sum": "total", "average": "average", "minimum": "lowest", "maximum": "highest", "count": "number of"}
_OPERATORS = {"=": "", "<": "under ", "<=": "at most ", ">": "over ", ">=": "at least ", "between": "between "}
_PLACES = {"anywhere": "contains", "start": "starts with", "end": "ends with"}
_MOST_NAMED = 5
_LONGEST_HEADING = 56
_NOTHING = "No rows match."


def headings(query: Query, catalog: Catalog) -> list[str]:
    """Of the columns, the measures, and then the overall figure if there is one."""
    words = _Words(query, catalog)
    names = [words.short(each) for each in (*query.columns, *query.measures)]
    names += [words.overall()] if query.overall else []
    seen, unique = Counter[str](), []
    for name in (each.encode()[:_LONGEST_HEADING].decode(errors="ignore") for each in names):
        seen[name] += 1
        unique.append(_capital(name) + (f" {seen[name]}" if seen[name] > 1 else ""))
    return unique


def reading_words(query: Query, catalog: Catalog) -> str:
    words = _Words(query, catalog)
    groups = _listed(list(dict.fromkeys(map(words.group, query.columns))))
    if query.measures:
        parts = [
            _listed([f"the {words.long(each)}" for each in query.measures]) + (f" for each {groups}" if groups else "")
        ]
    else:
        shown = _listed([words.long(each) for each in query.columns[:4]] + ["more"] * (len(query.columns) > 4))
        parts = [f"each different {shown}" if query.is_distinct else shown]
    if tests := [words.test(each) for each in (*query.filters, *query.having)]:
        parts.append(f"where {_listed(tests)}")
    if query.order:
        end = words.end()
        within = (
            f" in each {_listed(list(dict.fromkeys(map(words.group, query.limit_within))))}"
            if query.limit_within
            else ""
        )
        first = (
            f"the {query.limit} with"
            if query.limit and query.limit > 1
            else "those with"
            if query.limit
            else "starting with"
        )
        parts.append(f"{first} the {end} {words.short(query.order)}{within}")
    elif query.limit:
        parts.append(f"the first {query.limit}")
    if query.overall:
        parts.append(
            "and then how many those are"
            if query.overall == "count"
            else f"and then the {_FUNCTIONS[query.overall]} of those"
        )
    return " ".join([_capital(", ".join(parts)) + ".", *words.cautions()])


def sentence(query: Query, catalog: Catalog, table: ResultTable) -> str:
    if not table.rows or (len(table.rows) == 1 and all(cell is None for cell in table.rows[0])):
        return _NOTHING
    words, width = _Words(query, catalog), len(query.columns)
    if query.overall or not width:
        facts = [
            f"the {name[0].lower()}{name[1:]} is {_cell(cell)}"
            for name, cell in zip(table.columns, table.rows[0], strict=True)
        ]
        return _capital(_listed(facts)) + "."
    labels = [index for index, each in enumerate(query.columns) if each != query.order or width == 1][:3]
    figure = width if query.measures else query.columns.index(query.order) if query.order in query.columns else None

    def named(row: list[Cell]) -> str:
        name = " ".join("(none)" if row[index] is None else str(row[index]) for index in labels)
        return name if figure is None or figure in labels else f"{name} ({_cell(row[figure])})"

    rows, first = table.rows, _listed([*map(named, table.rows[:_MOST_NAMED])])
    if query.order and query.limit and not query.limit_within:
        end = words.end()
        more = f", of {len(rows):,} in all" if len(rows) > _MOST_NAMED else ""
        return f"{_capital(end)} {words.short(query.order)}: {first}{more}."
    count = _row_count(table)
    if query.measures and len(rows) > _MOST_NAMED and not table.is_cut and table.kinds[width] == "number":
        highest = max(rows, key=lambda row: _size(row[width]))
        return f"{count}. The {words.short(query.measures[0])} is highest for {named(highest)}."
    return f"{first}." if len(rows) <= _MOST_NAMED and width <= 3 else f"{count}."


def count_sentence(table: ResultTable) -> str:
    """For SQL whose meaning is not known."""
    if len(table.rows) == 1 and len(table.columns) == 1:
        return f"The result is {_cell(table.rows[0][0])}."
    return f"{_row_count(table)}." if table.rows else _NOTHING


def _row_count(table: ResultTable) -> str:
    return f"{'More than ' * table.is_cut}{len(table.rows):,} {'row' if len(table.rows) == 1 else 'rows'}"


class _Words:
    def __init__(self, query: Query, catalog: Catalog) -> None:
        self._query = query
        self._catalog = catalog

    def short(self, thing: Operand | Measure) -> str:
        match thing:
            case Measure(operand=None):
                return f"number of {plural(self._catalog.tables[self._query.base].noun)}"
            case Measure("count", Field() as field):
                is_key = [field.attribute.column] == self._catalog.tables[field.attribute.table].key
                return f"number of {plural(self._owner(field.path) if is_key else self.short(field))}"
            case Measure(function, Field() | Computed() as operand):
                name = self.short(operand)
                if isinstance(operand, Computed) and function == operand.formula.aggregate:
                    return name
                is_total = function == "sum" and "total" in name
                return f"{'sum of' if is_total else self._function(function, operand)} {name}"
            case Computed():
                return thing.formula.name
            case Field(grain=str(grain)):
                return grain
        assert isinstance(thing, Field)
        facts = self._catalog.tables[thing.attribute.table]
        name = " ".join(facts.columns[thing.attribute.column].words)
        if facts.labels == [thing.attribute.column]:
            name = self._owner(thing.path)
        unit = thing.attribute.unit
        return f"{plural(unit.name)}" if unit and unit != facts.columns[thing.attribute.column].unit else name

    def long(self, thing: Operand | Measure) -> str:
        match thing:
            case Measure("count", Field() as field):
                return self.short(thing).replace("number of", "number of different", 1) + self._way(field.path)
            case Measure(function, Computed() as operand) if function == operand.formula.aggregate:
                return f"{operand.formula.name} ({function} of the {formula_words(operand.formula, self._catalog)})"
            case Measure(function, Field() | Computed() as operand):
                name = {"sum": "sum of", "average": "average of"}.get(function) or self._function(function, operand)
                return f"{name} {self.long(operand)}"
            case Computed(formula=formula):
                return f"{formula.name} ({formula_words(formula, self._catalog)})"
            case Field(path, attribute, grain):
                name = column_name(attribute.table, attribute.column, self._catalog) + self._way(path)
                unit = attribute.unit if attribute.unit != self._catalog.column(attribute).unit else None
                return f"{grain} of {name}" if grain else f"{name} in {plural(unit.name)}" if unit else name
        return self.short(thing)

    def group(self, operand: Operand) -> str:
        facts = self._catalog.tables[operand.attribute.table] if isinstance(operand, Field) else None
        is_name = facts and isinstance(operand, Field) and operand.attribute.column in (facts.labels or facts.key)
        return self._owner(operand.path) if is_name else self.long(operand)

    def end(self) -> str:
        return self._function("maximum" if self._query.is_descending else "minimum", self._query.order)

    def _function(self, function: str, thing: Operand | Measure | None) -> str:
        is_time = isinstance(thing, Field) and self._catalog.column(thing.attribute).is_time
        return {"maximum": "latest", "minimum": "earliest"}.get(function, function) if is_time else _FUNCTIONS[function]

    def overall(self) -> str:
        query = self._query
        group = (
            self.group(query.columns[0])
            if not getattr(query.columns[0], "grain", None)
            else self.short(query.columns[0])
        )
        assert query.overall
        if query.overall == "count":
            return f"number of {plural(group)}"
        return f"{_FUNCTIONS[query.overall]} {self.short(query.measures[0])} per {group}"

    def test(self, each: Filter) -> str:
        verb = "is not" if each.is_negated else "is"
        match each.test:
            case OneOf(fields, rows):
                name = self.long(fields[0]) if len(fields) == 1 else self._owner(fields[0].path)
                if each.path and not each.path[-1].is_up and (role := role_words(each.path[-1].link, self._catalog)):
                    name = (
                        f"they are the “{' '.join(role)}” of one that"
                        if len(each.path) == 1 and len(fields) > 1
                        else name
                    )
                return f"{name} {verb} " + " or ".join(f"“{' '.join(row)}”" for row in rows)
            case Like(field, pattern):
                return f"{self.long(field)} {'never ' * each.is_negated}{_PLACES[pattern.place]} “{pattern.text}”"
            case Within(field, periods):
                return f"{self.long(field)} {verb} " + " or ".join(map(period_words, periods))
            case Bound(operand, operator, value, upper):
                figures = " and ".join(f"{each.normalize():,f}" for each in (value, upper) if each is not None)
                name = "the " * isinstance(operand, Measure) + self.long(operand)
                return f"{name} {verb} {_OPERATORS[operator]}{figures}"
            case IsSet(field):
                facts = self._catalog.column(field.attribute)
                if facts.is_number:
                    return f"{self.long(field)} is {'zero or missing' if each.is_negated else 'not zero'}"
                return f"{self.long(field)} {verb} {'true' if facts.is_flag else 'filled in'}"
            case Exists(path):
                return f"there is {'no' if each.is_negated else 'at least one'} {self._owner(path)}"

    def cautions(self) -> list[str]:
        query, base = self._query, self._catalog.tables[self._query.base].noun
        notes = []
        if query.measures and not all(goes_up(each.path) for each in query.columns):
            notes.append(f"Each {base} counts once in every group that it belongs to.")
        is_summed = any(each.function == "sum" for each in query.measures)
        if is_summed and not all(goes_up(each.path) for each in query.filters):
            notes.append(f"The whole of each {base} that matches is counted.")
        is_low = (query.order and not query.is_descending) or query.overall == "average"
        is_low = is_low or any(
            isinstance(each.test, Bound) and each.test.operator in ("<", "<=") for each in query.having
        )
        if query.measures and is_low:
            notes.append(f"Those with no {base} are left out.")
        return notes

    def _owner(self, path: Path) -> str:
        role = role_words(path[-1].link, self._catalog) if path and path[-1].is_up else []
        return " ".join(role) or self._catalog.tables[path[-1].table if path else self._query.base].noun

    def _way(self, path: Path) -> str:
        roles = [" ".join(words) for step in path if (words := role_words(step.link, self._catalog))]
        return f" (by {', '.join(roles)})" if roles else ""


def _cell(cell: Cell) -> str:
    if isinstance(cell, str) and cell.replace(".", "", 1).lstrip("-").isdecimal() and cell.isascii():
        return f"{round(Decimal(cell), 2) if '.' in cell and len(cell) < 26 else Decimal(cell):,f}"
    if isinstance(cell, float):
        return f"{cell:,.2f}".removesuffix(".00") if abs(cell) >= 1 or cell == 0 else f"{cell:.3g}"
    return "none" if cell is None else f"{cell:,}" if type(cell) is int and not 1900 <= cell <= 2100 else str(cell)


def _size(cell: Cell) -> float:
    return float("-inf" if cell is None else cell)


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
