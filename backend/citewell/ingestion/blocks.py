"""What every reader makes of a file: plain text in blocks, each with its place in the original."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Location:
    page: int | None = None
    """Counts from 1, as slides do."""
    slide: int | None = None
    sheet: str | None = None
    part: str | None = None
    """The file inside a ZIP or an e-mail."""


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: int
    """1 is the outermost; 0 is the title that the file gives itself."""
    location: Location = Location()


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    """A line break in it is meant, as in code, an address or one record a line."""
    location: Location = Location()


@dataclass(frozen=True, slots=True)
class ListItem:
    text: str
    number: int | None = None
    depth: int = 0


@dataclass(frozen=True, slots=True)
class ItemList:
    items: tuple[ListItem, ...]
    location: Location = Location()


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    location: Location = Location()
    row_numbers: tuple[int, ...] = ()
    """One for each row, as its spreadsheet numbers them. A table in a text has none."""


Block = Heading | Paragraph | ItemList | Table
