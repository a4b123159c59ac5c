"""The reader learnt on plain questions of fact, such as "When was the bridge built?", and people seldom ask so."""

import re

# The first alternative passes over a numeral, as in "after World War I".
_FIRST_PERSON = re.compile(
    r"(?<=[\w,] )[A-Z]\w+ I\b(?!['’])|(?<![\w./-])(?P<person>[Ii]|[Mm]y|[Mm]e|myself)(?![\w/-]|\.\w)"
)
_ASKING = re.compile(r"\b(?:whats?|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)
_YES_NO_OR_HOW_TO = re.compile(
    r"(?:^|[.?!] )(?:(?:can|could|do|does|did|is|are|will|should|may|must)\b|how (?:to|do (?:we|you))\b)", re.IGNORECASE
)
# A sentence of three words or more, so neither "Hi!" nor "St. Louis".
_BACKGROUND = re.compile(r"\S \S+ [a-z]\w+[.!] +\S")


def is_plain(question: str) -> bool:
    """Not about the asker, not for a yes or a way to do something, and not bare keywords."""
    is_personal = any(match["person"] for match in _FIRST_PERSON.finditer(question))
    return bool(_ASKING.search(question)) and not is_personal and not _YES_NO_OR_HOW_TO.search(question)


def has_background(question: str) -> bool:
    """As in "My laptop broke. How do I borrow one?", where a passage that answers leaves half the words unmet."""
    return bool(_BACKGROUND.search(question))
