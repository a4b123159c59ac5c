"""Where sentences begin and end."""

import re
from collections.abc import Iterator

_CLOSERS = "\"'”’»)\\]」』）】》"
_BORDER = re.compile(rf"\n|[。！？।]+[{_CLOSERS}]*|(?<![.!?…؟])(?P<stop>[.!?…؟]++)[{_CLOSERS}]*+(?=\s)")
_NEXT = re.compile(r"[^\S\n]*[\"'“‘«(\[]?(\w*)")
_LAST_WORD = re.compile(r"[^\s(\[\"“‘]*\Z")
_INITIALS = re.compile(r"[^\W\d_](?:\.[^\W\d_]{1,2})*|Ph\.D")
_LOOK_BACK = 16

_NEVER_LAST = re.compile(r"mrs?|ms|dr|prof|mt|vs|cf|e\.g|i\.e|approx|incl|excl|z\.b|bzw|ggf|vgl|ca", re.IGNORECASE)
_SOMETIMES_LAST = re.compile(
    r"etc|inc|ltd|corp|co|dept|st|ave|blvd|rd|ste|jr|sr|nos?|nr|figs?|sec|art|ch|vol|pp|para|ext|tel|rm|rev|est|al"
    r"|min|max|hrs?|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu|thurs|fri",
    re.IGNORECASE,
)
# German writes an ordinal with a stop: "bis zum 31. März".
_ORDINAL = re.compile(r"\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]u[mr]|[Aa]b|[Bb]is|[Dd]e[mnrs]|[Dd]as|und|frühen|späten) \d{1,2}\Z")
_OPENER = re.compile(
    r"The|This|That|These|Those|There|They|It|We|You|Your|Our|He|She|I|An?|If|In|On|At|For|To|When|After|Before|All"
    r"|Any|Each|But|However|Please|See|Do|No|Use|Ask"
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Start and end offsets, in order, less the white space around each. A line break always ends a sentence."""
    start = 0
    for border in _BORDER.finditer(text):
        if border["stop"] is None or _ends_sentence(text, start, border):
            yield from _trimmed(text, start, border.end())
            start = border.end()
    yield from _trimmed(text, start, len(text))


def _ends_sentence(text: str, start: int, border: re.Match[str]) -> bool:
    following = _NEXT.match(text, border.end())
    next_word = following[1] if following else ""
    if next_word.islower():
        return False
    if border[0] != ".":
        return True
    before = text[max(start, border.start() - _LOOK_BACK) : border.start()]
    last = _LAST_WORD.search(before)
    word = last[0] if last else ""
    is_list_number = word.isdigit() and len(word) < 4 and before.strip() == word
    if is_list_number or _NEVER_LAST.fullmatch(word) or (word.isdigit() and _ORDINAL.search(before)):
        return False
    if _SOMETIMES_LAST.fullmatch(word) or _INITIALS.fullmatch(word):
        # "at 9 a.m. Eastern" goes on; "at 9 a.m. The doors" does not.
        return _OPENER.fullmatch(next_word) is not None
    return True


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    piece = text[start:end]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(stripped)
