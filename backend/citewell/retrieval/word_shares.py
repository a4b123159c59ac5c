"""How much of a question a text holds, in languages other than English."""

from collections.abc import Callable, Collection

import regex

from citewell.knowledge.stems import asked_words, is_tagged
from citewell.models.language import is_english
from citewell.retrieval.evidence import Query

_PART_CREDIT = 0.7
# In a few short documents no word is rare, and one that they lack would outweigh all that they hold.
_LEAST_WEIGHT = 2.0
_GRAMMAR_WEIGHT = 0.15
_PAIR_WEIGHT = 0.5

_HIRAGANA = regex.compile(r"\p{Hiragana}|何")
_HANGUL = regex.compile(r"\p{Hangul}+")
_HAN_PAIR = regex.compile(r"\p{Han}{2}")
_KOREAN_ASKING = regex.compile("며칠|몇|얼마|언제|어디|무엇|뭐|어떻|어떤|누구|누가|왜|있|없|하나|되나|됩니|합니|수$")


def is_foreign(passage: str, terms: Collection[str]) -> bool:
    """By its stored terms, which is quick."""
    return any(map(is_tagged, terms)) or not ("".join(terms).isascii() or is_english(passage))


class WordShares:
    def __init__(self, query: Query, rarity: Callable[[str], float]) -> None:
        self._words = asked_words(query.expanded)
        typed = asked_words(query.text) if query.synonyms else self._words
        self._typed = {word.plain for word in typed}
        self._rarity = rarity
        self._korean_stems = {word[:2] for word in _HANGUL.findall(query.expanded) if not _KOREAN_ASKING.match(word)}

    def share_in(self, held: Collection[str]) -> float:
        """From 0 to 1. Rare words count most, and a word of which only one end is held counts in part."""
        whole = found = 0.0
        for word in self._words:
            forms = (word.plain, *word.stems)
            rarity = min(map(self._rarity, forms))
            weight = self._weight_of(word.plain)
            # A synonym counts when held and costs nothing when not.
            if word.plain in self._typed:
                whole += weight * (_LEAST_WEIGHT + rarity)
            if any(form in held for form in forms):
                found += weight * (_LEAST_WEIGHT + rarity)
            elif ends := [self._rarity(end) for end in word.ends if end in held]:
                found += weight * _PART_CREDIT * (_LEAST_WEIGHT + min(rarity, max(ends)))
        return min(1.0, found / whole) if whole else 0.0

    def _weight_of(self, term: str) -> float:
        """Where terms are pairs of characters, many are only endings, or straddle two words."""
        if _HIRAGANA.search(term) or (_HANGUL.match(term) and term not in self._korean_stems):
            return _GRAMMAR_WEIGHT
        return _PAIR_WEIGHT if _HAN_PAIR.fullmatch(term) else 1.0
