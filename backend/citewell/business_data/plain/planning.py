"""From a request to a typed query: which table's rows count, and how every other table is reached from it."""

from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.costs import query_cost
from citewell.business_data.plain.joins import Path, Step, goes_up, path_cost
from citewell.business_data.plain.lexicon import role_words
from citewell.business_data.plain.outlining import outline_of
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
from citewell.business_data.plain.request import (
    Amount,
    Compared,
    Condition,
    During,
    Has,
    Holds,
    Is,
    NoReadingError,
    Noun,
    Outline,
    Request,
)
from citewell.business_data.plain.senses import Attribute, Entity, Formula, Grain, Link

_MOST_DETAILS = 12


@dataclass(frozen=True)
class Plan:
    query: Query
    cost: float


class TwoWaysError(NoReadingError):
    """Two keys lead to one table, and the question names neither."""

    def __init__(self, table: str, ways: list[str], cost: float) -> None:
        super().__init__(f"There is more than one way to reach {table}.")
        self.ways = ways
        self.cost = cost


def plan(request: Request, catalog: Catalog) -> Plan:
    outline = outline_of(request, catalog)
    planned = _Planning(request, outline, catalog).run()
    if planned.query.measures and not all(map(goes_up, planned.query.paths())):
        finer = _from_lines(outline, catalog)
        if finer != outline:
            other = _Planning(request, finer, catalog).run()
            return min(planned, other, key=lambda each: sum(not goes_up(path) for path in each.query.paths()))
    return planned


def _from_lines(outline: Outline, catalog: Catalog) -> Outline:
    """An order's total cannot be split by product, but the totals of its lines can."""

    def finer(amount: Amount) -> Amount:
        target = catalog.as_revenue(amount.target) if isinstance(amount.target, Attribute) else amount.target
        is_split = amount.function == "sum" and isinstance(target, Formula) and target.finer
        return Amount("sum", target.finer) if is_split and isinstance(target, Formula) else amount

    having = [replace(each, amount=finer(each.amount)) for each in outline.having]
    return replace(
        outline, amounts=[*map(finer, outline.amounts)], having=having, order=outline.order and finer(outline.order)
    )


