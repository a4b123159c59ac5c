"""Word documents, as they read with all tracked changes accepted."""

from collections.abc import Iterator

from citewell.ingestion.blocks import Block, Location, Paragraph
from citewell.ingestion.drawings import linked_pieces
from citewell.ingestion.flow import Cell, Piece, blocks_of, margin_notes, table_pieces, text_of, tidy, whole_number
from citewell.ingestion.formats import Source
from citewell.ingestion.word_styles import Styles, value
from citewell.ingestion.xml_parts import Element, Package, attribute, child, nearest, tag

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Fallback holds a second copy of a text box, for older versions of Word.
_NOT_SHOWN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"})
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def read(source: Source) -> Iterator[Block]:
    return blocks_of(_Document(Package(source, folder="word/")).pieces(), Location())


class _Document:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = dict(package.relations("").values())["officeDocument"]
        self._relations = package.relations(self._main)
        self._styles = Styles(self._parts("styles", "numbering"))
        self._notes = {
            (f"{tag(note)}Reference", attribute(note, "id")): note
            for part in self._parts("footnotes", "endnotes")
            for note in part
        }

    def pieces(self) -> Iterator[Piece]:
        yield from margin_notes(piece for part in self._parts("header", "footer") for piece in self._flow(part))
        yield from self._flow(self._package.xml(self._main))

    def _parts(self, *kinds: str) -> list[Element]:
        return [self._package.xml(name) for kind, name in self._relations.values() if kind in kinds]

    def _flow(self, container: Element) -> Iterator[Piece]:
        for element in nearest(container, "p", "tbl", "del", "moveFrom"):
            if tag(element) == "tbl":
                yield from table_pieces(self._rows(element))
            elif tag(element) == "p":
                anchored: list[Piece] = []
                text = tidy("".join(self._text(element, anchored)))
                if text and (piece := self._styles.piece(element, text)):
                    yield piece
                yield from anchored

    def _text(self, parent: Element, anchored: list[Piece]) -> Iterator[str]:
        """Text boxes, charts and notes go to `anchored`, to follow the paragraph that holds them."""
        for element in parent:
            if (name := tag(element)) == "t":
                yield element.text or ""
            elif name in _NOT_SHOWN:
                continue
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name == "r":
                yield self._run(element, anchored)
            elif name == "txbxContent":
                anchored += self._flow(element)
            elif name in ("chart", "relIds"):
                anchored += linked_pieces(element, self._package, self._relations)
            elif name in ("footnoteReference", "endnoteReference"):
                note = self._notes.pop((name, attribute(element, "id")), None)
                if note is not None and (text := text_of(self._flow(note))):
                    anchored.append(Paragraph(text))
            elif name != "sdt" or not _is_on(child(element, "sdtPr", "showingPlcHdr")):
                yield from self._text(element, anchored)

    def _run(self, run: Element, anchored: list[Piece]) -> str:
        look = child(run, "rPr")
        if _is_on(child(look, "vanish")):
            return ""
        text = "".join(self._text(run, anchored))
        return text.translate(_SUPERSCRIPTS) if value(look, "vertAlign") == "superscript" else text

    def _rows(self, table: Element) -> list[list[Cell]]:
        rows = []
        above: dict[int, Cell] = {}
        for row in nearest(table, "tr"):
            if child(row, "trPr", "del") is not None:
                continue
            column = whole_number(value(row, "trPr", "gridBefore"), 0)
            cells = [Cell(columns=column)] if column else []
            is_header = _is_on(child(row, "trPr", "tblHeader"))
            for element in nearest(row, "tc"):
                columns = whole_number(value(element, "tcPr", "gridSpan"), 1)
                merge = child(element, "tcPr", "vMerge")
                if merge is not None and value(merge) != "restart" and column in above:
                    above[column].rows += 1
                else:
                    above[column] = Cell(list(self._flow(element)), columns, is_header=is_header)
                    cells.append(above[column])
                column += columns
            rows.append(cells or [Cell()])
        return rows


def _is_on(switch: Element | None) -> bool:
    return switch is not None and value(switch) not in ("0", "false", "off")
