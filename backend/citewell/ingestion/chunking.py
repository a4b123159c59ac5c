"""Cuts a document into passages along its own structure, each small enough for the embedder to read whole."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise, zip_longest

from citewell.core.answers import Place
from citewell.core.sentences import sentence_spans
from citewell.ingestion.blocks import Block, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.sections import Body, HeadingPath, sections
from citewell.knowledge.terms import passage_text

MAX_WORDS = 120
MAX_CHARACTERS = 1500
"""For text with few spaces, of which a tokenizer may make a single unknown token."""

# Shares of a chunk that what is repeated in every piece may take.
_PATH_SHARE = 0.4
_LEAD_IN_SHARE = 0.4
_FRAME_SHARE = 0.7

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s|\u3040-\u30ff\u3400-\u9fff]+")
_UP_TO_WORD_BORDER = re.compile(r".*[\s，、；]", re.DOTALL)

Rows = tuple[int, int] | None
"""The first and the last, as a spreadsheet numbers them."""


@dataclass(frozen=True, slots=True)
class Passage:
    heading: HeadingPath
    location: Location
    text: str
    rows: Rows = None

    @property
    def page(self) -> int | None:
        return self.location.page or self.location.slide

    @property
    def place(self) -> Place:
        first_row, last_row = self.rows or (None, None)
        return Place(self.location.slide, self.location.sheet, first_row, last_row, self.location.part)


@dataclass(frozen=True, slots=True)
class _Piece:
    text: str
    share: float
    """How much of a chunk it fills, by words, characters or tokens, whichever runs out first."""
    rows: Rows = None


def chunk(
    blocks: Sequence[Block], *, name: str, count_tokens: Callable[[str], int], max_tokens: int
) -> Iterator[Passage]:
    """`name` is the file's, and gives the title where the document has none."""

    def tokens(heading: HeadingPath, text: str) -> int:
        return count_tokens(passage_text(heading, text))

    def share(heading: HeadingPath, text: str) -> float:
        return tokens(heading, text) / max_tokens

    for section in sections(blocks, name=name, fits=lambda path: share(path, "") <= _PATH_SHARE):
        splitter = _Splitter(count_tokens, max_tokens - tokens(section.heading, ""))
        for piece in _pack(splitter.pieces(section.blocks), "\n\n", room=1):
            # With some tokenizers a whole costs more than the sum of its parts, so the result is measured again.
            for part in _cut(piece.text, partial(share, section.heading), room=1):
                yield Passage(section.heading, section.location, part.text.rstrip(), piece.rows)