class _Planning:
    def __init__(self, request: Request, outline: Outline, catalog: Catalog) -> None:
        self._request = request
        self._outline = outline
        self._catalog = catalog
        present = [each.what for each in outline.conditions if isinstance(each, Has)]
        things = [*request.named, *outline.nouns, *present, request.sale]
        self._entities = [each for each in things if isinstance(each, Entity)]
        self._roles = frozenset(
            each.role for each in [*self._entities, *outline.conditions] if isinstance(each, Entity | Is) and each.role
        )
        self._named = frozenset(each.table for each in self._entities)
        self._base = self._choose_base()

    def run(self) -> Plan:
        request, outline = self._request, self._outline
        measures = tuple(map(self._measure, outline.amounts))
        filters = [self._filter(condition) for condition in outline.conditions]
        columns = [field for noun in outline.nouns for field in self._shown(noun)]
        order: Operand | Measure | None = None
        if outline.order:
            order = self._measure(outline.order) if outline.order.function else self._operand(outline.order.target)
        if not measures:
            compared = [each.test.operand for each in filters if isinstance(each.test, Bound)]
            columns += [
                each
                for each in [order, *compared]
                if isinstance(each, Field | Computed) and goes_up(each.path) and self._has_rows()
            ]
            if isinstance(order, Field | Computed) and order not in columns:
                columns.append(order)
        query = Query(
            self._base,
            tuple(dict.fromkeys(columns)),
            tuple(field for noun in outline.nouns if measures for field in self._keys(noun)),
            measures,
            (),
            tuple(map(self._filter, outline.having)),
            order,
            request.is_descending
            if request.is_descending is not None
            else isinstance(order, Measure) or self._is_figure(order),
            outline.limit,
            tuple(field for noun in outline.limit_within for field in self._shown(noun)),
            not measures and not order and not self._has_rows(),
            outline.overall,
        )
        query = replace(query, filters=self._needed(filters, query))
        return Plan(
            query, outline.cost + query_cost(query, outline, self._catalog, is_about_sales=request.sale is not None)
        )

    def _choose_base(self) -> str:
        outline = self._outline
        if outline.amounts:
            tables = [amount.target.table for amount in outline.amounts if amount.target]
        else:
            things = [*outline.nouns, *([outline.order.target] if outline.order else [])]
            tables = [each.table for each in things if isinstance(each, Entity | Attribute | Formula)]
            if not self._has_rows() and outline.nouns and isinstance(outline.nouns[0], Attribute) and not outline.order:
                tables = [each.table for each in outline.nouns if isinstance(each, Attribute)]
        if not tables:
            raise NoReadingError
        for base in tables:
            if all(any(map(goes_up, self._catalog.joins.paths(base, table))) for table in tables):
                return base
        if outline.amounts:
            raise NoReadingError("These amounts come from different tables. Ask for one at a time.")
        return tables[0]

    def _has_rows(self) -> bool:
        """Whether rows are listed, and not the different values of a column."""
        nouns = self._outline.nouns
        first = nouns[0] if nouns else None
        is_text = isinstance(first, Attribute) and self._catalog.column(first).column.kind == "text"
        return not (is_text and all(isinstance(noun, Entity) for noun in nouns[1:]) and not self._outline.order)

    def _path(self, table: str, role: Link | None = None) -> Path:
        if role and role.table == role.to_table:
            return (*self._path(table), Step(role, is_up=True))
        ways = self._catalog.joins.paths(self._base, table, named=self._named, roles=self._roles)
        noun = self._catalog.tables[table].noun
        if not ways:
            raise NoReadingError(
                f"No join leads from {self._catalog.tables[self._base].noun} to {noun}. An admin can declare one."
            )
        if len(ways) > 1:
            forks = next(steps for steps in zip(*ways, strict=False) if steps[0] != steps[1])
            raise TwoWaysError(
                noun,
                [" ".join(role_words(s.link, self._catalog)) or self._catalog.tables[s.table].noun for s in forks],
                path_cost(ways[0]),
            )
        return ways[0]

    def _superior(self) -> Link | None:
        """The key by which the rows asked for are referred to from their own table, as a manager is."""
        first = next((each for each in [*self._request.shown, *self._request.named] if isinstance(each, Entity)), None)
        is_self = first and first.role and first.role.table == first.table == self._base
        return first.role if first and is_self and not self._outline.amounts else None

    def _entity_path(self, entity: Entity) -> Path:
        return () if entity.role and entity.role == self._superior() else self._path(entity.table, entity.role)

    def _shown(self, noun: Noun) -> list[Operand]:
        if isinstance(noun, Grain):
            date = self._date()
            if self._catalog.column(date.attribute).is_year and noun.name != "year":
                raise NoReadingError(f"Only the year is stored, not the {noun.name}.")
            return [replace(date, grain=noun.name)]
        if isinstance(noun, Attribute):
            return [self._operand(noun)]
        if not self._outline.amounts and not self._has_rows():
            return []
        facts, path = self._catalog.tables[noun.table], self._entity_path(noun)
        names = facts.labels or facts.key
        is_alone = not self._outline.amounts and not any(isinstance(each, Attribute) for each in self._outline.nouns)
        if not names or (is_alone and not facts.labels):
            names = list(dict.fromkeys([*[*facts.columns][:_MOST_DETAILS], *facts.totals]))
        return [Field(path, Attribute(noun.table, name)) for name in names]

    def _keys(self, noun: Noun) -> list[Field]:
        if not isinstance(noun, Entity):
            return []
        facts = self._catalog.tables[noun.table]
        return [Field(self._entity_path(noun), Attribute(noun.table, name)) for name in facts.key if facts.labels]

    def _operand(self, target: Entity | Attribute | Formula | None) -> Operand:
        if isinstance(target, Attribute):
            return Field(self._path(target.table), target)
        if not isinstance(target, Formula):
            raise NoReadingError
        by_name = {facts.table.name.lower(): name for name, facts in self._catalog.tables.items()}
        columns = sqlglot.parse_one(target.expression, self._catalog.schema.dialect).find_all(exp.Column)
        path, others = self._path(target.table), {}
        for table in sorted({column.table for column in columns if column.table}):
            ways = self._catalog.joins.paths(target.table, by_name.get(table.lower(), table))
            if not ways or not goes_up(ways[0]):
                raise NoReadingError(f"The measure {target.name} reads a table that its own does not refer to.")
            others[table] = path + ways[0]
        return Computed(path, target, tuple(others.items()))

    def _measure(self, amount: Amount) -> Measure:
        assert amount.function
        target = amount.target
        if isinstance(target, Entity):
            path, key = self._path(target.table), self._catalog.tables[target.table].key
            if not path:
                return Measure("count", None)
            if len(key) != 1:
                raise NoReadingError
            return Measure("count", Field(path, Attribute(target.table, key[0])))
        operand = self._operand(target)
        if operand.path and amount.function in ("sum", "average"):
            raise NoReadingError("These amounts come from different tables. Ask for one at a time.")
        return Measure(amount.function, operand)

    def _filter(self, condition: Condition) -> Filter:
        match condition:
            case Is(value, _, role):
                superior = self._superior() if value.table == self._base else None
                path = (Step(superior, is_up=False),) if superior else self._path(value.table, role)
                fields = tuple(Field(path, Attribute(value.table, column)) for column in value.columns)
                return Filter(OneOf(fields, value.rows), condition.is_negated)
            case Holds(attribute, pattern):
                return Filter(Like(Field(self._path(attribute.table), attribute), pattern), condition.is_negated)
            case During(periods):
                date = self._date()
                days = [day for period in periods for day in (period.start, period.end) if day]
                if self._catalog.column(date.attribute).is_year and any((day.month, day.day) != (1, 1) for day in days):
                    raise NoReadingError("Only the year is stored, so ask about whole years.")
                return Filter(Within(date, periods), condition.is_negated)
            case Compared(amount, operator, number):
                operand = self._measure(amount) if amount.function else self._operand(amount.target)
                return Filter(Bound(operand, operator, number.value, number.upper), condition.is_negated)
            case Has(what):
                if isinstance(what, Entity):
                    return Filter(Exists(self._entity_path(what)), condition.is_negated)
                return Filter(IsSet(Field(self._path(what.table), what)), condition.is_negated)

    def _date(self) -> Field:
        """That of the events asked about. A parent's own date, such as the day that it was set up, must be named."""
        if date := self._request.date:
            return Field(self._path(date.table), date)
        catalog = self._catalog
        below = [each.table for each in reversed(self._entities) if not goes_up(self._path(each.table))]
        for table in (*(below if not self._is_event(self._base) else []), self._base, *below):
            table = catalog.header_of(table) or table
            if column := catalog.tables[table].date:
                return Field(self._path(table), Attribute(table, column))
        raise NoReadingError(f"I found no date for each {catalog.tables[self._base].noun}. Say which date you mean.")

    def _is_event(self, table: str) -> bool:
        facts = self._catalog.tables[table]
        return bool(self._catalog.header_of(table) or (facts.date and not facts.labels))

    def _needed(self, filters: list[Filter], query: Query) -> tuple[Filter, ...]:
        """A table that is on the way to something else need not be asked for again."""
        request = self._request
        asked = [*request.named, *(noun for noun in self._outline.nouns if isinstance(noun, Entity))]
        if request.sale and not self._is_event(self._base):
            asked.append(request.sale)
        filters = filters + [Filter(Exists(self._entity_path(entity))) for entity in asked]
        kept = [each for each in filters if each.is_negated or not isinstance(each.test, Exists)]
        if any(each.is_negated and not each.path and isinstance(each.test, Exists) for each in kept):
            raise NoReadingError
        for each in sorted(filters, key=lambda each: -len(each.path)):
            paths = [*query.paths(), *(other.path for other in kept)]
            if each not in kept and each.path and not any(path[: len(each.path)] == each.path for path in paths):
                kept.append(each)
        below = [each for each in kept if not goes_up(each.path) and not isinstance(each.test, Exists)]
        if len(below) > 1 and any(each.is_negated for each in below):
            raise NoReadingError("I cannot combine “not” with another condition on related rows.")
        alternatives = [each.test.fields for each in kept if isinstance(each.test, OneOf) and not each.is_negated]
        if len(alternatives) > len(set(alternatives)):
            raise NoReadingError
        return tuple(dict.fromkeys(kept))

    def _is_figure(self, operand: Operand | Measure | None) -> bool:
        return isinstance(operand, Computed) or (
            isinstance(operand, Field) and self._catalog.column(operand.attribute).is_number
        )
