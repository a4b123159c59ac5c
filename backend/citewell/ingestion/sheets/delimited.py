"""The records of a CSV or TSV file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.characters import decode
from citewell.ingestion.formats import Source

# Where two fit equally, the one that is rarer in text wins.
_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 500
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_COMMA_UNLIKE_TEXT = re.compile(r"(?<!\d),(?! )|,(?![\d ])")
_DECIMAL = re.compile(r"-?[\d.]+,\d+\s*")
_FORCED_TEXT = re.compile(r'="([^"]*)"')


def records(source: Source) -> Iterator[list[str]]:
    """One for each row that a spreadsheet program would show, empty ones too."""
    lines, delimiter, skipped = _layout(source)
    start = skipped
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    while start < len(lines):
        try:
            record = next(reader)
        except csv.Error as error:
            # A stray quote within one line harms no other row, as in `"Big" box`.
            is_contained = skipped + reader.line_num == start + 1 and "expected after" in str(error)
            if not is_contained:
                raise UnreadableDocumentError(
                    f"{source.name} has a quotation mark on line {start + 1} that is not closed properly, or a cell "
                    f"of more than {csv.field_size_limit():,} characters. Mend that line and upload the file again."
                ) from error
            escape = "\\" if '\\"' in lines[start] else None
            record = next(csv.reader([lines[start]], delimiter=delimiter, skipinitialspace=True, escapechar=escape))
        start = skipped + reader.line_num
        yield [found[1] if (found := _FORCED_TEXT.fullmatch(cell)) else cell for cell in record]


def delimiter_of(source: Source) -> str:
    return _layout(source)[1]


def _layout(source: Source) -> tuple[list[str], str, int]:
    """The lines, the delimiter, and how many lines come before the records."""
    lines = [line for piece in decode(source) for line in StringIO(piece)]
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    return (lines, declared[1], 1) if declared else (lines, _delimiter(lines[:_SAMPLE_LINES]), 0)


def _delimiter(lines: Sequence[str]) -> str:
    """The standard library's sniffer is misled by titles, ragged rows and decimal commas."""
    lines = [line for line in lines if line.strip()]
    if lines and "," not in lines[0] and all(_DECIMAL.fullmatch(line) or "," not in line for line in lines):
        return max(_DELIMITERS[:-1], key=lambda delimiter: _fit(lines, delimiter))
    return max(_DELIMITERS, key=lambda delimiter: _fit(lines, delimiter))


def _fit(lines: Sequence[str], delimiter: str) -> float:
    """About how many lines the delimiter splits, with less for those that it splits unlike the rest."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if len(row) > 1)
    widths = Counter(map(len, rows))
    usual = max(widths, key=widths.__getitem__, default=0)
    fit = 0.0
    # Once column names have shown how many commas a row has, commas between digits are no longer in doubt.
    named: set[int] = set()
    for row in rows:
        line = delimiter.join(row)
        could_be_text = delimiter == "," and not _COMMA_UNLIKE_TEXT.search(line)
        if could_be_text and any(other in line for other in _DELIMITERS[:-1]) and len(row) not in named:
            fit += 0.5
        else:
            fit += line.count("\n") + (1 if len(row) == usual else 0.9)
        if not could_be_text:
            named.add(len(row))
    return fit
