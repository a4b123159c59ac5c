"""Web pages."""

from collections.abc import Iterator

from citewell.ingestion.blocks import Block
from citewell.ingestion.characters import decode
from citewell.ingestion.formats import Source
from citewell.ingestion.markup import html_blocks


def read(source: Source) -> Iterator[Block]:
    return html_blocks(decode(source), name=source.name)
