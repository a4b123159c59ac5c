"""Joins wrapped lines. Whether a hyphen at a line's end belongs to the word is learnt from the document itself."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from citewell.ingestion.pdf.spans import is_spaceless

_WORD = re.compile(r"\w+(?:-\w+)*")
_LONGEST_WORD = 60
_HYPHENS = ("-", "‐")
# Where the document gives no hint: parts that English mostly writes with a hyphen.
_FIRST_PARTS = re.compile(
    "self|well|non|full|half|long|short|high|low|third|cross|world|year|twenty|thirty|forty|fifty|sixty|two|three|five"
)
_LAST_PARTS = re.compile(
    "based|term|time|free|related|specific|party|friendly|known|level|owned|driven|facing|up|year|hour|month"
)
_SUSPENDING = frozenset(["and", "or", "und", "oder", "bzw"])


class Joiner:
    def __init__(self, lines: Iterable[str]) -> None:
        self._known: set[str] = set()
        broken = False
        for line in lines:
            words = _WORD.findall(line.lower())
            ends_broken = line.endswith(_HYPHENS)
            self._known.update(words[broken : len(words) - ends_broken])
            broken = ends_broken

    def join(self, lines: Sequence[str]) -> str:
        parts = list(lines[:1])
        for line, following in pairwise(lines):
            if is_broken(line):
                parts[-1] = parts[-1][:-1] + self._hyphen(line, following)
            elif not (is_spaceless(line[-1]) or is_spaceless(following[0])):
                parts.append(" ")
            parts.append(following)
        return "".join(parts)

    def _hyphen(self, line: str, following: str) -> str:
        if not (after := _WORD.match(following)):
            return "-"
        head, tail = _WORD.findall(line[-_LONGEST_WORD:])[-1], after[0]
        first, last = head.lower(), tail.lower()
        if f"{first}-{last}" in self._known:
            return "-"
        if first + last in self._known and tail.isalpha():
            return ""
        if last in _SUSPENDING:
            return "- "
        if not (head + tail).isalpha() or len(head) < 2 or head.isupper() != tail[0].isupper() or tail.istitle():
            return "-"
        are_words = min(len(first), len(last)) > 3 and first in self._known and last in self._known
        return "-" if are_words or _FIRST_PARTS.fullmatch(first) or _LAST_PARTS.fullmatch(last) else ""


def is_broken(line: str) -> bool:
    return line.endswith(_HYPHENS) and line[-2:-1].isalnum()
