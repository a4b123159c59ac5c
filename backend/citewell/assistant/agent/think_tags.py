"""Tells a model's reasoning from its answer, where both come as text."""

from dataclasses import dataclass

import regex

from citewell.models.chat import TextDelta, ThinkingDelta

_NAME = r"(?:seed:|mm:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)"
# After a backtick, a tag is being written about.
_TAG = regex.compile(
    rf"(?<!`)(?:<{_NAME}>|◁think▷|\[think\]|<\|begin_of_thought\|>)"
    rf"|(?<!`)(?P<closing></{_NAME}>|◁/think▷|\[/think\]|<\|end_of_thought\|>)",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class WasThinking:
    """A tag closed that never opened, so all the text before it was reasoning."""

    text: str


Piece = TextDelta | ThinkingDelta | WasThinking


class ThinkFilter:
    """Holds back only what may be the beginning of a tag."""

    def __init__(self) -> None:
        self._before = " "
        self._held = ""
        self._is_thinking = False
        self._has_closed = False
        self._said: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._said)

    def feed(self, delta: str) -> list[Piece]:
        text, at = self._before + self._held + delta, 1
        pieces: list[Piece] = []
        while (tag := _TAG.search(text, at, partial=True)) and not tag.partial:
            pieces += self._release(text[at : tag.start()])
            if tag["closing"]:
                # After reasoning that has properly ended, a stray tag must not cost the answer.
                if not self._is_thinking and not self._has_closed and self._said:
                    pieces.append(WasThinking(self.text))
                    self._said.clear()
                self._has_closed = True
            self._is_thinking, at = not tag["closing"], tag.end()
        end = tag.start() if tag else len(text)
        self._before, self._held = text[end - 1], text[end:]
        return pieces + self._release(text[at:end])

    def finish(self) -> list[Piece]:
        held, self._held = self._held, ""
        return self._release(held)

    def _release(self, text: str) -> list[Piece]:
        if self._is_thinking:
            return [ThinkingDelta(text)] if text else []
        if not (text := text if self._said else text.lstrip()):
            return []
        self._said.append(text)
        return [TextDelta(text)]


def without_thinking(text: str) -> str:
    tags = ThinkFilter()
    tags.feed(text)
    tags.finish()
    return tags.text.strip()
