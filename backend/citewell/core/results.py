"""The rows that a query gave, as every channel receives them."""

from typing import Literal

from citewell.core.shapes import Shape

Cell = str | int | float | bool | None
"""A number that a JSON reader would round travels as text, and so does what JSON has no type for."""
CellKind = Literal["text", "number", "date", "boolean"]


class ResultTable(Shape, frozen=True):
    sql: str
    """In the source's dialect, without the wrapping that the guard adds."""
    columns: list[str]
    rows: list[list[Cell]]
    kinds: list[CellKind]
    """One for each column."""
    is_cut: bool
    """There were more rows than the source's limit lets through."""
    data_source: str


class Choice(Shape, frozen=True):
    """One way to go on from an unclear question."""

    label: str
    question: str
    """To be asked as it stands."""
    data_source: str | None = None
