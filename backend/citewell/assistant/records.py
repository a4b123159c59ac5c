"""Passages that hold many records alike, where the neighbour of the right one is a wrong answer."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from citewell.assistant.layout import Unit, units_of
from citewell.knowledge.terms import codes_in, content_terms, fold, index_terms, names_code

_AGGREGATE = re.compile(
    r"\b(?:totals?|sum|summed|altogether|combined|overall|add(?:s|ed)? up|average|avg|mean|median|highest|lowest"
    r"|largest|smallest|biggest|cheapest|most|least|maximum|minimum|how many (?:rows|records|entries|lines)"
    r"|\w*summe|\w*gesamt\w*|durchschnitt\w*|somme|moyenne|suma|soma|promedio|totale|totaal|gemiddeld\w*"
    r"|сумм\w+|итого|всего|средн\w+)\b|总[和计额共数]|總[和計額共數]|合[计計]|一共|平均"
)
_EVERY_RECORD = re.compile(r"\b(?:all|every|across|whole|entire)\b")
_MANY = 4
_ASKS_TO_SEE = (
    "show tell give find get look up lookup search describe explain know need want mean say record entry row line "
    "item part code number id sku product detail info information data exactly"
)


def record_of(text: str, units: Sequence[Unit], codes: Collection[str]) -> list[Unit]:
    """The units about the codes, where the passage also has others of their kind. Empty where it has not."""
    shapes = set(map(_shape, codes))

    def is_asked(unit: Unit) -> bool:
        return any(names_code(text[unit.start : unit.end], code) for code in codes)

    def is_neighbour(unit: Unit) -> bool:
        found = codes_in(text[unit.start : unit.end])
        return not is_asked(unit) and any(_shape(code) in shapes for code in found)

    if not any(unit.kind == "row" or is_neighbour(unit) for unit in units):
        return []
    record: list[Unit] = []
    for _, grouped in groupby(units, key=lambda unit: unit.block):
        block = list(grouped)
        if block[0].kind != "row" and any(map(is_asked, block)) and not any(map(is_neighbour, block)):
            record += block
            continue
        opener: Unit | None = None
        for unit in block:
            if is_asked(unit):
                opener = unit
            elif opener and (is_neighbour(unit) or not _continues(opener, unit)):
                opener = None
            if opener:
                record.append(unit)
    return record


def is_keyed_by(text: str, codes: Collection[str]) -> bool:
    """Whether the first code in a record is one of these, and not another that merely refers to it."""
    shapes = set(map(_shape, codes))
    found = (code for word in text.split() for code in codes_in(word) if _shape(code) in shapes)
    first = next(found, None)
    return first is None or first in codes


def asks_only_for(question: str, known: str, codes: Iterable[str]) -> bool:
    """Whether the question has no word beyond the codes, what `known` holds, and ways to say "show me"."""
    spelled_out = " ".join(codes)
    return set(content_terms(question)) <= set(index_terms(f"{known} {spelled_out} {_ASKS_TO_SEE}"))


def stands_for_many(question: str, quote: str, passages: Iterable[str]) -> bool:
    """Whether one record would be passed off as a total, an average or an extreme of many."""
    if not _AGGREGATE.search(fold(question)):
        return False
    records = list(dict.fromkeys(line for passage in passages for line in _record_lines(passage)))
    quoted = [line for line in records if line in quote or quote in line]
    if not quoted:
        return False
    # A row labelled "Total" answers, and so does one that the question picks out by name.
    others = {term for line in records if line != quoted[0] for term in index_terms(line)}
    if len(quoted) == 1 and _AGGREGATE.search(fold(quoted[0])) and not any(map(_AGGREGATE.search, others)):
        return False
    names = {term for term in content_terms(question) if not term.isdigit()}
    is_picked_out = bool(names & set(index_terms(quoted[0])) - others)
    return len(quoted) > 1 or not is_picked_out or _EVERY_RECORD.search(fold(question)) is not None


def _record_lines(passage: str) -> list[str]:
    """Table rows, and lines that differ from several others in little but their figures."""
    rows = [passage[unit.start : unit.end] for unit in units_of(passage) if unit.kind == "row"]
    lines = [line.strip() for line in passage.splitlines() if re.search(r"\d", line.lstrip("0123456789. "))]
    frames = [re.sub(r"[\w\s.]+", "", line) for line in lines]
    return rows + [line for line, frame in zip(lines, frames, strict=True) if frames.count(frame) >= _MANY]


def _continues(opener: Unit, unit: Unit) -> bool:
    return unit.kind != "row" and (opener.kind != "item" or unit.depth > opener.depth)


def _shape(code: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[a-z]", "a", code))
