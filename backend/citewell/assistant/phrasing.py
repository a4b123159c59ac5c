"""The reader learnt on plain questions of fact, such as "When was the bridge built?", and people seldom ask so."""

import re

_TURNED = {
    "am i": "are you",
    "was i": "were you",
    "i am": "you are",
    "i was": "you were",
    "i'm": "you're",
    "i've": "you've",
    "i'll": "you'll",
    "i'd": "you'd",
    "i": "you",
    "my": "your",
    "me": "you",
    "myself": "yourself",
}
# The first alternative passes over a numeral, as in "after World War I".
_FIRST_PERSON = re.compile(
    rf"(?<=[\w,] )[A-Z]\w+ I\b(?!['’])|(?<![\w./-])(?!M[EY]\b)(?P<person>(?ai:{'|'.join(_TURNED)}))(?![\w/'-]|\.\w)"
)
_SENTENCE_START = re.compile(r"(?:^|(?<=[.?!] ))[a-z]")
_ASKING = re.compile(r"\b(?:whats?|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)
_YES_NO_OR_HOW_TO = re.compile(
    r"(?:^|[.?!] )(?:(?:can|could|do|does|did|is|are|will|should|may|must)\b|how (?:to|do (?:we|you))\b)", re.IGNORECASE
)
# A sentence of three words or more, so neither "Hi!" nor "St. Louis".
_BACKGROUND = re.compile(r"\S \S+ [a-z]\w+[.!] +\S")


def for_the_reader(question: str) -> str:
    """Capitalised and punctuated, and with the asker's "I" as the documents' "you"."""
    turned = _FIRST_PERSON.sub(
        lambda match: _TURNED[match[0].lower()] if match["person"] else match[0], question.replace("’", "'")
    )
    written = _SENTENCE_START.sub(lambda letter: letter[0].upper(), turned)
    return written if written.endswith(("?", ".")) else f"{written}?"


def is_plain(question: str) -> bool:
    """Not about the asker, not for a yes or a way to do something, and not bare keywords."""
    is_personal = any(match["person"] for match in _FIRST_PERSON.finditer(question.replace("’", "'")))
    return bool(_ASKING.search(question)) and not is_personal and not _YES_NO_OR_HOW_TO.search(question)


def has_background(question: str) -> bool:
    """As in "My laptop broke. How do I borrow one?", where a passage that answers leaves half the words unmet."""
    return bool(_BACKGROUND.search(question))
