"""Questions about all the rows of a table, which a few retrieved rows cannot answer."""

import re
from collections.abc import Iterable

from citewell.assistant.layout import units_of
from citewell.knowledge.terms import content_terms, fold, index_terms

_AGGREGATE = re.compile(
    r"\b(?:totals?|sum|summed|altogether|combined|overall|add(?:s|ed)? up|average|avg|mean|median|highest|lowest"
    r"|largest|smallest|biggest|cheapest|most|least|maximum|minimum|how many (?:rows|records|entries|lines)"
    r"|how many (?:\w+ ){1,3}(?:(?:are|were) (?:there|listed|in)|exist)|count of"
    r"|\w*summe|\w*gesamt\w*|durchschnitt\w*|somme|moyenne|suma|soma|promedio|totale|totaal|gemiddeld\w*"
    r"|сумм\w+|итого|всего|средн\w+)\b|总[和计额共数]|總[和計額共數]|合[计計]|一共|平均"
)
_EVERY_RECORD = re.compile(r"\b(?:all|every|across|whole|entire)\b")
_MANY = 4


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
