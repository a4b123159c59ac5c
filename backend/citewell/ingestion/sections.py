"""Groups blocks by the headings above them and the page that they are on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from citewell.ingestion.blocks import Block, Heading, ItemList, Location, Paragraph, Table

Body = Paragraph | ItemList | Table
HeadingPath = tuple[str, ...]

_LONGEST_HEADING = 200


@dataclass(frozen=True)
class Section:
    heading: HeadingPath
    location: Location
    blocks: list[Body]


def sections(blocks: Sequence[Block], *, name: str, fits: Callable[[HeadingPath], bool]) -> Iterator[Section]:
    """`fits` says whether a heading path leaves enough room for text."""
    placed = _place(blocks, _title(blocks, name), fits)
    # Grouped by the heading itself too: two neighbours with the same words are still two sections.
    for (_, path, location), group in groupby(placed, key=lambda entry: (entry[0], entry[1], entry[2].location)):
        yield Section(path, location, [block for _, _, block in group])


def _title(blocks: Sequence[Block], name: str) -> str:
    headings = [(index, block) for index, block in enumerate(blocks) if isinstance(block, Heading) and block.level < 2]
    if headings:
        index, first = headings[0]
        # Of several H1s, the first is a chapter like the rest, unless another heading follows it at once.
        if first.level == 0 or len(headings) == 1 or headings[1][0] == index + 1:
            return first.text
    return PurePosixPath(name).stem.replace("_", " ")


def _place(
    blocks: Sequence[Block], title: str, fits: Callable[[HeadingPath], bool]
) -> Iterator[tuple[int, HeadingPath, Body]]:
    stack = [(-1, -1, _extend((), title, fits))]
    for index, block in enumerate(blocks):
        if not isinstance(block, Heading):
            yield stack[-1][1], stack[-1][2], block
            continue
        while stack[-1][0] >= block.level:
            stack.pop()
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        has_body = following is not None and (not isinstance(following, Heading) or following.level > block.level)
        path = _extend(stack[-1][2], block.text, fits)
        in_path = _holds(path, block.text)
        if has_body:
            stack.append((block.level, index, path))
        # A heading that no chunk's path would hold in full is kept as text.
        is_title = following is not None and block.text == title
        if not in_path or not (has_body or is_title):
            yield stack[-1][1], stack[-1][2], Paragraph(block.text, block.location)


def _holds(path: HeadingPath, text: str) -> bool:
    return " ".join(text.split()).casefold() in (part.casefold() for part in path)


def _extend(path: HeadingPath, text: str, fits: Callable[[HeadingPath], bool]) -> HeadingPath:
    if _holds(path, text):
        return path
    text = " ".join(text.split())
    if text and len(text) <= _LONGEST_HEADING and fits((*path, text)):
        return (*path, text)
    length = min(len(text), _LONGEST_HEADING)
    while (length := length * 2 // 3) >= 8:
        if fits(shortened := (*path, text[:length].rstrip() + "…")):
            return shortened
    return path
