"""A planned question: what to measure or list, grouped, filtered, ordered and limited. Paths begin at the base."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from citewell.business_data.plain.joins import Path
from citewell.business_data.plain.request import Function
from citewell.business_data.plain.senses import Attribute, Formula, GrainName, Operator, Pattern, Period


@dataclass(frozen=True)
class Field:
    path: Path
    attribute: Attribute
    grain: GrainName | None = None


@dataclass(frozen=True)
class Computed:
    path: Path
    formula: Formula
    others: tuple[tuple[str, Path], ...] = ()
    """The other tables that it reads, as it names them."""


Operand = Field | Computed


@dataclass(frozen=True)
class Measure:
    function: Function
    operand: Operand | None
    """None counts rows. A count of a field counts its different values."""


@dataclass(frozen=True)
class OneOf:
    fields: tuple[Field, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Like:
    field: Field
    pattern: Pattern


@dataclass(frozen=True)
class Within:
    field: Field
    periods: tuple[Period, ...]


@dataclass(frozen=True)
class Bound:
    operand: Operand | Measure
    operator: Operator
    value: Decimal
    upper: Decimal | None


@dataclass(frozen=True)
class IsSet:
    field: Field


@dataclass(frozen=True)
class Exists:
    path: Path


@dataclass(frozen=True)
class Filter:
    test: OneOf | Like | Within | Bound | IsSet | Exists
    is_negated: bool = False

    @property
    def path(self) -> Path:
        match self.test:
            case OneOf(fields):
                return fields[0].path
            case Like(field) | Within(field) | IsSet(field):
                return field.path
            case Bound(operand):
                return () if isinstance(operand, Measure) else operand.path
            case Exists(path):
                return path


@dataclass(frozen=True)
class Query:
    base: str
    """Each of its rows counts once, in each group that it belongs to."""
    columns: tuple[Operand, ...]
    """The groups, where there are measures."""
    keys: tuple[Field, ...]
    """Grouped by but not shown, so that two rows with one name stay apart."""
    measures: tuple[Measure, ...]
    filters: tuple[Filter, ...]
    having: tuple[Filter, ...] = ()
    order: Operand | Measure | None = None
    is_descending: bool = False
    limit: int | None = None
    limit_within: tuple[Operand, ...] = ()
    is_distinct: bool = False
    overall: Function | None = None
    """Makes one figure of the groups' first measure."""

    def paths(self) -> Iterator[Path]:
        for each in (*self.columns, *self.keys, *(measure.operand for measure in self.measures), self.order):
            if isinstance(each, Field | Computed):
                yield each.path
        yield from (each.path for each in self.filters)
