"""What is quoted around a span, and its Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.assistant.layout import Range, Unit, cells_of
from citewell.core.sentences import sentence_spans

# Leaves room for the citation's marker within 120 words.
_MAX_WORDS = 118
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|This|That|These|Those|He|She|However|Otherwise|Instead|But|So|Then|If so|If not)\b"
)
_SPECIAL = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_OPENS_A_BLOCK = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[-+#=]))")
_MARKER = re.compile(r"(?:-|\d+\.) ")
_WORD_CHARACTER = re.compile(r"[0-9A-Za-z\u00c0-\u052f]")


@dataclass(frozen=True)
class Excerpt:
    text: str
    """The whole passage."""
    units: Sequence[Unit]
    span: Range | None

    @property
    def quote(self) -> str:
        return self.text[self.units[0].start : self.units[-1].end]

    @property
    def marked(self) -> str:
        return self.text[slice(*self.span)] if self.span else ""

    @property
    def plain(self) -> str:
        """The quote, and for a row the names of its columns too."""
        columns = self.units[-1].columns
        return f"| {' | '.join(columns)} |\n{self.quote}" if columns else self.quote

    def markdown(self, marker: str) -> str:
        written = ""
        for previous, unit in zip([None, *self.units], self.units, strict=False):
            if previous:
                written += _between(previous, unit)
            if unit.kind == "row":
                written += self._row(unit)
            elif unit.kind == "item" and (bullet := _MARKER.match(self.text, unit.start)):
                least = min(each.depth for each in self.units if each.kind == "item")
                written += "   " * (unit.depth - least) + bullet[0] + self._inline(bullet.end(), unit.end)
            else:
                written += self._inline(unit.start, unit.end)
        return f"{written} {marker}"

    def _row(self, row: Unit) -> str:
        pairs = []
        for index, (start, end) in enumerate(cells_of(self.text, (row.start, row.end))):
            if start < end:
                column = row.columns[index] if index < len(row.columns) else ""
                pairs.append((f"{escape(column)}: " if column else "") + self._inline(start, end))
        return "; ".join(pairs)

    def _inline(self, start: int, end: int) -> str:
        first, last = self._bold(start, end)
        if first >= last:
            return escape(self.text[start:end])
        before, marked, after = self.text[start:first], self.text[first:last], self.text[last:end]
        return f"{escape(before)}**{_escape_inline(marked)}**{_escape_inline(after)}"

    def _bold(self, start: int, end: int) -> Range:
        """Whole words, with no punctuation at an edge where Markdown would then show the asterisks."""
        if self.span is None or self.span[1] <= start or end <= self.span[0]:
            return start, start
        text = self.text
        first, last = max(start, self.span[0]), min(end, self.span[1])
        while first > start and _WORD_CHARACTER.match(text[first - 1]) and _WORD_CHARACTER.match(text[first]):
            first -= 1
        while last < end and _WORD_CHARACTER.match(text[last - 1]) and _WORD_CHARACTER.match(text[last]):
            last += 1
        while first < last and not _can_be_edge(text[first], text[start:first][-1:]):
            first += 1
        while first < last and not _can_be_edge(text[last - 1], text[last:end][:1]):
            last -= 1
        return first, last


def excerpt_around(text: str, units: Sequence[Unit], span: Range) -> Excerpt:
    """The span's sentence, list or row, with what it needs in order to be understood."""
    touched = [index for index, unit in enumerate(units) if unit.start < span[1] and span[0] < unit.end]
    first, last = touched[0], touched[-1]
    if units[first].kind == "row":
        last = first
    for start, end in (_with_context(text, units, first, last), (first, last), (first, first)):
        if _fits(excerpt := Excerpt(text, units[start : end + 1], span)):
            return excerpt
    return _shortened(text, units[first], span)


def stretched(excerpt: Excerpt, units: Sequence[Unit], place: Range) -> Excerpt:
    """As far as `place`, if that fits. Never over a table, where the next row is about something else."""
    other = excerpt_around(excerpt.text, units, place)
    start, end = min(excerpt.units[0].start, other.units[0].start), max(excerpt.units[-1].end, other.units[-1].end)
    wider = replace(excerpt, units=[unit for unit in units if unit.start < end and start < unit.end])
    return wider if all(unit.kind != "row" for unit in wider.units) and _fits(wider) else excerpt


def narrowed(excerpt: Excerpt) -> Excerpt:
    """As it was before it was stretched."""
    return excerpt_around(excerpt.text, excerpt.units, excerpt.span) if excerpt.span else excerpt


def fit_together(excerpts: Sequence[Excerpt]) -> bool:
    """In one answer, each with its marker."""
    return sum(len(excerpt.markdown("[1]").split()) for excerpt in excerpts) <= _MAX_WORDS + 1


def excerpt_of(text: str, units: Sequence[Unit], span: Range | None = None) -> Excerpt:
    """As many of the units as fit."""
    for count in range(len(units), 0, -1):
        if _fits(excerpt := Excerpt(text, units[:count], span)):
            return excerpt
    return replace(_shortened(text, units[0], span or (units[0].start, units[0].start + 1)), span=span)


def escape(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\", _escape_inline(text))


def _escape_inline(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _can_be_edge(inner: str, outer: str) -> bool:
    return not inner.isspace() and (inner.isalnum() or not outer.isalnum())


def _between(previous: Unit, unit: Unit) -> str:
    if previous.line == unit.line:
        return " "
    return "\n" if previous.kind == unit.kind == "item" else "\n\n"


def _with_context(text: str, units: Sequence[Unit], first: int, last: int) -> Range:
    def words(index: int) -> str:
        return text[units[index].start : units[index].end]

    def is_kind(index: int, kind: str) -> bool:
        return 0 <= index < len(units) and units[index].kind == kind

    if is_kind(first, "item"):
        while is_kind(first - 1, "item") and units[first - 1].block == units[first].block:
            first -= 1
        if is_kind(first - 1, "sentence"):
            first -= 1
    elif is_kind(first, "sentence") and is_kind(first - 1, "sentence") and _LEANS_BACK.match(words(first)):
        first -= 1
    # A question, or a sentence that ends in a colon, only announces what follows.
    if is_kind(last, "sentence") and last + 1 < len(units):
        announces = words(last).endswith((":", "：", "?", "？"))
        if announces or (units[last + 1].block == units[last].block and _LEANS_BACK.match(words(last + 1))):
            last += 1
    while units[last].kind != "sentence" and is_kind(last + 1, units[last].kind) and not is_kind(first, "row"):
        if units[last + 1].block != units[last].block:
            break
        last += 1
    return first, last


def _fits(excerpt: Excerpt) -> bool:
    return len(excerpt.markdown("").split()) <= _MAX_WORDS


def _shortened(text: str, unit: Unit, span: Range) -> Excerpt:
    """Of a unit that is too long, the span's sentence, or failing that the words around the span."""
    start, end = unit.start, unit.end
    for first, last in sentence_spans(text[unit.start : unit.end]):
        if unit.start + first <= span[0]:
            start, end = unit.start + first, unit.start + last
    words = [word.span() for word in re.compile(r"\S+").finditer(text, start, end)]
    before = sum(last <= span[0] for _, last in words)
    kept = words[max(0, min(before - _MAX_WORDS // 2, len(words) - _MAX_WORDS)) :][:_MAX_WORDS]
    return Excerpt(text, [replace(unit, kind="sentence", start=kept[0][0], end=kept[-1][1])], span)
