"""Plain text."""

from collections.abc import Iterator

from citewell.ingestion.blocks import Block, Location
from citewell.ingestion.characters import decode
from citewell.ingestion.formats import Source
from citewell.ingestion.lines import blocks_from_lines


def read(source: Source) -> Iterator[Block]:
    lines = (line for piece in decode(source) for line in piece.splitlines())
    return blocks_from_lines(lines, Location())
