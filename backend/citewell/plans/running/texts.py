"""Steps' texts outside their steps: without marks, or joined under one numbering of their citations."""

import re

from msgspec.structs import replace

from citewell.core.answers import Citation, Reply

_MARKER = re.compile(r"(?<!\\)\[(\d{1,3})\]")
_MARK = re.compile(rf"\\(?P<escaped>[!-/:-@\[-`{{-~])|\*\*| ?{_MARKER.pattern}")
# No stored text holds a NUL, so none can pass for a marker.
_HELD = re.compile(r"\x00(\d+)\x00")


def without_marks(answer: str) -> str:
    """Without citation markers, bold type and Markdown's escapes."""
    return _MARK.sub(lambda match: match["escaped"] or "", answer)


def plain_text(reply: Reply) -> str:
    """A tool's result has no citations, and its brackets and backslashes are its own."""
    return without_marks(reply.answer) if reply.citations else reply.answer


class Numbering:
    """Texts are held, put together in any way, and then numbered in the order in which they are read."""

    def __init__(self) -> None:
        self._held: list[Citation] = []

    def hold(self, reply: Reply) -> str:
        places = {each.number: self._place(replace(each, number=0)) for each in reply.citations}
        return _MARKER.sub(lambda m: f"\0{places[int(m[1])]}\0" if int(m[1]) in places else m[0], reply.answer)

    def number(self, text: str) -> tuple[str, list[Citation]]:
        numbers = {place: number for number, place in enumerate(dict.fromkeys(_HELD.findall(text)), 1)}
        # Brackets from a parameter or a tool must not come to look like a citation.
        text = _MARKER.sub(lambda m: f"\\[{m[1]}\\]" if 0 < int(m[1]) <= len(numbers) else m[0], text)
        citations = [replace(self._held[int(place)], number=number) for place, number in numbers.items()]
        return _HELD.sub(lambda match: f"[{numbers[match[1]]}]", text), citations

    def _place(self, citation: Citation) -> int:
        for place, held in enumerate(self._held):
            if replace(held, score=citation.score) == citation:
                return place
        self._held.append(citation)
        return len(self._held) - 1
