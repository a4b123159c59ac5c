"""JSON and JSON Lines. Every value keeps its key, and every number its digits."""

import json
import re
from collections.abc import Iterator
from typing import Any

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.blocks import Block, ListItem, Location, Paragraph, Table
from citewell.ingestion.characters import decode
from citewell.ingestion.flow import Piece, blocks_of, tidy
from citewell.ingestion.formats import Source

MAX_DEPTH = 100

_VISIBLE = re.compile(r"\S")


def read(source: Source) -> Iterator[Block]:
    try:
        values = list(_values("".join(decode(source))))
        yield from blocks_of(_pieces("", values[0] if len(values) == 1 else values, 0, in_array=False), Location())
    except json.JSONDecodeError as error:
        raise UnreadableDocumentError(
            f"{source.name} is not valid JSON at line {error.lineno}, column {error.colno}. "
            "Correct it there, or rename it to end in .txt."
        ) from error
    except RecursionError as error:
        raise TooLargeError(f"{source.name} nests its values more than {MAX_DEPTH} deep. Flatten it.") from error


def _values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
    position = 0
    while start := _VISIBLE.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield value


def _pieces(key: str, value: Any, depth: int, *, in_array: bool) -> Iterator[Piece]:
    """As a nested list, whose parents the chunker repeats above each piece."""
    if depth > MAX_DEPTH:
        raise RecursionError
    if (text := _plain(value)) is not None:
        if value or key:
            yield ListItem(f"{key}: {text}".rstrip() if key else text, depth=depth)
    # Within an array or further down, a table would be cut off from the keys above it.
    elif not in_array and depth == 0 and (table := _table(value)):
        if key:
            yield Paragraph(f"{key}:")
        yield table
    else:
        if key:
            yield ListItem(f"{key}:", depth=depth)
        below = depth + bool(key or (in_array and isinstance(value, list)))
        if isinstance(value, list):
            for item in value:
                yield from _pieces("", item, below, in_array=True)
            return
        for index, (name, item) in enumerate(value.items()):
            # A record in an array has no key of its own, so its first field stands above the others.
            is_under_first = in_array and not key and index > 0
            yield from _pieces(tidy(name) or '""', item, below + is_under_first, in_array=in_array)


def _plain(value: Any) -> str | None:
    if isinstance(value, str):
        return tidy(value)
    if not isinstance(value, list | dict) or not value:
        return json.dumps(value)
    if isinstance(value, list) and all(isinstance(item, str) and len(item) < 40 for item in value):
        return ", ".join(map(tidy, value))
    return None


def _table(records: Any) -> Table | None:
    """For flat records with much the same keys."""
    if not isinstance(records, list) or len(records) < 2 or not all(isinstance(record, dict) for record in records):
        return None
    keys = dict.fromkeys(key for record in records for key in record)
    if not keys or len(keys) * len(records) > 2 * sum(map(len, records)):
        return None
    rows = []
    for record in records:
        cells = [_plain(record.get(key, "")) for key in keys]
        if None in cells:
            return None
        rows.append(tuple(cell or "" for cell in cells))
    return Table(tuple(map(tidy, keys)), tuple(rows))
