"""Mends a question's typing slips from the passages that its other words found."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from citewell.db.connection import Database
from citewell.knowledge.access import AccessScope
from citewell.knowledge.index import term_counts
from citewell.knowledge.terms import index_terms, passage_text
from citewell.models.language import is_english
from citewell.models.registry import Models
from citewell.models.tokens import token_counter
from citewell.retrieval.evidence import Hit, Query

# In lower case, and no part of a code or an address. A shorter word has too many neighbours.
_PLAIN_WORD = re.compile(r"(?<![\w'’@./-])[a-z]{5,30}(?![\w'’@/-]|\.\w)")
# Meier is not Meyer, but a long name is unlikely to have a twin.
_SPELLING = re.compile(r"\b(?:[a-z]{4,}|[A-Za-z]{8,})\b")
_MAX_WORDS = 40

_counter_for = lru_cache(maxsize=1)(token_counter)


async def mended(database: Database, models: Models, query: Query, hits: Sequence[Hit], scope: AccessScope) -> Query:
    """A word is a slip only if neither a visible passage nor the default embedder's vocabulary has it."""
    passages = "\n".join(passage_text(hit.heading, hit.text) for hit in hits)
    if not (meant := near_misses(query.text, passages)) or not is_english(query.text):
        return query
    terms = {word: term for word in meant for term in index_terms(word)}
    async with database.session() as session:
        holders = await term_counts(session, list(terms.values()), scope)
    if not (unheld := [word for word, term in terms.items() if not holders[term]]):
        return query
    count_tokens = await asyncio.to_thread(_counter_for, str((await models.default_budget()).tokenizer_file))
    slips = {word: meant[word] for word in unheld if count_tokens(word) > 1}
    return replace(query, text=_PLAIN_WORD.sub(lambda word: slips.get(word[0], word[0]), query.text))


def near_misses(question: str, passages: str) -> dict[str, str]:
    """For each word that the passages lack, their commonest word that is one slip away."""
    spellings = Counter(map(str.lower, _SPELLING.findall(passages)))
    held = set(re.findall(r"\w+", passages.lower()))
    found = {}
    for word in _PLAIN_WORD.findall(question)[-_MAX_WORDS:]:
        if word not in held and (near := [each for each in spellings if _is_one_slip(word, each)]):
            found[word] = max(near, key=spellings.__getitem__)
    return found


def _is_one_slip(typed: str, word: str) -> bool:
    """A letter changed, added or dropped, or two swapped. The first letter is seldom wrong, and often the meaning."""
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 1:
        return False
    while typed and typed[0] == word[:1]:
        typed, word = typed[1:], word[1:]
    return typed[1:] in {word, word[1:]} or typed == word[1:] or typed[:2][::-1] + typed[2:] == word
