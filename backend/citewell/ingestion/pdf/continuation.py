"""Tables as blocks. One that goes on from the page before gets its column names again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from citewell.ingestion.blocks import Block, Location, Paragraph, Table
from citewell.ingestion.pdf.hyphens import Joiner
from citewell.ingestion.pdf.prose import Run
from citewell.ingestion.tables import table_blocks

# A running header or footer that was kept may stand between the two parts.
_MOST_BETWEEN = 2
_LONGEST_BETWEEN = 120


@dataclass(frozen=True)
class _Written:
    run: Run
    table: Table


class TableWriter:
    def __init__(self, joiner: Joiner) -> None:
        self._joiner = joiner
        self._runs: list[Run] = []
        self._last: _Written | None = None
        self._continues: Run | None = None

    def turn_page(self, runs: list[Run]) -> None:
        last, self._continues = self._last, None
        if last and _outermost_table(self._runs[::-1]) is last.run and runs:
            first = runs[0]
            if len(first.lines) == 1 and 1 < len(first.row) == len(last.table.header):
                first.lines = [replace(first.lines[0], cells=[[[span.text] for span in first.row]])]
            self._continues = _outermost_table(runs)
        self._runs = runs

    def blocks(self, run: Run, location: Location) -> Iterator[Block]:
        rows = [tuple(self._cell(lines) for lines in row) for row in run.lines[0].cells or ()]
        blocks: list[Block]
        if self._last and run is self._continues and _goes_on(self._last, run, rows[0]):
            header = self._last.table.header
            blocks = [Table(header, tuple(row for row in rows if row != header), location)]
        elif len(rows) == 1 or all(row[0].endswith((":", "：")) for row in rows):
            blocks = [Paragraph("\n".join(" ".join(filter(None, row)) for row in rows), location)]
        else:
            blocks = list(table_blocks(rows, location))
        self._last = _Written(run, blocks[-1]) if blocks and isinstance(blocks[-1], Table) else None
        yield from blocks

    def _cell(self, lines: list[str]) -> str:
        # A narrow cell wraps a long number.
        is_number = len(lines) == 2 and not any(map(str.isalpha, lines[0] + lines[1])) and _is_cut(*lines)
        return "".join(lines) if is_number else self._joiner.join(lines)


def _is_cut(first: str, second: str) -> bool:
    return first[-1] in ",." or second[0] in ",." or ("," in first and len(second) <= 2)


def _outermost_table(runs: list[Run]) -> Run | None:
    for run in runs[: _MOST_BETWEEN + 1]:
        if run.lines[0].cells:
            return run
        if run.lines[0].bold or sum(len(line.text) for line in run.lines) > _LONGEST_BETWEEN:
            break
    return None


def _goes_on(last: _Written, run: Run, first_row: tuple[str, ...]) -> bool:
    before, span = last.run.lines[0], run.lines[0]
    if len(first_row) != len(last.table.header) or abs(before.left - span.left) > 4 * span.size:
        return False
    if first_row == last.table.header or not last.table.rows:
        return True
    # Words over a column of numbers, or bold type, are the header of a new table.
    numbers = [cell for cell, above in zip(first_row, last.table.rows[-1], strict=True) if cell and _has_digit(above)]
    return not span.bold and (not numbers or any(map(_has_digit, numbers)))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
