"""Signs in the wording that a quote on the right topic answers another question than the one that was asked."""

import re
from collections.abc import Sequence

from citewell.assistant.excerpts import Excerpt
from citewell.knowledge.terms import content_terms, index_terms

_NUMBER = (
    r"\d|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|sixty|seventy|eighty|ninety|hundreds?|thousands?|millions?|billions?|dozens?|half|third|quarter|once|twice"
    r"|double|single|free|no|none|nothing|unlimited|all|full|an? (?:hour|day|week|month|year))\b"
)
_WHAT = r"\bwhat(?:['’]?s| is| are| was)? (?:the )?"
_ASKS_FOR_FIGURE = re.compile(
    rf"\bhow (?:many|much)\b|{_WHAT}(?:percent\w*|(?:\w+ ){{0,2}}(?:price|cost|fee))\b", re.IGNORECASE
)
_FIGURE = re.compile(_NUMBER, re.IGNORECASE)
# What a question asks for, and what a sentence that answers it holds.
_FORMS = [
    (re.compile(asked, re.IGNORECASE), re.compile(held, re.IGNORECASE))
    for asked, held in (
        (rf"{_WHAT}percent", r"%|\bper ?cent(?!age)|\b(?:half|thirds?|quarters?|all|none)\b|\d+ in \d"),
        (r"\bhow often\b", r"\b(?:every|each|per|once|twice|times|never|when\w*|an? (?:day|week|month|year)|\w+ly)\b"),
        (r"\bwhat time\b(?! zone| of| period)", r"\d|\b(?:noon|midnight|o['’]clock|(?:at|until|till|by|from) \w+)\b"),
        (r"\b(?:what|which) year\b", r"\d\d"),
        (r"\b(?:phone|fax|telephone) number\b", r"\d[\d ().-]+\d"),
    )
]
_LABELLED = re.compile(
    r"\b([\w-]+) (number|no(?=[.:]? ?[:#A-Z]*-?\d)|code|id|date|address|fee|rate)(?!\w)", re.IGNORECASE
)
# They say what form the value has, and not whose it is.
_NO_OWNER = frozenset(
    index_terms("phone telephone contact email e-mail mail street postal web exact current new total")
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|without|neither|nor)\b|n['’]t\b", re.IGNORECASE)
_NAME_OR_FIGURE = re.compile(r"\b[A-Z\d][\w-]*")


def lacks_figure(question: str, excerpt: Excerpt) -> bool:
    if _ASKS_FOR_FIGURE.search(question) and not _FIGURE.search(excerpt.marked):
        return True
    # In a table, the column's name gives the form, and the cell is a bare number.
    is_row = excerpt.units[0].kind == "row"
    return not is_row and any(asked.search(question) and not held.search(excerpt.quote) for asked, held in _FORMS)


def has_other_label(question: str, passage: str, quote: str) -> bool:
    """The VAT number is asked for, the passage never says "VAT", and the quote gives a number of some other kind."""
    held = set(index_terms(passage))
    for owner, label in _LABELLED.findall(question):
        is_absent = set(content_terms(owner)) - _NO_OWNER - held
        if is_absent and any(
            _kind(kind) == _kind(label) and content_terms(other) for other, kind in _LABELLED.findall(quote)
        ):
            return True
    return False


def lacks_negation(question: str, quote: str) -> bool:
    return bool(_NEGATION.search(question)) and not _NEGATION.search(quote)


def is_about_another(question: str, heading: Sequence[str], quote: str, other: str) -> bool:
    """Whether `other` lacks a word of the question that is in the quote's heading, or a name or figure in it."""
    marked = index_terms(" ".join([*heading[-1:], *_NAME_OR_FIGURE.findall(quote)]))
    return not set(content_terms(question)).intersection(marked) <= set(index_terms(other))


def _kind(label: str) -> str:
    return "number" if label.lower() in {"no", "id"} else label.lower()
