"""What the words of a claim say: its names, its negations, its clauses."""

import re
from itertools import pairwise

from citewell.assistant.check.values import values_in
from citewell.assistant.check.vocabulary import CURRENCIES, MONTHS, NUMBERS, UNITS
from citewell.knowledge.terms import codes_in, content_terms, fold, index_terms, names_code
from citewell.models.language import is_english

_SOURCE = (
    r"(?:the|this|our|your) (?:[\w.'-]+ ){0,4}?(?:documents?|documentation|sources?|handbook|policy|passages?|context"
    r"|sheet|guide|guidance|page|manual|information|knowledge base)(?: provided)?"
)
_PREAMBLE = re.compile(
    r"(?:(?:yes|no|sure|also|however|additionally|in addition|furthermore|moreover|finally|first|second|then|next|so"
    r"|unfortunately|in short|in summary|overall|therefore|for example|note|answer|important)(?:[,.:!]| ?[-–—]) ?(?=\D)"
    rf"|(?:according to|based on|as stated in|per) (?:{_SOURCE}|[\w-]+\.\w{{2,4}})? ?, |{_SOURCE} (?:says|states|notes)"
    r"(?: that)? |(?:please )?(?:note|keep in mind|be aware|remember) that )+(?=\S)",
    re.IGNORECASE,
)
_POSTSCRIPT = re.compile(rf",? (?:according to|as stated in) {_SOURCE}(?=\W*$)", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|none|neither|nor|without|nicht|kein\w*|nie|ohne|pas|jamais|aucune?|sans|nunca|não|niet"
    r"|geen|inte|ikke|не|нет)\b|n['’]t\b|[不没無无未]|ない|ません",
    re.IGNORECASE,
)
_CLAUSE_BORDER = re.compile(r"[,;]? (?:and|but|while|whereas|und|et|y) |[,;] |[，；、]")
_SENTENCE_BORDER = re.compile(r"(?:, (?:and|but|while|whereas|so|although|though)|;) ")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+|(?<=://)[^\s<>()]*[^\s<>().,;:/]")
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-_/.][A-Za-z0-9]+)*")
_WORD = re.compile(r"(?<![\w-])[^\W\d_]+(?![\w])")
_OPENS = re.compile(r"(?:^|[.:;!?(\"“–—]) ?\Z")
_LABEL = re.compile(r"[^:]{1,40}: ")
_QUESTION = re.compile(
    r"(?P<verb>am|is|are|was|were|do|does|did|can|could|may|must|should|will|would|has|have) "
    r"(?P<subject>(?:(?:the|an?|my|our) )?\S+(?: (?-i:[A-Z0-9])\S*)*) (?P<rest>[^?]+)\??",
    re.IGNORECASE,
)
_ADDRESSED = {"i": "you", "my": "your", "me": "you", "am": "are"}


def assertion(text: str) -> str:
    """Without "According to the handbook," and its like, which no source could confirm."""
    preamble = _PREAMBLE.match(text)
    text = _POSTSCRIPT.sub("", text[preamble.end() :] if preamble else text)
    return text[:1].upper() + text[1:]


def as_statement(question: str, *, affirmed: bool) -> str | None:
    """What "Yes" or "No" says in answer to it."""
    asked = _QUESTION.fullmatch(re.split(r"(?<=[.!?]) ", question.strip())[-1])
    if not asked:
        return None
    verb = asked["verb"].lower()
    verb = f"{verb} not" if not affirmed else "" if verb in {"do", "does"} else verb
    words = f"{asked['subject']} {verb} {asked['rest']}.".split()
    return assertion(" ".join(_ADDRESSED.get(word.lower(), word) for word in words))


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None


def plain_terms(text: str) -> frozenset[str]:
    """Those that are no part of a value, whose format may differ."""
    spelling = set(content_terms(" ".join(word for word in re.findall(r"\w+", text.lower()) if _spells_value(word))))
    terms = frozenset(term for term in content_terms(text) if not term[0].isdigit()) - spelling
    return terms - {"th", "st", "nd", "rd", "pm", "k"}


def _spells_value(word: str) -> bool:
    return word in NUMBERS or word in UNITS or word in MONTHS


def clauses_by_value(text: str) -> list[str]:
    """Cut so that each value stays with what it is said of: "A costs 5 and B costs 7" is two."""
    borders = [0, *(border.end() for border in _CLAUSE_BORDER.finditer(text) if not _is_in_date(text, border))]
    clauses, pending = [], ""
    for start, end in pairwise([*borders, len(text)]):
        pending += text[start:end]
        if values_in(pending):
            clauses.append(pending)
            pending = ""
    return [*clauses[:-1], "".join(clauses[-1:]) + pending]


def _is_in_date(text: str, border: re.Match[str]) -> bool:
    return border[0] == ", " and re.match(r"[12]\d{3}\b", text[border.end() : border.end() + 5]) is not None


def full_clauses(text: str) -> list[str]:
    """Those that can stand alone."""
    clauses = _SENTENCE_BORDER.split(text)
    return [assertion(clause) for clause in clauses] if all(len(clause.split()) > 3 for clause in clauses) else [text]


def missing_name(claim: str, source: str) -> str | None:
    """The first address, code or name in the claim that the source lacks."""
    folded = fold(source)
    for address in _ADDRESS.findall(claim):
        if not re.search(rf"(?<![\w-]){re.escape(fold(address).removeprefix('www.'))}(?![\w-])", folded):
            return str(address)
    claim = _ADDRESS.sub("", claim)
    for token in _TOKEN.findall(claim):
        if not all(names_code(source, code) for code in codes_in(token)):
            return str(token)
    known = set(index_terms(source))
    months = _months(folded)
    known |= {name for name, number in MONTHS.items() if number in months}
    words = [word for word in re.findall(r"\w+", folded) if word not in {"and", "of", "the", "for"}]
    initials, joined = "".join(word[0] for word in words), "".join(words)
    for name in _names(claim):
        folded_name = fold(name)
        is_spelt_otherwise = folded_name in initials if name.isupper() else name[1:] != name[1:].lower()
        if not (
            folded_name in known
            or known.issuperset(content_terms(name))
            or (is_spelt_otherwise and folded_name in f"{initials} {joined}")
        ):
            return name
    return None


def _months(folded: str) -> set[int]:
    dates = (reading.split("/") for value in values_in(folded) for reading in value.readings if "/" in reading)
    return {int(month) for month, _ in dates} | {MONTHS[word] for word in re.findall(r"\w+", folded) if word in MONTHS}


def _names(claim: str) -> list[str]:
    # Other languages may give every noun a capital, and so may a label such as "Key Point:".
    label = _LABEL.match(claim)
    prose = (label.end() if label else 0) if is_english(claim) else len(claim)
    names = []
    for word in _WORD.finditer(claim):
        name = word[0]
        if len(name) < 2 or name.lower() in {"am", "pm", "ok"} or name.lower() in CURRENCIES or name.lower() in UNITS:
            continue
        opens = word.start() < prose or _OPENS.search(claim[max(0, word.start() - 3) : word.start()])
        if name[1:] != name[1:].lower() or (name[0].isupper() and not opens):
            names.append(name)
    return names
