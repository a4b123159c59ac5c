"""What a question asks for, before any table is joined to another."""

from dataclasses import dataclass, field
from typing import Literal

from citewell.business_data.plain.senses import (
    Attribute,
    Entity,
    Extreme,
    Formula,
    Grain,
    Link,
    Number,
    Operator,
    Pattern,
    Period,
    Value,
)
from citewell.business_data.schema import Aggregate

Function = Aggregate | Literal["count"]
Noun = Entity | Attribute | Grain


class NoReadingError(Exception):
    """These meanings make no query together. The message, if there is one, says why."""


@dataclass(frozen=True)
class Amount:
    function: Function | None
    """None where the question does not say."""
    target: Entity | Attribute | Formula | None


@dataclass(frozen=True)
class Is:
    value: Value
    is_negated: bool = False
    role: Link | None = None


@dataclass(frozen=True)
class During:
    periods: tuple[Period, ...]
    is_negated: bool = False


@dataclass(frozen=True)
class Compared:
    amount: Amount
    operator: Operator
    number: Number
    is_negated: bool = False


@dataclass(frozen=True)
class Has:
    """A related row, a value in a column, or a flag that is set."""

    what: Entity | Attribute
    is_negated: bool = False


@dataclass(frozen=True)
class Holds:
    attribute: Attribute
    pattern: Pattern
    is_negated: bool = False


Condition = Is | Holds | During | Compared | Has


@dataclass
class Request:
    shown: list[Noun] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    groups: list[Noun] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    named: list[Entity] = field(default_factory=list)
    """Tables that only say which way to join."""
    sale: Entity | None = None
    """The table that a verb of buying or selling stands for."""
    date: Attribute | None = None
    """The one that periods and months are about, if the question says."""
    extreme: Extreme | None = None
    order: Amount | None = None
    ranks_rows: bool = False
    """The order compares single rows, as in "the heaviest parcel", and adds nothing up."""
    is_descending: bool | None = None
    limit: int | None = None
    is_distinct: bool = False
    is_listed: bool = False
    """Rows were asked for, not their total."""
    asks_for_contents: bool = False
    """As in "what is in …"."""
    is_averaged: bool = False
    """Over its groups."""
    cost: float = 0


@dataclass
class Outline:
    """A request with nothing left unsaid."""

    nouns: list[Noun]
    """Groups where there are amounts, and else the columns of a listing."""
    amounts: list[Amount]
    conditions: list[Condition]
    having: list[Compared] = field(default_factory=list)
    order: Amount | None = None
    """With no function, it orders single rows."""
    limit: int | None = None
    limit_within: list[Noun] = field(default_factory=list)
    overall: Function | None = None
    cost: float = 0
