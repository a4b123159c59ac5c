"""Which of an answer's choices a typed reply means."""

import unicodedata
from collections.abc import Sequence

from citewell.core.results import Choice


def chosen(reply: str, choices: Sequence[Choice]) -> Choice | None:
    """By its label, or else its number. A label can be a number too, such as a year."""
    by_label = (choice for choice in choices if plain(choice.label) == plain(reply))
    by_number = (choice for number, choice in enumerate(choices, 1) if str(number) == plain(reply))
    return next(by_label, None) or next(by_number, None)


def plain(reply: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", reply).casefold().split()).strip(" .!。\"'")
