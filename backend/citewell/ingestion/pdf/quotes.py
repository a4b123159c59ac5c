"""Where a quote stands on a page.

Only letters and digits are compared, so bars, bullets, hyphens and spaces do not count. The quote is matched in
pieces, as the page may draw its lines and cells in any order.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence

from citewell.ingestion.pdf.words import Box, Word, turn_box

_LONGEST_QUOTE = 4000
_MOST_PLACES = 200
_LEAST_FOUND = 0.6
_NARROW = frozenset(" .,:;'’!|()ijlftrI")
_WIDE = frozenset("mwMW")


def quote_boxes(words: Sequence[Word], quote: str) -> list[Box]:
    """One box for each stretch of a line, on the page as it is shown. None if the page does not hold the quote."""
    page = _Letters(words)
    wanted, _, borders = _letters(quote[:_LONGEST_QUOTE])
    pieces = list(page.pieces(wanted, borders))
    if not pieces or sum(length for length, _ in pieces) < _LEAST_FOUND * len(wanted):
        return []
    # A piece that the page holds several times is taken where it is nearest to its neighbour in the quote.
    anchor = min(range(len(pieces)), key=lambda index: (len(pieces[index][1]), -pieces[index][0]))
    chosen = {anchor: pieces[anchor][1][0]}
    for index in [*range(anchor + 1, len(pieces)), *range(anchor - 1, -1, -1)]:
        neighbour = chosen[index - 1] + pieces[index - 1][0] - 1 if index > anchor else chosen[index + 1]
        starts = [start for start in pieces[index][1] if start not in chosen.values()] or pieces[index][1]
        chosen[index] = min((page.distance(start, neighbour), start) for start in starts)[1]
    return page.boxes(sorted({at for index, start in chosen.items() for at in range(start, start + pieces[index][0])}))


def _letters(text: str) -> tuple[str, list[int], set[int]]:
    """The letters, the position of each in the text, and the borders between words among the letters."""
    letters: list[str] = []
    positions, borders = [], {0}
    for position, character in enumerate(text):
        if stands_alone := not character.isalnum() or unicodedata.east_asian_width(character) == "W":
            borders.add(len(letters))
        for letter in filter(str.isalnum, unicodedata.normalize("NFKC", character).casefold()):
            letters.append(letter)
            positions.append(position)
        if stands_alone:
            borders.add(len(letters))
    return "".join(letters), positions, borders | {len(letters)}


class _Letters:
    def __init__(self, words: Sequence[Word]) -> None:
        self._words = words
        self._places: list[tuple[int, int]] = []
        self._borders: set[int] = set()
        parts = []
        for index, word in enumerate(words):
            letters, positions, borders = _letters(word.text)
            self._borders.update(len(self._places) + border for border in borders)
            self._places += [(index, position) for position in positions]
            parts.append(letters)
        self._text = "".join(parts)

    def pieces(self, wanted: str, borders: set[int]) -> Iterator[tuple[int, list[int]]]:
        """The longest stretches of `wanted` that the page holds, each as its length and where it may start."""
        done = 0
        while done < len(wanted):
            length = 0
            while done + length < len(wanted) and wanted[done : done + length + 1] in self._text:
                length += 1
            # A piece may end inside a word only where the word is broken over two lines.
            while length and not (starts := self._starts(wanted[done : done + length], done + length in borders)):
                length -= 1
            if length:
                yield length, starts
            done = done + length if length else min(border for border in borders if border > done)

    def _starts(self, piece: str, ends_word: bool) -> list[int]:
        starts: list[int] = []
        start = -1
        while len(starts) < _MOST_PLACES and (start := self._text.find(piece, start + 1)) >= 0:
            end = start + len(piece)
            whole = start in self._borders and end in self._borders
            if whole and (ends_word or self._words[self._places[end - 1][0]].text.endswith("-")):
                starts.append(start)
        return starts

    def distance(self, one: int, other: int) -> float:
        first, second = self._words[self._places[one][0]], self._words[self._places[other][0]]
        # Anywhere in the same row is nearer than the row below.
        return math.hypot((first.left - second.left) / 100, first.top - second.top)

    def boxes(self, letters: list[int]) -> list[Box]:
        stretches: list[tuple[int, int, int]] = []
        for letter in letters:
            index, position = self._places[letter]
            goes_on = stretches and self._places[letter - 1] == (index, stretches[-1][2]) and stretches[-1][0] == index
            stretches.append((index, stretches.pop()[1] if goes_on else position, position))
        lines: list[tuple[Box, float]] = []
        for index, first, last in stretches:
            word = self._words[index]
            left, top, right, bottom = _part(word, first, last + 1)
            if lines and lines[-1][1] == word.angle:
                before, size = lines[-1][0], bottom - top
                if abs(before[1] - top) < size / 2 and max(left - before[2], before[0] - right) < 2 * size:
                    left, top = min(left, before[0]), min(top, before[1])
                    right, bottom = max(right, before[2]), max(bottom, before[3])
                    lines.pop()
            lines.append(((left, top, right, bottom), word.angle))
        return [turn_box(box, angle) for box, angle in lines]


def _part(word: Word, start: int, end: int) -> Box:
    widths = [_width(character) for character in word.text]
    unit = (word.right - word.left) / sum(widths)
    return word.left + unit * sum(widths[:start]), word.top, word.left + unit * sum(widths[:end]), word.bottom


def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2
    return 0.55 if character in _NARROW else 1.55 if character in _WIDE else 1.3 if character.isupper() else 1
