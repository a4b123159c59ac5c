"""The named tables of a CSV file or a workbook, still as text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from citewell.ingestion.blocks import Block, Location, Table
from citewell.ingestion.characters import clean
from citewell.ingestion.formats import Source
from citewell.ingestion.headers import Line
from citewell.ingestion.sheets.cells import Cell, check_cell_count
from citewell.ingestion.sheets.display import show
from citewell.ingestion.sheets.workbooks import sheets
from citewell.ingestion.tables import grid_blocks, side_by_side, spread
from citewell.ingestion.tabulating.numbers import Stored

_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuille|feuil|hoja|foglio|blad|planilha|лист|工作表) ?1?", re.IGNORECASE)
_PADDED = re.compile(r"0\d[\d -]*")
_LONGEST_NAME = 100


@dataclass
class Grid:
    name: str
    columns: list[str]
    rows: list[tuple[str, ...]]
    row_numbers: list[int]


def grids(source: Source, blocks: Iterable[Block]) -> list[Grid]:
    """A sheet's first table takes its name. One that goes on after a gap, under the same names or none, is one."""
    stem = PurePosixPath(source.name).stem
    found: list[Grid] = []
    last: Table | None = None
    for table in (block for block in blocks if isinstance(block, Table) and block.rows):
        if not (last and _goes_on(table, last)):
            sheet = table.location.sheet or stem
            name = stem if not found and _UNNAMED_SHEET.fullmatch(sheet) else sheet
            # A dot would read as a schema's, and SQLite keeps its prefix for itself.
            found.append(Grid(re.sub(r"(?i)\.|(?<=^sqlite)_", " ", name), _distinct(table.header, "column"), [], []))
            last = table
        found[-1].rows += table.rows
        found[-1].row_numbers += table.row_numbers
    for grid, name in zip(found, _distinct((grid.name for grid in found), "table"), strict=True):
        grid.name = name
    return found


def workbook_blocks(source: Source) -> Iterator[Block]:
    """With numbers and dates as they are stored, since what a cell shows may be rounded."""
    count = 0
    for sheet in sheets(source):
        if sheet.is_hidden:
            source.warn(f"The hidden sheet “{clean(sheet.name)}” was left out.")
            continue
        lines = []
        for number, cells in sheet.rows:
            check_cell_count(source, count := count + len(cells))
            if filled := {column: text for column, cell in cells.items() if (text := _text(cell))}:
                lines.append(Line(number, filled))
        lines.sort(key=lambda line: line.number)
        spread(lines, sheet.merges)
        for part in side_by_side(lines):
            yield from grid_blocks(part, Location(sheet=clean(sheet.name)))


def _text(cell: Cell) -> str:
    if isinstance(cell.value, date):
        return Stored(str(cell.value).removesuffix(" 00:00:00"))
    shown = clean(show(cell)).strip()
    is_number = isinstance(cell.value, int | float) and not isinstance(cell.value, bool)
    return Stored(f"{cell.value:.15g}") if is_number and not _PADDED.fullmatch(shown) else shown


def _goes_on(table: Table, last: Table) -> bool:
    is_alike = table.header == last.header or (len(table.header) == len(last.header) and not any(table.header))
    return is_alike and table.location == last.location and table.row_numbers[0] > last.row_numbers[-1]


def _distinct(names: Iterable[str], blank: str) -> list[str]:
    taken: dict[str, str] = {}
    for position, written in enumerate(names, start=1):
        name = base = " ".join(written.split())[:_LONGEST_NAME].strip() or f"{blank} {position}"
        copy = 1
        while name.casefold() in taken:
            name = f"{base} {(copy := copy + 1)}"
        taken[name.casefold()] = name
    return list(taken.values())
