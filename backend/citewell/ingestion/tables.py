"""From rows of text to tables under their column names."""

from collections.abc import Iterable, Iterator, Sequence

from citewell.ingestion.blocks import Block, Location, Table


def table_blocks(rows: Iterable[Sequence[str]], location: Location) -> Iterator[Block]:
    if filled := [tuple(row) for row in rows if any(row)]:
        yield Table(filled[0], tuple(filled[1:]), location)
