"""A Markdown draft, cut into the claims that it makes and the text between them."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from citewell.assistant.check.refusals import NOT_FOUND, is_courtesy, without_refusal
from citewell.assistant.check.values import values_in
from citewell.assistant.flags import every_flag
from citewell.core.sentences import sentence_spans

_NUMBERS = r"(?:\^|sources? ?)?\d{1,3}(?: ?[-–,;] ?(?:source )?\d{1,3}){0,20}"
_MARKER = rf"\\?[\[【]{{1,2}}(?P<numbers>{_NUMBERS})(?:†\w{{0,20}})?\\?[\]】]{{1,2}}"
_CODE_OR_MARKER = re.compile(rf"`[^`]{{1,500}}`|(?:(?<=\]),)? ?(?P<round>\()?{_MARKER}(?(round)\)|(?!\(\S))", re.I)
_FENCE = re.compile(r"[ >]*(`{3,}(?=[^`]*$)|~{3,})")
_PREFIX = re.compile(r"[\s>]*(?:(?P<heading>#{1,6} )|(?:[-*+•]|\d{1,3}[.)]) +)?")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_WRAPPED = re.compile(r"(?<=[a-z,])\n {0,8}(?=[a-z])")
_BIBLIOGRAPHY = re.compile(
    r"\n[#*_ ]{0,8}(?:sources?|references?|citations?)[*_: ]{0,8}(?:\s{0,8}(?:[-*] )?\[\d{1,3}\].*+)++\s*\Z", re.I
)
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\(([^()\s]{0,500})\)")
_EMPHASIS = re.compile(r"(?<!\\)(?:[*`]|~~|(?<!\w)_|_(?!\w))|\\(?=\W)")
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\W*", re.IGNORECASE)
_CLOSING = ".!?:;。！？"


@dataclass(frozen=True)
class Claim:
    markdown: str
    """Less its markers."""
    text: str
    """What it asserts, in plain words. A table row has the names of its columns."""
    cited: tuple[int, ...] = ()
    cells: str | None = None
    """A table row, without the names of its columns."""

    def marked(self, numbers: list[int]) -> str:
        is_whole = self.cells or re.search(r"\.\w\.\Z", self.markdown[-3:])
        body = self.markdown if is_whole else self.markdown.rstrip(_CLOSING)
        return f"{body} {''.join(f'[{number}]' for number in numbers)}{self.markdown[len(body) :]}"


@dataclass
class Draft:
    pieces: list[str | Claim] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    """The words of its code blocks."""
    is_small_talk: bool = True
    """It has only courtesies and questions."""

    @property
    def claims(self) -> list[Claim]:
        return [piece for piece in self.pieces if isinstance(piece, Claim)]


def split(markdown: str) -> Draft:
    # Only the check may flag, so flags that a model copies from earlier answers go.
    for own in (*(f" {flag}" for flag in every_flag()), NOT_FOUND):
        markdown = markdown.replace(own, "")
    draft = Draft()
    columns: list[str] = []
    lines = list(_lines(_BIBLIOGRAPHY.sub("", markdown.replace("\r\n", "\n")).strip()))
    for (line, is_code), (following, _) in zip_longest(lines, lines[1:], fillvalue=("", False)):
        if is_code:
            draft.pieces.append(line)
            draft.code += [] if _FENCE.match(line) else line.split()
        elif _TABLE_RULE.fullmatch(line):
            draft.pieces.append(line)
        elif "|" in line and _TABLE_RULE.fullmatch(following):
            line, _markers = _without_markers(line)
            columns = _cells(line)
            draft.pieces.append(line)
        elif "|" in line and columns:
            draft.pieces += _row(line, columns)
        else:
            columns = []
            _add_sentences(draft, line)
        draft.pieces.append("\n")
    return draft


def _lines(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is code. A sentence that was wrapped is one line."""
    fence = ""
    prose: list[str] = []
    for line in markdown.split("\n"):
        border = _FENCE.match(line)
        if not (fence or border):
            prose.append(line)
            continue
        yield from _unwrapped(prose)
        prose = []
        yield line, True
        if border and border[1].startswith(fence):
            fence = "" if fence else border[1]
    yield from _unwrapped(prose)


def _unwrapped(lines: list[str]) -> list[tuple[str, bool]]:
    return [(line, False) for line in _WRAPPED.sub(" ", "\n".join(lines)).split("\n")] if lines else []


def _add_sentences(draft: Draft, line: str) -> None:
    prefix = _PREFIX.match(line)
    assert prefix
    draft.pieces.append(prefix[0])
    line, markers = _without_markers(line[prefix.end() :])
    spans = list(sentence_spans(line))
    if len(spans) > 1 and _YES_OR_NO.fullmatch(line[slice(*spans[0])]):
        spans[:2] = [(spans[0][0], spans[1][1])]
    written = 0
    for (start, end), (next_start, _) in pairwise([*spans, (sys.maxsize, 0)]):
        cited: list[int] = []
        while markers and markers[-1][0] <= next_start:
            cited += markers.pop()[1]
        sentence = line[start:end]
        plain = _plain(sentence)
        text = without_refusal(plain)
        is_chat = is_courtesy(plain) or plain.endswith(("?", "？"))
        draft.is_small_talk &= is_chat
        is_frame = is_chat or prefix["heading"] or plain.endswith((":", "："))
        # A heading or a lead-in that gives an amount asserts it all the same.
        asserts = any(value.unit for value in values_in(text)) if is_frame else any(map(str.isalnum, text))
        draft.pieces.append(line[written:start])
        draft.pieces.append(Claim(sentence, text, tuple(dict.fromkeys(cited))) if asserts else sentence)
        written = end
    draft.pieces.append(line[written:])


def _row(line: str, columns: list[str]) -> list[str | Claim]:
    line, markers = _without_markers(line)
    inner = line.strip().removeprefix("|").removesuffix("|").strip()
    cells = [(column, cell) for column, cell in zip_longest(columns, _cells(line), fillvalue="") if cell.strip("-–— ")]
    cells = [(column, cell) for column, cell in cells if without_refusal(cell)]
    if not cells:
        return [line]
    text = "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells)
    cited = tuple(dict.fromkeys(number for _, numbers in reversed(markers) for number in numbers))
    return ["| ", Claim(inner, text, cited, "; ".join(cell for _, cell in cells)), " |"]


def _cells(line: str) -> list[str]:
    return [_plain(cell) for cell in _CELL_BORDER.split(line.strip().removeprefix("|").removesuffix("|"))]


def _without_markers(line: str) -> tuple[str, list[tuple[int, list[int]]]]:
    """And the markers, last first, each with where it stood."""
    markers: list[tuple[int, list[int]]] = []
    removed = 0

    def take(match: re.Match[str]) -> str:
        nonlocal removed
        if match["numbers"] is None:
            return match[0]
        ranges = re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", match["numbers"])
        numbers = [number for first, last in ranges for number in range(int(first), int(last or first) + 1)]
        markers.append((match.start() - removed, numbers))
        removed += len(match[0])
        return ""

    return _CODE_OR_MARKER.sub(take, line), markers[::-1]


def _plain(markdown: str) -> str:
    linked = _LINK.sub(lambda link: link[1] if link[1] in link[2] else f"{link[1]} ({link[2]})", markdown)
    return " ".join(_EMPHASIS.sub("", linked).split())
