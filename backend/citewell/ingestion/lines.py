"""Paragraphs and lists from bare lines, where a break may be the author's or only the margin's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from citewell.ingestion.blocks import Block, ItemList, ListItem, Location, Paragraph

_MARKER = re.compile(r"(?:[-*•◦▪●–]|(?P<number>[1-9]\d{0,2})[.)])\s+(?=\S)")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)」』）]*\Z")
_FIELD = re.compile(r"\S*\d|[^.,，。]{1,40}?(?:: |：|\t|=|\||;\S|  )|[^,]*,[^\s\d]")
_NARROWEST_MARGIN = 30
_WIDEST_MARGIN = 200
_MOST = 0.8


def blocks_from_lines(lines: Iterable[str], location: Location) -> Iterator[Block]:
    for has_text, run in groupby((line.strip() for line in lines), key=bool):
        if has_text:
            yield from _blocks(_unwrap(list(run)), location)


def join_lines(lines: Sequence[str]) -> str:
    """Undo wrapping: Chinese and Japanese put no space between words, and nor does a hyphen."""
    parts = list(lines[:1])
    for line, following in pairwise(lines):
        hyphenated = line.endswith("-") and line[-2:-1].isalnum()
        closed_up = hyphenated or (_is_spaceless(line[-1:]) and _is_spaceless(following[:1]))
        parts.append(following if closed_up else f" {following}")
    return "".join(parts)


def _blocks(lines: list[str], location: Location) -> Iterator[Block]:
    for is_list, group in groupby(lines, key=lambda line: _MARKER.match(line) is not None):
        if is_list:
            items = (
                ListItem(line[marker.end() :], int(marker["number"]) if marker["number"] else None)
                for line in group
                if (marker := _MARKER.match(line))
            )
            yield ItemList(tuple(items), location)
        else:
            yield Paragraph("\n".join(group), location)


def _unwrap(lines: list[str]) -> list[str]:
    if len(lines) == 1 or _are_records(lines):
        return lines
    widths = [_width(line) for line in lines]
    # Not the very widest: one long address can overrun the margin.
    margin = sorted(widths)[len(widths) * 9 // 10]
    if not _NARROWEST_MARGIN <= margin <= _WIDEST_MARGIN:
        return lines
    groups = [[lines[0]]]
    for (line, following), width in zip(pairwise(lines), widths, strict=False):
        if _runs_on(line, following, fullness=width / margin, next_word=_first_word_width(following) / margin):
            groups[-1].append(following)
        else:
            groups.append([following])
    return [join_lines(group) for group in groups]


def _runs_on(line: str, following: str, *, fullness: float, next_word: float) -> bool:
    if _MARKER.match(following):
        return False
    if _SENTENCE_END.search(line[-4:]):
        return fullness + next_word > 1
    return fullness + next_word > (0.5 if following[0].islower() else 0.85)


def _are_records(lines: list[str]) -> bool:
    """Wrapped prose breaks anywhere; records begin alike or end alike."""
    plain = [line for line in lines if not _MARKER.match(line)]
    signs: Counter[str] = Counter()
    for line in plain:
        signs["field"] += _FIELD.match(line[:80]) is not None
        signs["whole sentence"] += _SENTENCE_END.search(line[-4:]) is not None
        signs["capital"] += len(plain) > 3 and line[0].isupper()
        signs[f"begins {line[:3]}"] += len(plain) > 2
    return len(plain) > 1 and max(signs.values()) > _MOST * len(lines)


def _first_word_width(line: str) -> int:
    return 2 if _is_spaceless(line[0]) else 1 + _width(line.split(maxsplit=1)[0])


def _width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + sum(map(_is_wide, text))


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def _is_spaceless(character: str) -> bool:
    return bool(character) and _is_wide(character) and not "가" <= character <= "힣"
