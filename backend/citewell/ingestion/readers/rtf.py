"""Rich text. striprtf gives bare text, so the control words that carry structure are first turned into marks."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.blocks import Block, Heading, ListItem, Location, Paragraph
from citewell.ingestion.flow import Cell, Piece, blocks_of, table_pieces, tidy
from citewell.ingestion.formats import Source

# Unicode's noncharacters, which no text holds.
_PLAIN, _IN_TABLE, _CELL, _ROW, _ITEM, _BREAK, _HEADING, _ASIDE, _ASIDE_END = map(chr, range(0xFDD0, 0xFDD9))
_STRUCTURE = re.compile(f"({_ASIDE}[^{_ASIDE_END}]*{_ASIDE_END}?|{_HEADING}.|[{_PLAIN}-{_ITEM}\n])")
# Notes, text boxes, headers and footers, which striprtf would leave out.
_ASIDES = re.compile(r"footnote|shptxt|(?:header|footer)[lrf]?")
_MARKS = {
    "pard": _PLAIN,
    "intbl": _IN_TABLE,
    "cell": _CELL,
    "row": _ROW,
    "line": _BREAK,
    "nestcell": "{} ",
    "listtext": _ITEM,
    "pntext": _ITEM,
    "deleted": r"\* ",
    "v": r"\* ",
    # Renamed, since striprtf would add a link's target to its text, in quadratic time.
    "fldinst": r"\fldtype ",
    **dict.fromkeys(("shp", "shpinst", "shpgrp"), "{}"),
}
_TOKEN = re.compile(
    r"(?P<open>\{[\r\n]*+)?(?:\\\*[\r\n]*+)?\\(?P<word>[a-z]+)(?P<number>-?\d+)? ?"
    r"|\\.?|[{}\x80-\xff]|[^\\{}\x80-\xff]+",
    re.DOTALL,
)
_NUMBERED = re.compile(r"(?:(\d{1,9})[.)]|\W)\s+(.+)", re.DOTALL)


def read(source: Source) -> Iterator[Block]:
    if not source.data[:100].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
        raise UnreadableDocumentError(f"{source.name} is not what its name says: it is not RTF. Save it again as RTF.")
    marked = "".join(_marked(source.data[source.data.index(b"{") :].decode("latin-1")))
    text: str = rtf_to_text(marked, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond 16 bits comes as two escapes.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return blocks_of(_pieces(text), Location())


def _marked(rtf: str) -> Iterator[str]:
    aside_depth = 0
    for token in _TOKEN.finditer(rtf):
        if token["open"] and _ASIDES.fullmatch(token["word"]):
            yield "{" if aside_depth else f"{_ASIDE}{{"
            aside_depth += 1
            continue
        yield _mark(token)
        if aside_depth:
            aside_depth += token[0].startswith("{") - (token[0] == "}")
            yield "" if aside_depth else _ASIDE_END


def _mark(token: re.Match[str]) -> str:
    word, number = token["word"], token["number"]
    if word is None:
        return token[0] if token[0][0].isascii() else f"\\'{ord(token[0]):x}"
    if word == "outlinelevel" and number in list("012345678"):
        return f"{token['open'] or ''}{_HEADING}{number}"
    # Hidden text that `\v0` ends, and not its group, cannot be left out without the rest of the group.
    if word not in _MARKS or number == "0" or (word == "v" and not token["open"]):
        return token[0]
    return (token["open"] or "") + _MARKS[word]


def _pieces(text: str) -> Iterator[Piece]:
    rows: list[list[Cell]] = [[]]
    cell: list[Piece] = []
    words: list[str] = []
    anchored: list[Piece] = []
    level, in_table, is_item = 0, False, False
    for token in _STRUCTURE.split(f"{text}{_PLAIN}\n"):
        if token == _PLAIN:
            level, in_table = 0, False
        elif token == _IN_TABLE:
            in_table = True
        elif token == _ITEM:
            is_item = True
        elif token.startswith(_HEADING):
            level = int(token[1]) + 1
        elif token.startswith(_ASIDE):
            # One that no words precede, as a header, stands before the paragraph.
            (anchored if any(words) else cell).extend(_pieces(token[1:].removesuffix(_ASIDE_END)))
        elif token == _ROW:
            rows.append([])
        elif token not in ("\n", _CELL):
            words.append(token)
        else:
            cell += _paragraph(tidy("".join(words).replace(_BREAK, "\n")), level, is_item=is_item)
            cell += anchored
            words, anchored, is_item = [], [], False
            if token == _CELL:
                rows[-1].append(Cell(cell))
                cell = []
            elif not in_table:
                yield from table_pieces(rows)
                yield from cell
                rows, cell = [[]], []


def _paragraph(text: str, level: int, *, is_item: bool) -> Iterator[Piece]:
    if text and level:
        yield Heading(text, level)
    elif is_item and (item := _NUMBERED.fullmatch(text)):
        yield ListItem(item[2], int(item[1]) if item[1] else None)
    elif text:
        yield ListItem(text) if is_item else Paragraph(text)