class _Splitter:
    """Turns blocks into pieces that each fit in a chunk."""

    def __init__(self, count_tokens: Callable[[str], int], max_tokens: int) -> None:
        self._count_tokens = count_tokens
        self._max_tokens = max_tokens

    def pieces(self, blocks: Sequence[Body]) -> Iterator[_Piece]:
        lead_in = ""
        for block, following in zip_longest(blocks, blocks[1:]):
            if not isinstance(block, Paragraph):
                yield from self._introduced(lead_in, block)
                lead_in = ""
            elif isinstance(following, ItemList | Table):
                lead_in = block.text
            else:
                yield from self._prose(block.text, room=1)

    def _share(self, text: str) -> float:
        # Two characters more, for what will join it to its neighbour.
        by_length = (len(text) + 2) / MAX_CHARACTERS
        if by_length > 1:
            return by_length
        return max(by_length, len(_WORD.findall(text)) / MAX_WORDS, self._count_tokens(text) / self._max_tokens)

    def _piece(self, text: str, rows: Rows = None) -> _Piece:
        return _Piece(text, self._share(text), rows)

    def _prose(self, text: str, *, room: float) -> Iterator[_Piece]:
        if not text.strip():
            return
        if (whole := self._piece(text)).share <= room:
            yield whole
            return
        parts = (part for sentence in _sentences(text) for part in _cut(sentence, self._share, room=room))
        for piece in _pack(parts, "", room=room):
            yield _Piece(piece.text.strip(), piece.share)

    def _introduced(self, lead_in: str, block: ItemList | Table) -> Iterator[_Piece]:
        if isinstance(block, ItemList):
            body, rows = "\n".join(map(_item_line, block.items)), None
        else:
            body, rows = "\n".join(_table_lines(block)), _span(block.row_numbers)
        if (whole := self._piece(_framed(lead_in, body), rows)).share <= 1:
            yield from [whole] if whole.text else []
            return
        frame = _framed(self._repeatable(lead_in), "")
        yield from self._prose(lead_in.rstrip().removesuffix(frame.rstrip()).rstrip(), room=1)
        if not body:
            yield from self._prose(frame.rstrip(), room=1)
        elif isinstance(block, ItemList):
            yield from self._list(frame, block.items)
        else:
            yield from self._table(frame, block)

    def _repeatable(self, lead_in: str) -> str:
        """The lead-in, or its last sentence, if that is short enough to stand above every piece."""
        if self._share(lead_in) <= _LEAD_IN_SHARE:
            return lead_in.strip()
        start, end = max(sentence_spans(lead_in), default=(0, 0))
        return lead_in[start:end] if self._share(lead_in[start:end]) <= _LEAD_IN_SHARE else ""

    def _list(self, frame: str, items: Sequence[ListItem]) -> Iterator[_Piece]:
        room = 1 - self._share(frame)
        waiting: list[_Piece] = []
        for family in _families(items):
            if (whole := self._piece("\n".join(map(_item_line, family)))).share <= room:
                waiting.append(whole)
                continue
            parent = _item_line(family[0])
            repeats_parent = len(family) > 1 and self._share(frame + parent) <= _FRAME_SHARE
            if not repeats_parent:
                marker = parent[: len(parent) - len(_one_line(family[0].text))]
                for index, part in enumerate(self._prose(parent[len(marker) :], room=room - self._share(marker))):
                    waiting.append(self._piece(part.text if index else marker + part.text))
            yield from self._under(frame, waiting)
            waiting = []
            yield from self._list(f"{frame}{parent}\n" if repeats_parent else frame, family[1:])
        yield from self._under(frame, waiting)

    def _table(self, lead_in: str, table: Table) -> Iterator[_Piece]:
        header = "".join(f"{line}\n" for line in _table_lines(Table(table.header, ())))
        if not table.rows or self._share(lead_in + header) > _FRAME_SHARE:
            yield from self._prose(lead_in.rstrip(), room=1)
            lead_in = ""
        if not table.rows:
            yield from self._prose(header.rstrip(), room=1)
        frame = lead_in + header
        room = 1 - self._share(frame)
        waiting: list[_Piece] = []
        for index, row in enumerate(table.rows):
            rows = _span(table.row_numbers[index : index + 1])
            if (line := self._piece(_row_line(row), rows)).share <= room:
                waiting.append(line)
                continue
            yield from self._under(frame, waiting)
            waiting = []
            # Too wide for a chunk: as a list, each cell keeps its column's name and each piece the row's first cell.
            cells = [": ".join(filter(None, pair)) for pair in zip_longest(table.header, row, fillvalue="")]
            items = [ListItem(cell, depth=min(column, 1)) for column, cell in enumerate(filter(None, cells))]
            yield from (replace(piece, rows=rows) for piece in self._list(lead_in, items))
        yield from self._under(frame, waiting)

    def _under(self, frame: str, lines: Iterable[_Piece]) -> Iterator[_Piece]:
        share = self._share(frame)
        for piece in _pack(lines, "\n", room=1 - share):
            yield _Piece(frame + piece.text, share + piece.share, piece.rows)


def _pack(pieces: Iterable[_Piece], separator: str, *, room: float) -> Iterator[_Piece]:
    texts: list[str] = []
    numbers: list[int] = []
    share = 0.0
    for piece in pieces:
        if texts and share + piece.share > room:
            yield _Piece(separator.join(texts), share, _span(numbers))
            texts, numbers, share = [], [], 0.0
        texts.append(piece.text)
        numbers += piece.rows or ()
        share += piece.share
    if texts:
        yield _Piece(separator.join(texts), share, _span(numbers))


def _span(numbers: Sequence[int]) -> Rows:
    return (min(numbers), max(numbers)) if numbers else None


def _cut(text: str, measure: Callable[[str], float], *, room: float) -> Iterator[_Piece]:
    """The last resort: at word borders, or within a word that has none."""
    start = 0
    while start < len(text):
        part = text[start : start + MAX_CHARACTERS]
        while True:
            if start + len(part) < len(text) and (words := _UP_TO_WORD_BORDER.match(part)):
                part = words[0]
            if (share := measure(part)) <= room or len(part) == 1:
                break
            part = part[: max(1, int(len(part) * room / share * 0.95))]
        if not part.isspace():
            yield _Piece(part, share)
        start += len(part)


def _sentences(text: str) -> Iterator[str]:
    """Each with the white space after it, so that they join up as they were."""
    starts = chain((start for start, _ in sentence_spans(text)), [len(text)])
    return (text[start:end] for start, end in pairwise(starts))


def _families(items: Sequence[ListItem]) -> Iterator[list[ListItem]]:
    """Each item with those nested under it."""
    family: list[ListItem] = []
    for item in items:
        if family and item.depth <= family[0].depth:
            yield family
            family = []
        family.append(item)
    if family:
        yield family


def _framed(lead_in: str, body: str) -> str:
    return f"{lead_in}\n\n{body}" if lead_in else body


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _item_line(item: ListItem) -> str:
    marker = "-" if item.number is None else f"{item.number}."
    return f"{'  ' * min(item.depth, 8)}{marker} {_one_line(item.text)}"


def _row_line(cells: Iterable[str]) -> str:
    # A bar inside a cell would read as a border; its look-alike needs no escape.
    return "| " + " | ".join(_one_line(cell).replace("|", "¦") for cell in cells) + " |"


def _table_lines(table: Table) -> Iterator[str]:
    yield _row_line(table.header)
    yield _row_line("---" for _ in table.header)
    yield from map(_row_line, table.rows)
