"""The admin's synonym map."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from citewell.core.text import storable
from citewell.knowledge.terms import fold, words_in

MAX_SYNONYMS = 12
"""More would crowd the question out of the models' windows."""


def synonyms_for(question: str, synonyms: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """Phrases match by whole words, whatever their case, accents or endings."""
    if not synonyms:
        return ()
    words = _spaced(question)
    found = {
        fold(synonym): storable(synonym)
        for phrase, alternatives in synonyms.items()
        if (wanted := _spaced(phrase)).strip() and wanted in words
        for synonym in alternatives
        if _spaced(synonym) not in words
    }
    return tuple(found.values())[:MAX_SYNONYMS]


@lru_cache(maxsize=10_000)
def _spaced(text: str) -> str:
    return f" {' '.join(words_in(text))} "
