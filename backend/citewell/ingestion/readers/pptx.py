"""PowerPoint presentations, slide by slide."""

from collections import Counter
from collections.abc import Iterator, Mapping

from citewell.ingestion.blocks import Block, Heading, ListItem, Location, Paragraph
from citewell.ingestion.drawings import drawn_text, linked_pieces
from citewell.ingestion.flow import Cell, Piece, blocks_of, table_pieces, whole_number
from citewell.ingestion.formats import Source
from citewell.ingestion.xml_parts import Element, Package, attribute, child, nearest, tag

_SLIDES_NAMED = 20
_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr")


def read(source: Source) -> Iterator[Block]:
    package = Package(source, folder="ppt/")
    main = dict(package.relations("").values())["officeDocument"]
    relations = package.relations(main)
    listed = child(package.xml(main), "sldIdLst")
    # Of a slide's two ids, the one with a namespace names its part.
    keys = [key for slide in ([] if listed is None else listed) for name, key in slide.items() if name.endswith("}id")]
    source.page_count = len(keys)
    unread = []
    for number, key in enumerate(keys, start=1):
        pieces = list(_slide(package, relations[key][1], is_first=number == 1))
        if not pieces:
            unread.append(number)
        elif not isinstance(pieces[0], Heading):
            pieces.insert(0, Heading(f"Slide {number}", 2))
        yield from blocks_of(pieces, Location(slide=number))
    if unread:
        named = ", ".join(map(str, unread[:_SLIDES_NAMED])) + " and more" * (len(unread) > _SLIDES_NAMED)
        source.warn(f"No text was found on slide{'s' * (len(unread) > 1)} {named}. To read pictures, save it as PDF.")


def _slide(package: Package, name: str, *, is_first: bool) -> Iterator[Piece]:
    relations = package.relations(name)
    shapes = list(nearest(package.xml(name), "sp", "graphicFrame"))
    titles = [shape for shape in shapes if _role(shape) in _TITLES]
    if title := " ".join(text for shape in titles for text in map(drawn_text, nearest(shape, "p")) if text):
        yield Heading(title, 0 if is_first else 2)
    for shape in shapes:
        if _role(shape) not in (*_TITLES, *_ON_EVERY_SLIDE):
            yield from _shape(shape, package, relations)
    if notes := dict(relations.values()).get("notesSlide"):
        for shape in nearest(package.xml(notes), "sp"):
            if _role(shape) not in _ON_EVERY_SLIDE:
                yield from _paragraphs(shape, bulleted=False)


def _role(shape: Element) -> str | None:
    placeholder = child(shape, "nvSpPr", "nvPr", "ph")
    return None if placeholder is None else placeholder.get("type", "obj")


def _shape(shape: Element, package: Package, relations: Mapping[str, tuple[str, str]]) -> Iterator[Piece]:
    if tag(shape) == "sp":
        yield from _paragraphs(shape, bulleted=_role(shape) in ("obj", "body"))
        return
    for content in nearest(shape, "tbl", "chart", "relIds"):
        if tag(content) == "tbl":
            yield from table_pieces([list(_cells(row)) for row in nearest(content, "tr")])
        else:
            yield from linked_pieces(content, package, relations)


def _cells(row: Element) -> Iterator[Cell]:
    for cell in nearest(row, "tc"):
        if {cell.get("hMerge"), cell.get("vMerge")}.isdisjoint({"1", "true"}):
            columns, rows = (whole_number(cell.get(span), 1) for span in ("gridSpan", "rowSpan"))
            yield Cell(list(_paragraphs(cell, bulleted=False)), columns, rows)


def _paragraphs(shape: Element, *, bulleted: bool) -> Iterator[Piece]:
    counts: Counter[int] = Counter()
    for paragraph in nearest(shape, "p"):
        if not (text := drawn_text(paragraph)):
            continue
        look = child(paragraph, "pPr")
        depth = whole_number(attribute(look, "lvl"), 0)
        counts = Counter({level: count for level, count in counts.items() if level <= depth})
        if (numbering := child(look, "buAutoNum")) is not None:
            yield ListItem(text, whole_number(numbering.get("startAt"), 1) + counts[depth], depth)
            counts[depth] += 1
        elif child(look, "buChar") is not None or (bulleted and child(look, "buNone") is None):
            yield ListItem(text, depth=depth)
        else:
            yield Paragraph(text)
