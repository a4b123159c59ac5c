"""Blocks from HTML: the text that a browser would show, in its headings, paragraphs, lists and tables."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from citewell.ingestion.blocks import Block, Heading, ItemList, ListItem, Paragraph, Table
from citewell.ingestion.characters import clean
from citewell.ingestion.lines import join_lines

_HIDDEN = re.compile(r"script|style|template|svg")
_HEADING = re.compile(r"h[1-6]")
_BREAKING = re.compile(
    r"h[1-6]|p|div|pre|hr|blockquote|section|article|aside|header|footer|nav|main|details|summary|figure|figcaption"
    r"|dl|dt|dd|address|center|form|fieldset|caption"
)
_WITHIN_LINE = re.compile(
    r"a|abbr|b|big|body|button|cite|code|col|colgroup|del|em|font|head|html|i|iframe|img|input|ins|kbd|label|link|mark"
    r"|meta|nobr|picture|q|s|samp|small|source|span|strike|strong|sub|sup|tbody|tfoot|thead|time|tt|u|var|video|wbr"
)
_LINE_BREAK = "\u2028"


@dataclass
class _OpenList:
    next_number: int | None
    item_number: int | None = None


@dataclass
class _OpenTable:
    rows: list[list[str]] = field(default_factory=list)
    in_cell: bool = False
    depth: int = 1


class BlockParser(HTMLParser):
    """Feed it HTML in any pieces, then `close` it and take `blocks`."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._text: list[str] = []
        self._hidden_by: str | None = None
        self._heading_level: int | None = None
        self._preformatted = False
        self._lists: list[_OpenList] = []
        self._items: list[ListItem] = []
        self._table: _OpenTable | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden_by:
            return
        if _HIDDEN.fullmatch(tag):
            self._hidden_by = tag
        elif tag == "br":
            self._text.append(_LINE_BREAK)
        elif tag in ("table", "tr", "td", "th"):
            self._open_table_part(tag)
        elif tag in ("ul", "ol", "li"):
            self._open_list_part(tag, start=dict(attrs).get("start") or "1")
        elif _BREAKING.fullmatch(tag):
            self._break(tag)
            self._preformatted = tag == "pre"
            self._heading_level = int(tag[1]) if _HEADING.fullmatch(tag) and not self._table else None
        elif not _WITHIN_LINE.fullmatch(tag) and all(value is None for _, value in attrs):
            # Not HTML but a placeholder, as in "git clone <repository>".
            self._text.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by:
            self._hidden_by = None if tag == self._hidden_by else self._hidden_by
        elif tag == "table" and self._table:
            self._table.depth -= 1
            if not self._table.depth:
                self._close_table(self._table)
        elif tag in ("ul", "ol") and self._lists and not self._table:
            self._flush()
            self._lists.pop()
            if not self._lists:
                self._close_list()
        elif _BREAKING.fullmatch(tag):
            self._break(tag)
            self._heading_level, self._preformatted = None, False

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self._text.append(data)

    def close(self) -> None:
        super().close()
        if self._table:
            self._close_table(self._table)
        self._flush()
        self._close_list()

    def _break(self, tag: str) -> None:
        if self._table or (self._lists and not _HEADING.fullmatch(tag)):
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
        if not (text := self._take_text()):
            return
        if self._table and self._table.in_cell:
            self._table.rows[-1][-1] = text
        elif self._heading_level:
            self._close_list()
            self.blocks.append(Heading(text, self._heading_level))
        elif self._lists and not self._table:
            self._items.append(ListItem(text, self._lists[-1].item_number, depth=len(self._lists) - 1))
            self._lists[-1].item_number = None
        else:
            self.blocks.append(Paragraph(text))

    def _open_list_part(self, tag: str, *, start: str) -> None:
        if self._table:
            self._text.append(" ")
            return
        self._flush()
        if tag != "li":
            first = int(start) if start.isdecimal() and len(start) < 10 else 1
            self._lists.append(_OpenList(first if tag == "ol" else None))
        elif self._lists and (current := self._lists[-1]).next_number is not None:
            current.item_number = current.next_number
            current.next_number += 1

    def _close_list(self) -> None:
        if self._items:
            self.blocks.append(ItemList(tuple(self._items)))
            self._items = []

    def _open_table_part(self, tag: str) -> None:
        table = self._table
        if table is None:
            self._flush()
            if tag == "table":
                self._close_list()
                self._table = _OpenTable()
        elif tag == "table" or table.depth > 1:
            # A table within a table is read as its cell's text.
            table.depth += tag == "table"
            self._text.append(" ")
        else:
            self._flush()
            if tag == "tr" or not table.rows:
                table.rows.append([])
            table.in_cell = tag != "tr"
            if table.in_cell:
                table.rows[-1].append("")

    def _close_table(self, table: _OpenTable) -> None:
        self._flush()
        self._table = None
        if rows := [tuple(row) for row in table.rows if any(row)]:
            self.blocks.append(Table(rows[0], tuple(rows[1:])))
