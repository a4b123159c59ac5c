"""What marked-up formats have in common: list items that come one by one, and tables whose cells hold more text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest

from citewell.ingestion.blocks import Block, Heading, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.characters import clean
from citewell.ingestion.tables import table_blocks

Piece = Block | ListItem

_WIDEST_SPAN = 64


@dataclass(slots=True)
class Cell:
    content: list[Piece] = field(default_factory=list)
    columns: int = 1
    rows: int = 1
    is_header: bool = False


def blocks_of(pieces: Iterable[Piece], location: Location) -> Iterator[Block]:
    for _, group in groupby(pieces, key=type):
        items = []
        for piece in group:
            if isinstance(piece, ListItem):
                items.append(piece)
            else:
                yield piece if piece.location == location else replace(piece, location=location)
        if items:
            yield ItemList(tuple(items), location)


def table_pieces(rows: Sequence[Sequence[Cell]], *, is_layout: bool = False) -> Iterator[Piece]:
    """A table that only arranges the page gives its cells' content, in order."""
    rows = [row for row in rows if row]
    filled = [count for row in rows if (count := sum(bool(cell.content) for cell in row))]
    has_header = bool(rows) and any(cell.is_header and cell.content for cell in rows[0][1:] or rows[0])
    if is_layout or (not has_header and (len(filled) < 2 or max(filled) < 2) and not _is_one_line(rows)):
        yield from (piece for row in rows for cell in row for piece in cell.content)
    elif all(len(row) == 2 and row[0].is_header and not row[1].is_header for row in rows):
        yield from (ListItem(f"{label.removesuffix(':')}: {text}") for label, text, *_ in _grid(rows) if label or text)
    elif len(filled) == 1 and not has_header:
        yield Paragraph(" | ".join(text_of(cell.content) for row in rows for cell in row if cell.content))
    elif filled:
        grid = list(_grid(rows))
        if _has_two_header_rows(rows):
            above = [text_of(cell.content) for cell in rows[0] for _ in range(min(cell.columns, _WIDEST_SPAN))]
            pairs = zip_longest(above, grid[1], fillvalue="")
            grid[:2] = [[" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]]
        if has_header and not _is_title(rows[0]) and (body := tuple(tuple(row) for row in grid[1:] if any(row))):
            yield Table(tuple(grid[0]), body)
        else:
            yield from table_blocks(grid, Location())


def text_of(pieces: Iterable[Piece]) -> str:
    return " ".join(map(_text, pieces))


def margin_notes(pieces: Iterable[Piece]) -> Iterator[Paragraph]:
    """Headers and footers: each line once, however many sections repeat it, and no bare page numbers."""
    for text in dict.fromkeys(map(_text, pieces)):
        if not all(word.isdecimal() or word in ("page", "of", "-", "–", "/", "|") for word in text.lower().split()):
            yield Paragraph(text)


def tidy(text: str) -> str:
    return "\n".join(" ".join(words) for line in clean(text).split("\n") if (words := line.split()))


def whole_number(value: str | None, default: int) -> int:
    value = (value or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _text(piece: Piece) -> str:
    match piece:
        case Table():
            return "; ".join(", ".join(filter(None, row)) for row in (piece.header, *piece.rows))
        case ItemList():
            return text_of(piece.items)
        case ListItem():
            return f"{'•' if piece.number is None else f'{piece.number}.'} {piece.text}"
        case Heading() | Paragraph():
            return piece.text


def _is_one_line(rows: Sequence[Sequence[Cell]]) -> bool:
    """Such as a label beside its value, which belong together."""
    contents = [cell.content for row in rows for cell in row if cell.content]
    return len(rows) == 1 and bool(contents) and all(len(c) == 1 and isinstance(c[0], Paragraph) for c in contents)


def _is_title(row: Sequence[Cell]) -> bool:
    return len(row) == 1 and row[0].columns > 1


def _has_two_header_rows(rows: Sequence[Sequence[Cell]]) -> bool:
    if len(rows) < 3 or len(rows[0]) < 2 or all(cell.columns == 1 for cell in rows[0]):
        return False
    return any(cell.rows == 2 for cell in rows[0]) or all(cell.is_header or not cell.content for cell in rows[1])


def _grid(rows: Sequence[Sequence[Cell]]) -> Iterator[list[str]]:
    """A cell that spans rows stands in each, since a chunk may hold any one of them. Across columns it stands once."""
    hanging: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        hanging = {column: held for column, held in hanging.items() if held[0] > number}
        line: list[str] = []
        for cell in row:
            while len(line) in hanging:
                line.append(hanging[len(line)][1])
            for text in [text_of(cell.content)] + [""] * (min(cell.columns, _WIDEST_SPAN) - 1):
                if cell.rows > 1:
                    hanging[len(line)] = (number + cell.rows, text)
                line.append(text)
        line += [hanging.get(column, (0, ""))[1] for column in range(len(line), max(hanging, default=-1) + 1)]
        yield line
