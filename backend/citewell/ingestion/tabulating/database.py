"""Writes a file's tables as SQLite. It runs in the parser process."""

import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath

from citewell.core.errors import TooLargeError, UnreadableDocumentError, UnsupportedFormatError
from citewell.core.notation import Notation
from citewell.ingestion.formats import Source, read
from citewell.ingestion.sheets.delimited import delimiter_of
from citewell.ingestion.tabulating.columns import Survey, shown_notation
from citewell.ingestion.tabulating.grids import Grid, grids, workbook_blocks
from citewell.ingestion.tabulating.totals import not_records

_DELIMITED = (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_COLUMNS = 1000
_MOST_TABLES = 1000
_ROWS_NAMED = 5


def tabulate(source: Source, notation: Notation, path: Path) -> None:
    extension = PurePosixPath(source.name).suffix.lower()
    if extension not in (*_DELIMITED, *_WORKBOOKS):
        raise UnsupportedFormatError(f"{source.name} is not a CSV file or a workbook. Save its table as CSV or XLSX.")
    found = grids(source, read(source) if extension in _DELIMITED else workbook_blocks(source))
    if not found:
        raise UnreadableDocumentError(f"{source.name} has no table: column names with rows below them.")
    if len(found) > _MOST_TABLES or any(len(grid.columns) > _MOST_COLUMNS for grid in found):
        raise TooLargeError(f"{source.name} has more than {_MOST_TABLES:,} tables, or columns in a table. Split it.")
    # A program that writes decimal commas parts its cells with something else.
    has_commas = extension in _DELIMITED and delimiter_of(source) == ","
    with closing(sqlite3.connect(path)) as database, database:
        for grid in found:
            prefix = f"{grid.name}: " if len(found) > 1 else ""
            for warning in _drop_totals(grid) + _write(database, grid, notation, has_commas=has_commas):
                source.warn(prefix + warning)


def _drop_totals(grid: Grid) -> list[str]:
    if not (positions := not_records(grid.rows)):
        return []
    numbers = [str(grid.row_numbers[at]) for at in positions]
    for at in reversed(positions):
        del grid.rows[at], grid.row_numbers[at]
    if len(numbers) == 1:
        return [f"Row {numbers[0]} was left out, because it is a total or a remark."]
    more = f" and {len(numbers) - _ROWS_NAMED:,} more" if len(numbers) > _ROWS_NAMED else ""
    return [f"Rows {', '.join(numbers[:_ROWS_NAMED])}{more} were left out, because they are totals or remarks."]


def _write(database: sqlite3.Connection, grid: Grid, given: Notation, *, has_commas: bool) -> list[str]:
    surveys = [Survey(name, [row[at] for row in grid.rows], grid.row_numbers) for at, name in enumerate(grid.columns)]
    shown = shown_notation(surveys)
    mark = given.decimal_mark or shown.decimal_mark or ("point" if has_commas else None)
    columns = [survey.typed(Notation(given.date_order or shown.date_order, mark)) for survey in surveys]
    declared = (f"{_quoted(name)} {column.sql_type}" for name, column in zip(grid.columns, columns, strict=True))
    database.execute(f"CREATE TABLE {_quoted(grid.name)} ({', '.join(declared)})")
    database.executemany(
        f"INSERT INTO {_quoted(grid.name)} VALUES ({', '.join('?' * len(columns))})",
        zip(*(column.values for column in columns), strict=True),
    )
    return [column.warning for column in columns if column.warning]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
