"""What a stretch of a question can stand for."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from citewell.business_data.schema import Aggregate

Operator = Literal["=", "<", "<=", ">", ">=", "between"]
GrainName = Literal["day", "week", "month", "quarter", "year"]
CueName = Literal[
    "count", "sum", "average", "distinct", "by", "each", "list", "who", "when", "how much", "name", "not", "and", "or",
    "sort", "ascending", "descending", "compare", "of", "only", "instead",
]  # fmt: skip


@dataclass(frozen=True)
class Link:
    """A foreign key: each row of `table` refers to one of `to_table`."""

    table: str
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]


@dataclass(frozen=True)
class Entity:
    table: str
    role: Link | None = None
    """The key whose name it was called by, as `approver` for a table of users."""


@dataclass(frozen=True)
class Unit:
    name: str
    dimension: str
    size: int


@dataclass(frozen=True)
class Attribute:
    table: str
    column: str
    unit: Unit | None = None
    """The one that was asked for."""


def is_same_column(one: object, two: object) -> bool:
    """Whatever the unit."""
    if isinstance(one, Attribute) and isinstance(two, Attribute):
        return (one.table, one.column) == (two.table, two.column)
    return False


@dataclass(frozen=True)
class Formula:
    """A measure that an admin defined, or one that the schema suggests."""

    name: str
    table: str
    expression: str
    aggregate: Aggregate = "sum"
    finer: "Formula | None" = None
    """The same total, taken from the lines of each row."""


@dataclass(frozen=True)
class Value:
    table: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """Its spellings, each with one text for each column."""


@dataclass(frozen=True)
class Pattern:
    text: str
    place: Literal["anywhere", "start", "end"]


@dataclass(frozen=True)
class Flag:
    attribute: Attribute
    is_set: bool


@dataclass(frozen=True)
class Period:
    start: date | None
    end: date | None
    """The first day after it."""


@dataclass(frozen=True)
class Number:
    value: Decimal
    is_money: bool = False
    upper: Decimal | None = None
    """Of a range."""


@dataclass(frozen=True)
class Comparison:
    operator: Operator
    attribute: Attribute | None = None
    """What an adjective such as `heavier` compares."""


@dataclass(frozen=True)
class Extreme:
    is_highest: bool
    kind: Literal["amount", "rank", "size", "time", "frequency", "popularity"] = "amount"
    target: Attribute | Formula | None = None


@dataclass(frozen=True)
class Grain:
    name: GrainName
    is_grouping: bool = False


@dataclass(frozen=True)
class Cue:
    name: CueName


@dataclass(frozen=True)
class Filler:
    pass


@dataclass(frozen=True)
class Unknown:
    pass


Sense = (
    Entity
    | Attribute
    | Formula
    | Value
    | Pattern
    | Flag
    | Period
    | Number
    | Comparison
    | Extreme
    | Grain
    | Cue
    | Filler
    | Unknown
)


@dataclass(frozen=True)
class Meaning:
    sense: Sense
    cost: float = 0
    """How much of a stretch it is. The cheapest reading of the whole question wins."""
    is_hint: bool = False
    """It can say which column something else is about, but cannot be asked for."""
    is_guess: bool = False


@dataclass(frozen=True)
class Mention:
    first: int
    after: int
    """Tokens, as in a slice."""
    text: str
    meaning: Meaning
    is_plural: bool = False
    is_verb: bool = False
    is_set_off: bool = False
    """By a comma before it."""

    @property
    def sense(self) -> Sense:
        return self.meaning.sense
