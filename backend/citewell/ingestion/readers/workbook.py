"""XLSX, XLS and ODS, sheet by sheet."""

from collections.abc import Iterator

from citewell.ingestion.blocks import Block, Heading, Location
from citewell.ingestion.characters import clean
from citewell.ingestion.formats import Source
from citewell.ingestion.sheets.cells import check_cell_count
from citewell.ingestion.sheets.display import show
from citewell.ingestion.sheets.workbooks import sheets
from citewell.ingestion.tables import grid_blocks, line_of, side_by_side, spread


def read(source: Source) -> Iterator[Block]:
    count = 0
    for sheet in sheets(source):
        name = clean(sheet.name)
        if sheet.is_hidden:
            source.warn(f"The hidden sheet “{name}” was left out. To include it, unhide it and upload the file again.")
            continue
        lines = []
        for number, cells in sheet.rows:
            check_cell_count(source, count := count + len(cells))
            if (line := line_of(number, ((column, clean(show(cell))) for column, cell in cells.items()))).cells:
                lines.append(line)
        if not lines:
            continue
        lines.sort(key=lambda line: line.number)
        spread(lines, sheet.merges)
        location = Location(sheet=name)
        # Below level 1, so that the file's name stays the title.
        yield Heading(name, 2, location)
        for part in side_by_side(lines):
            yield from grid_blocks(part, location)
