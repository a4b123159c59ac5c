"""Blocks from HTML: the text that a browser would show, in its headings, paragraphs, lists and tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from lxml import etree

from citewell.core.errors import TooLargeError
from citewell.ingestion.blocks import Block, Heading, ListItem, Location, Paragraph, Table
from citewell.ingestion.characters import clean
from citewell.ingestion.flow import Cell, Piece, blocks_of, table_pieces, whole_number
from citewell.ingestion.lines import join_lines
from citewell.ingestion.visibility import Visibility

# Old pages never close their font tags, and so nest once more in each paragraph.
MAX_DEPTH = 10_000

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_MARGINS = frozenset({"header", "footer", "aside"})
_SPACED = frozenset({"p", "div", "hr", "blockquote", "dl", "dt", "dd", "details", "summary", "figure", "figcaption"})
_BREAKING = frozenset(
    {*_HEADINGS, *_MARGINS, *_SPACED, "pre", "section", "article", "main", "address", "center", "form", "fieldset"}
    | {"legend", "title", "body", "ul", "ol", "li", "table", "caption", "tr", "td", "th"}
)
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LINE_BREAK = "\u2028"


def html_blocks(html: Iterable[str], *, name: str) -> Iterator[Block]:
    """`html` may come in any pieces. No tree is built, so a large page takes little memory."""
    page = _Page(name)
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")  # type: ignore[call-overload]
    # The parser refuses a file with nothing in it.
    parser.feed(b" ")
    for piece in html:
        parser.feed(piece.encode(errors="ignore"))
    return blocks_of(parser.close(), Location())


@dataclass
class _List:
    next_number: int | None
    item_number: int | None = None


@dataclass
class _Flow:
    """The page, a table, or one of its cells."""

    pieces: list[Piece] = field(default_factory=list)
    lists: list[_List] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    is_layout: bool = False
    table: "_Flow | None" = None
    """Of a cell. After an unclosed <b>, lxml puts the next cells and rows inside this one."""


class _Page:
    """A target for lxml's parser, which supplies the end tags that HTML lets a page leave out."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._visibility = Visibility()
        self._open: list[str] = []
        self._hidden_from: int | None = None
        self._text: list[str] = []
        self._styles: list[str] = []
        self._flows = [_Flow()]
        self._heading_level: int | None = None
        self._preformatted = 0
        self._margins = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) == MAX_DEPTH:
            raise TooLargeError(f"{self._name} nests its markup more than {MAX_DEPTH:,} deep. Save it as PDF or text.")
        if self._hidden_from is None:
            if self._visibility.hides(tag, attributes) or self._is_menu_link(tag, attributes):
                self._hidden_from = len(self._open)
            elif tag == "br":
                self._text.append(_LINE_BREAK)
            elif tag in _BREAKING:
                self._break(tag)
                self._enter(tag, attributes)
        self._open.append(tag)

    def end(self, _: str) -> None:
        tag = self._open.pop()
        if tag == "style":
            self._visibility.add_styles("".join(self._styles))
            self._styles = []
        if self._hidden_from is not None:
            self._hidden_from = None if self._hidden_from == len(self._open) else self._hidden_from
        elif tag in _BREAKING:
            self._break(tag)
            self._leave(tag)
        elif tag == "button":
            self._text.append(" ")

    def data(self, text: str) -> None:
        tag = self._open[-1] if self._open else ""
        if tag == "style":
            self._styles.append(text)
        elif self._hidden_from is None:
            # On the line, a footnote's mark or a power would turn 25 into 251.
            is_raised = "sup" in self._open[-2:] and text.lstrip("-").isdecimal()
            self._text.append(text.translate(_SUPERSCRIPTS) if is_raised else text)

    def close(self) -> list[Piece]:
        self._flush()
        page = self._flows[0]
        # Its own rows are those that no table holds.
        return [*page.pieces, *table_pieces(page.rows)]

    def _is_menu_link(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag != "a" or not self._margins or self._open[-1] != "li" or "".join(self._text[-3:]).strip():
            return False
        return not attributes.get("href", "").startswith(("mailto:", "tel:"))

    def _enter(self, tag: str, attributes: Mapping[str, str]) -> None:
        flow = self._flows[-1]
        if tag in _HEADINGS or tag == "title":
            self._heading_level = _HEADINGS.get(tag, 0)
        elif tag == "pre":
            self._preformatted += 1
        elif tag in _MARGINS:
            self._margins += 1
        elif tag in ("ul", "ol"):
            flow.lists.append(_List(whole_number(attributes.get("start"), 1) if tag == "ol" else None))
        elif tag == "li" and flow.lists and (current := flow.lists[-1]).next_number is not None:
            current.item_number = whole_number(attributes.get("value"), current.next_number)
            current.next_number = current.item_number + 1
        elif tag == "table":
            self._flows.append(_Flow(is_layout=attributes.get("role") in ("presentation", "none")))
        elif tag == "tr":
            (flow.table or flow).rows.append([])
        elif tag in ("td", "th"):
            columns, rows = (whole_number(attributes.get(span), 1) for span in ("colspan", "rowspan"))
            cell = Cell([], columns, rows, is_header=tag == "th" or "thead" in self._open[-2:])
            table = flow.table or flow
            if not table.rows:
                table.rows.append([])
            table.rows[-1].append(cell)
            self._flows.append(_Flow(cell.content, table=table))

    def _leave(self, tag: str) -> None:
        if tag in _HEADINGS or tag == "title":
            self._heading_level = None
        elif tag == "pre":
            self._preformatted -= 1
        elif tag in _MARGINS:
            self._margins -= 1
        elif tag in ("ul", "ol"):
            self._flows[-1].lists.pop()
        elif tag in ("td", "th"):
            self._flows.pop()
        elif tag == "table":
            table = self._flows.pop()
            is_layout = table.is_layout or _arranges_page(table.rows)
            self._flows[-1].pieces += [*table.pieces, *table_pieces(table.rows, is_layout=is_layout)]

    def _break(self, tag: str) -> None:
        if tag in _SPACED and (self._flows[-1].lists or self._heading_level):
            self._text.append(" ")
        else:
            self._flush()

    def _take_text(self) -> str:
        text, self._text = "".join(self._text), []
        if self._preformatted:
            return clean(text).strip("\n").rstrip()
        wrapped = (
            [" ".join(words) for line in part.split("\n") if (words := clean(line).split())]
            for part in text.split(_LINE_BREAK)
        )
        return "\n".join(join_lines(lines) for lines in wrapped if lines)

    def _flush(self) -> None:
        if not any(map(str.strip, self._text)):
            self._text = []
            return
        if not (text := self._take_text()):
            return
        flow = self._flows[-1]
        if self._heading_level is not None:
            flow.pieces.append(Heading(text, self._heading_level))
        elif flow.lists:
            flow.pieces.append(ListItem(text, flow.lists[-1].item_number, depth=len(flow.lists) - 1))
            flow.lists[-1].item_number = None
        else:
            flow.pieces.append(Paragraph(text))


def _arranges_page(rows: list[list[Cell]]) -> bool:
    cells = [cell for row in rows for cell in row]
    return not any(cell.is_header for cell in cells) and any(
        isinstance(piece, Table) or (isinstance(piece, Heading) and len(cell.content) > 1)
        for cell in cells
        for piece in cell.content
    )
