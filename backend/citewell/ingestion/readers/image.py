"""Scans, photographs and screenshots, through text recognition. An image is one page."""

from collections.abc import Iterator
from typing import assert_never

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.blocks import Block, Heading, ItemList, Paragraph, Table
from citewell.ingestion.formats import Source
from citewell.ingestion.pdf.layout import blocks_of, sheets_of
from citewell.ingestion.pdf.pictures import open_picture
from citewell.ingestion.pdf.scans import PIXELS_READ, picture_words


def read(source: Source) -> Iterator[Block]:
    source.page_count = 1
    if not (blocks := _blocks(source)):
        raise UnreadableDocumentError(f"{source.name} has no text that can be read. Upload a sharper picture of it.")
    yield from blocks


def plain_text(source: Source) -> str:
    return "\n\n".join(map(_text, _blocks(source)))


def _blocks(source: Source) -> list[Block]:
    picture = open_picture(source.name, source.data, PIXELS_READ)
    return list(blocks_of(list(sheets_of(1, picture_words(picture), picture.size, scanned=True))))


def _text(block: Block) -> str:
    match block:
        case Heading() | Paragraph():
            return block.text
        case ItemList():
            return "\n".join(f"{f'{item.number}.' if item.number else '-'} {item.text}" for item in block.items)
        case Table():
            return "\n".join(" | ".join(row) for row in (block.header, *block.rows) if any(row))
        case _:
            assert_never(block)
