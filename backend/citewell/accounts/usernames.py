"""Names that look the same are the same user."""

import unicodedata

import regex

from citewell.core.errors import InvalidInputError
from citewell.core.text import storable, typed

MAX_USERNAME_LENGTH = 200

_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Control}--\s]", regex.V1)
_WORD = regex.compile(r"[\p{Letter}\p{Mark}]+")
_LOOK_ALIKE_SCRIPTS = [regex.compile(rf"\p{{Script={name}}}") for name in ("Latin", "Cyrillic", "Greek")]


def normal_username(username: str) -> str:
    """Letter case, width, invisible characters and runs of spaces make no difference."""
    folded = unicodedata.normalize("NFKC", _UNSEEN.sub("", storable(username))).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def new_username(username: str) -> str:
    name = typed(normal_username(username), what="username", max_length=MAX_USERNAME_LENGTH)
    for word in _WORD.findall(name):
        if sum(bool(script.search(word)) for script in _LOOK_ALIKE_SCRIPTS) > 1:
            raise InvalidInputError(
                f"“{word}” mixes Latin, Cyrillic or Greek letters, so it could pass for another name. "
                "Type it in one alphabet."
            )
    return name
