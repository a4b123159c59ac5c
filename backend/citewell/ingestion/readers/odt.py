"""OpenDocument text, as it reads with all tracked changes accepted."""

from collections.abc import Iterator

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.blocks import Block, Heading, ListItem, Location, Paragraph
from citewell.ingestion.flow import Cell, Piece, blocks_of, margin_notes, table_pieces, tidy, whole_number
from citewell.ingestion.formats import Source
from citewell.ingestion.xml_parts import Element, Package, attribute, child, nearest, tag

_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_NOT_SHOWN = ("tracked-changes", "table-of-content", "annotation", "note-citation", "ruby-text", "binary-data", "desc")
_MOST_REPEATS = 64


def read(source: Source) -> Iterator[Block]:
    package = Package(source, folder="content.xml")
    content = package.xml("content.xml")
    if (body := child(content, "body", "text")) is None:
        raise UnreadableDocumentError(
            f"{source.name} is not what its name says: it is a spreadsheet or a presentation. Save it as ODS or PPTX."
        )
    styles = [package.xml("styles.xml")] if "styles.xml" in package else []
    document = _Document([*styles, content])
    pages = (page for root in styles for page in root.iter("{*}master-page"))
    yield from margin_notes(piece for page in pages for piece in document.flow(page))
    yield from blocks_of(document.flow(body), Location())


class _Document:
    def __init__(self, roots: list[Element]) -> None:
        self._first_numbers = {
            (attribute(level.getparent(), "name"), whole_number(attribute(level, "level"), 1) - 1): whole_number(
                attribute(level, "start-value"), 1
            )
            for root in roots
            for level in root.iter("{*}list-level-style-number")
        }
        self._next_numbers: dict[tuple[str | None, int], int] = {}

    def flow(self, container: Element, list_style: str | None = None, depth: int = 0) -> Iterator[Piece]:
        for element in nearest(container, "p", "h", "list", "table", *_NOT_SHOWN):
            if (name := tag(element)) == "table":
                yield from table_pieces([list(self._cells(row)) for row in nearest(element, "table-row")])
            elif name == "list":
                yield from self._list(element, attribute(element, "style-name") or list_style, depth)
            elif name in ("p", "h"):
                anchored: list[Piece] = []
                if text := tidy("".join(self._text(element, anchored))):
                    if name == "h":
                        yield Heading(text, whole_number(attribute(element, "outline-level"), 1))
                    else:
                        yield Heading(text, 0) if attribute(element, "style-name") == "Title" else Paragraph(text)
                yield from anchored

    def _text(self, parent: Element, anchored: list[Piece]) -> Iterator[str]:
        yield (parent.text or "").replace("\n", " ")
        for element in parent:
            if (name := tag(element)) in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name in ("frame", "note", "custom-shape", "g", "rect"):
                anchored += self.flow(element)
            elif name not in _NOT_SHOWN:
                yield from self._text(element, anchored)
            yield (element.tail or "").replace("\n", " ")

    def _list(self, items: Element, style: str | None, depth: int) -> Iterator[Piece]:
        key = (style, depth)
        number = self._first_numbers.get(key)
        if attribute(items, "continue-numbering") == "true" or attribute(items, "continue-list"):
            number = self._next_numbers.get(key, number)
        for item in items:
            for index, piece in enumerate(self.flow(item, style, depth + 1)):
                if not isinstance(piece, Paragraph):
                    yield piece
                elif index or number is None:
                    yield ListItem(piece.text, depth=depth)
                else:
                    yield ListItem(piece.text, number, depth)
                    self._next_numbers[key] = number = number + 1

    def _cells(self, row: Element) -> Iterator[Cell]:
        for cell in row.iterchildren("{*}table-cell"):
            columns, rows, repeats = (
                whole_number(attribute(cell, f"number-{count}"), 1)
                for count in ("columns-spanned", "rows-spanned", "columns-repeated")
            )
            yield from [Cell(list(self.flow(cell)), columns, rows)] * min(repeats, _MOST_REPEATS)
