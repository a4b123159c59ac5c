"""The rows of an OpenDocument spreadsheet, which stores each cell's text as it was shown."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from citewell.ingestion.formats import Source
from citewell.ingestion.sheets.cells import Cell, Row, Sheet, Value, check_cell_count, warn_of_formulas
from citewell.ingestion.tables import Merge

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}

_Events = Iterator[tuple[str, Element]]


def sheets(source: Source, archive: ZipFile) -> Iterator[Sheet]:
    hidden_styles = set()
    with archive.open("content.xml") as file:
        events = iterparse(file, events=("start", "end"))
        for event, element in events:
            if event == "end" and element.tag == f"{_STYLE}style":
                if any(properties.get(f"{_TABLE}display") == "false" for properties in element):
                    hidden_styles.add(element.get(f"{_STYLE}name"))
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                element.clear()
            elif event == "start" and element.tag == f"{_TABLE}table":
                name, is_hidden = element.get(f"{_TABLE}name", ""), element.get(f"{_TABLE}style-name") in hidden_styles
                merges: list[Merge] = []
                yield Sheet(name, is_hidden, _rows(source, name, events, merges), merges)


def _rows(source: Source, name: str, events: _Events, merges: list[Merge]) -> Iterator[Row]:
    number, uncalculated = 1, 0
    for event, row in events:
        if event == "end" and row.tag == f"{_TABLE}table":
            break
        if event == "start" or row.tag != f"{_TABLE}table-row":
            continue
        cells: dict[int, Cell] = {}
        column = 1
        for element in row:
            repeats = _count(element, "columns-repeated")
            if element.tag == f"{_TABLE}table-cell" and (cell := _cell(element)):
                check_cell_count(source, len(cells) + repeats)
                cells |= dict.fromkeys(range(column, column + repeats), cell)
                height, width = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                if height * width > 1:
                    merges.append(Merge(number, column, number + height - 1, column + width - 1))
            elif element.get(f"{_TABLE}formula") and not len(element):
                uncalculated += 1
            column += repeats
        repeats = _count(row, "rows-repeated")
        if cells:
            yield from ((each, cells) for each in range(number, number + repeats))
        number += repeats
        row.clear()
    warn_of_formulas(source, name, uncalculated)


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _cell(element: Element) -> Cell | None:
    shown = "\n".join(map(_text, element.findall(f"{_TEXT}p"))) or None
    value = _value(element)
    if value is None:
        return Cell(shown) if shown else None
    return Cell(value, shown=shown)


def _value(element: Element) -> Value | None:
    with suppress(ValueError):
        if number := element.get(f"{_OFFICE}value"):
            return float(number)
        if moment := element.get(f"{_OFFICE}date-value"):
            return datetime.fromisoformat(moment)
    if truth := element.get(f"{_OFFICE}boolean-value"):
        return truth == "true"
    return element.get(f"{_OFFICE}string-value") or None


def _text(element: Element) -> str:
    inner = ((" " if child.tag in _SPACES else _text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
