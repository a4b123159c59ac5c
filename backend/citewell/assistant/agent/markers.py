"""Citation markers in a stream: every spelling becomes `[n]`, and one that leads nowhere is dropped."""

from collections.abc import Callable

import regex

_ITEM = r"(?:(?:source|passage) ?|[\^#])?[0-9０-９]{1,3}"
_LIST = rf" ?{_ITEM}(?: ?[,;，、–-] ?{_ITEM}){{0,19}}(?:†[^\]】\n]{{0,40}})? ?"
_SIGN = regex.compile(rf"\[\[{_LIST}\]\]|[\[【［]{_LIST}[\]】］]|(?P<ticks>`+)(?=[^`])|\n", regex.IGNORECASE)
_NUMBERS = regex.compile(r"(\d+)(?: ?[–-] ?\D{0,8}(\d+))?")
_FENCE = 3

Piece = str | int
"""Text, or the number of a source."""


class NoMarkers:
    text = ""

    def feed(self, delta: str) -> list[Piece]:
        self.text += delta
        return [delta] if delta else []

    def finish(self) -> list[Piece]:
        return []


class MarkerFilter:
    def __init__(self, exists: Callable[[int], bool]) -> None:
        self._exists = exists
        self._held = ""
        self._open_ticks = 0
        self.text = ""

    def feed(self, delta: str) -> list[Piece]:
        text, at = self._held + delta, 0
        pieces: list[Piece] = []
        # At each bracket in turn, because a search would prefer the whole "[1]" to the unfinished "[[1]".
        for opener in regex.finditer(r"[\[【［`\n]", text):
            if opener.start() < at or not (sign := _SIGN.match(text, opener.start(), partial=True)):
                continue
            pieces += self._plain(text[at : sign.start()])
            if sign.partial:
                self._held = sign.string[sign.start() :]
                return pieces
            pieces += self._read(sign)
            at = sign.end()
        self._held = ""
        return pieces + self._plain(text[at:])

    def finish(self) -> list[Piece]:
        held, self._held = self._held, ""
        if held.startswith("[["):
            return self._plain("[") + self.feed(held[1:]) + self.finish()
        # A marker that the model broke off is no text either.
        return [] if not self._open_ticks and regex.search(r"\d", held) else self._plain(held)

    def _read(self, sign: regex.Match[str]) -> list[Piece]:
        if ticks := len(sign["ticks"] or ""):
            if self._open_ticks in (0, ticks):
                self._open_ticks = ticks - self._open_ticks
        elif sign[0] == "\n":
            self._open_ticks = self._open_ticks if self._open_ticks >= _FENCE else 0
        elif not self._open_ticks:
            return self._markers(sign[0].partition("†")[0])
        return self._plain(sign[0])

    def _markers(self, written: str) -> list[Piece]:
        named = (n for first, last in _NUMBERS.findall(written) for n in range(int(first), int(last or first) + 1))
        numbers = [number for number in dict.fromkeys(named) if self._exists(number)]
        self.text += "".join(f"[{number}]" for number in numbers)
        if numbers:
            return [*numbers]
        # What stood around it must not close up into another marker.
        if regex.search(r"\[[\d ]*$", self.text[-20:]):
            return self._plain("…")
        self.text = self.text.removesuffix(" ")
        return []

    def _plain(self, text: str) -> list[Piece]:
        self.text += text
        return [text] if text else []
