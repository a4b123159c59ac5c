"""A passage as the things that can be quoted: sentences, list items and table rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from citewell.core.sentences import sentence_spans

Range = tuple[int, int]

_LINE = re.compile(r"[^\n]+")
_ITEM = re.compile(r"( *)(?:-|\d{1,9}\.) (?=\S)")
_RULE = re.compile(r"(?:\| --- )+\|")


@dataclass(frozen=True)
class Unit:
    kind: Literal["sentence", "item", "row"]
    start: int
    end: int
    block: int
    """Counts the passage's paragraphs, lists and tables."""
    line: int
    depth: int = 0
    columns: tuple[str, ...] = ()


def units_of(text: str) -> list[Unit]:
    lines = list(_LINE.finditer(text))
    units: list[Unit] = []
    block, previous_end = 0, 0
    columns: tuple[str, ...] = ()
    for number, (line, following) in enumerate(zip_longest(lines, lines[1:])):
        if line.start() - previous_end > 1:
            block, columns = block + 1, ()
        previous_end = line.end()
        if _RULE.fullmatch(line[0]):
            continue
        if following and _RULE.fullmatch(following[0]):
            columns = tuple(text[start:end] for start, end in cells_of(text, line.span()))
        elif columns and line[0].startswith("|"):
            units.append(Unit("row", line.start(), line.end(), block, number, columns=columns))
        elif item := _ITEM.match(line[0]):
            units.append(Unit("item", line.start() + len(item[1]), line.end(), block, number, len(item[1]) // 2))
        else:
            spans = sentence_spans(line[0])
            units += (Unit("sentence", line.start() + start, line.start() + end, block, number) for start, end in spans)
    return units


def cells_of(text: str, row: Range) -> Iterator[Range]:
    start = row[0] + 1
    for cell in text[start : row[1]].split("|")[:-1]:
        first = start + len(cell) - len(cell.lstrip())
        yield first, first + len(cell.strip())
        start += len(cell) + 1
