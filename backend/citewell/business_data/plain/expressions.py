"""The SQL of a query's fields, measures and tests, in one dialect."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal

import sqlglot
from sqlglot import exp

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.joins import Path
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
    Within,
)
from citewell.business_data.plain.senses import Attribute, GrainName, Pattern, Period

Sql = exp.Expr
Reach = Callable[[Path], str]
"""Joins the table at the end of a path, and gives its alias."""

_FORMATS = {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d"}
_MONDAY = {
    "postgres": "CAST(DATE_TRUNC('week', day) AS DATE)",
    "mysql": "DATE_SUB(DATE(day), INTERVAL WEEKDAY(day) DAY)",
    "sqlite": "DATE(day, '-6 days', 'weekday 1')",
}
_OPERATORS: dict[str, type[exp.Binary]] = {"=": exp.EQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
_FUNCTIONS: dict[str, type[exp.AggFunc]] = {"sum": exp.Sum, "average": exp.Avg, "minimum": exp.Min, "maximum": exp.Max}


def column(name: str, table: str | None = None) -> exp.Column:
    return exp.column(name, table, quoted=True)


def aggregated(function: str, value: Sql) -> Sql:
    return _FUNCTIONS[function](this=value)


class Expressions:
    def __init__(self, catalog: Catalog, reach: Reach) -> None:
        self._catalog = catalog
        self._dialect = catalog.schema.dialect
        self._reach = reach

    def of(self, thing: Operand | Measure) -> Sql:
        if isinstance(thing, Measure):
            if thing.operand is None:
                return exp.Count(this=exp.Star())
            value = self.of(thing.operand)
            return (
                exp.Count(this=exp.Distinct(expressions=[value]))
                if thing.function == "count"
                else aggregated(thing.function, value)
            )
        if isinstance(thing, Computed):
            return self._formula(thing)
        value, facts = self._stored(thing), self._catalog.column(thing.attribute)
        if thing.grain and not facts.is_year:
            return self._by_grain(value, thing.grain)
        if (ratio := self._ratio(thing)) != 1:
            return exp.Div(this=exp.cast(value, "double"), expression=_number(ratio))
        return value

    def test(self, each: Filter) -> Sql | None:
        """Whether it is negated is left to the caller. None where joining the table is all the test."""
        match each.test:
            case OneOf((field,), rows):
                texts = [exp.Literal.string(text) for (text,) in rows]
                return self._stored(field).isin(*texts) if len(texts) > 1 else self._stored(field).eq(texts[0])
            case OneOf(fields, rows):
                return exp.or_(
                    *(
                        exp.and_(*(self._stored(f).eq(exp.Literal.string(t)) for f, t in zip(fields, row, strict=True)))
                        for row in rows
                    )
                )
            case Like(field, pattern):
                return self._like(field, pattern)
            case Within(field, periods):
                return exp.or_(*(self._within(field, period) for period in periods))
            case Bound() as bound:
                return self._bound(bound)
            case IsSet(field):
                facts, value = self._catalog.column(field.attribute), self._stored(field)
                if facts.is_flag:
                    return (
                        value.eq(exp.true())
                        if self._dialect == "postgres" and facts.column.kind == "boolean"
                        else value.neq(0)
                    )
                return value.neq(0) if facts.is_number else value.is_(exp.null()).not_()
            case Exists(path):
                self._reach(path)
        return None

    def _stored(self, field: Field) -> Sql:
        value = column(field.attribute.column, self._reach(field.path))
        return (
            exp.cast(value, "decimal")
            if self._catalog.column(field.attribute).column.type.upper() == "MONEY" and self._dialect == "postgres"
            else value
        )

    def _formula(self, computed: Computed) -> Sql:
        def placed(node: Sql) -> Sql:
            if not isinstance(node, exp.Column):
                return node
            path = dict(computed.others).get(node.table, computed.path)
            table = path[-1].table if path else computed.formula.table
            names = {name.lower(): name for name in self._catalog.tables[table].columns}
            is_exact = node.name in self._catalog.tables[table].columns
            return self._stored(Field(path, Attribute(table, node.name if is_exact else names[node.name.lower()])))

        return sqlglot.parse_one(computed.formula.expression, self._dialect).transform(placed)

    def _by_grain(self, value: Sql, grain: GrainName) -> Sql:
        def formatted(pattern: str) -> Sql:
            return exp.TimeToStr(this=value.copy(), format=exp.Literal.string(pattern))

        if grain == "week":
            monday = sqlglot.parse_one(_MONDAY[self._dialect], self._dialect)
            return monday.transform(lambda node: value.copy() if isinstance(node, exp.Column) else node)
        if grain == "quarter":
            cases = [
                exp.If(this=formatted("%m") <= f"{3 * n:02}", true=exp.Literal.string(f"-Q{n}")) for n in range(1, 5)
            ]
            return exp.DPipe(this=formatted("%Y"), expression=exp.Case(ifs=cases))
        return formatted(_FORMATS[grain])

    def _like(self, field: Field, pattern: Pattern) -> Sql:
        text = re.sub(r"[!%_]", r"!\g<0>", pattern.text)
        text = "%" * (pattern.place != "start") + text + "%" * (pattern.place != "end")
        value = exp.cast(self._stored(field), "text") if self._dialect == "postgres" else self._stored(field)
        like = exp.Like(this=exp.Lower(this=value), expression=exp.Lower(this=exp.Literal.string(text)))
        return exp.Escape(this=like, expression=exp.Literal.string("!"))

    def _within(self, field: Field, period: Period) -> Sql:
        is_year = self._catalog.column(field.attribute).is_year

        def literal(day: date) -> Sql:
            return exp.Literal.number(day.year) if is_year else exp.Literal.string(day.isoformat())

        since = [self._stored(field) >= literal(period.start)] if period.start else []
        until = [self._stored(field) < literal(period.end)] if period.end else []
        return exp.and_(*since, *until)

    def _bound(self, bound: Bound) -> Sql:
        operand, ratio = bound.operand, Decimal(1)
        if isinstance(operand, Field):
            value, ratio = self._stored(operand), self._ratio(operand)
        else:
            value = exp.paren(self.of(operand)) if isinstance(operand, Computed) else self.of(operand)
        if bound.upper is not None:
            return exp.Between(this=value, low=_number(bound.value * ratio), high=_number(bound.upper * ratio))
        return _OPERATORS[bound.operator](this=value, expression=_number(bound.value * ratio))

    def _ratio(self, field: Field) -> Decimal:
        """How many stored units make one of those asked for."""
        asked, stored = field.attribute.unit, self._catalog.column(field.attribute).unit
        return Decimal(asked.size) / stored.size if asked and stored else Decimal(1)


def _number(value: Decimal) -> Sql:
    return exp.Literal.number(f"{value.normalize():f}")
