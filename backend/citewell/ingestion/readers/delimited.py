"""CSV and TSV."""

from collections.abc import Iterator

from citewell.ingestion.blocks import Block, Location, Table
from citewell.ingestion.formats import Source
from citewell.ingestion.sheets.cells import check_cell_count
from citewell.ingestion.sheets.delimited import records
from citewell.ingestion.tables import grid_blocks, line_of


def read(source: Source) -> Iterator[Block]:
    lines, count = [], 0
    for number, record in enumerate(records(source), start=1):
        if (line := line_of(number, enumerate(record))).cells:
            lines.append(line)
            check_cell_count(source, count := count + len(line.cells))
    for block in grid_blocks(lines, Location()):
        if isinstance(block, Table) and any(block.header) and not block.header[-1]:
            number = next(number for number, row in zip(block.row_numbers, block.rows, strict=True) if row[-1])
            source.warn(
                f"Row {number} has more cells than there are column names, so values may stand under the wrong name. "
                "Put quotation marks around values that hold the separator, or name every column."
            )
        yield block
