"""Search terms for languages other than English.

A passage in such a language keeps its plain terms, and gains others that are tagged with the language. A question is
stemmed in each language that it may be in, and the tags let each stem meet only passages in its own. So a wrong guess
on either side loses the stemming and nothing else, and English passages are not touched.

What `DocumentTerms` returns is stored, so a change to it needs a migration that queues the job in `restemming.py`.
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex
import Stemmer

from citewell.knowledge.terms import MAX_TERM_LENGTH, SPACED_LETTER, content_terms, fold, index_terms
from citewell.models.function_words import FUNCTION_WORDS
from citewell.models.language import is_english, is_function_word, language_of, possible_languages

_WORD = regex.compile(rf"(?V1){SPACED_LETTER}+")
_WHOLE_WORD = regex.compile(rf"(?V1)(?<![0-9]){SPACED_LETTER}++(?:['’]{SPACED_LETTER}++)*+(?![0-9])")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Snowball has none for these, so they are matched by their words' beginnings alone.
_WITHOUT_STEMMER = frozenset({"uk"})
_COMPOUNDING = frozenset({"da", "de", "et", "fi", "hu", "nl", "no", "sv"})
# With no dictionary to split by, the two ends of a word stand for its parts: "Urlaub" shares its beginning with
# "Urlaubstage", and its end with "Jahresurlaub".
_END_LETTERS = 5
_MAX_ASKED_WORDS = 64
_TAG_ENDS = frozenset(":<>")
_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")


@dataclass(frozen=True)
class AskedWord:
    """A word of a question, as the terms that a passage may hold it by."""

    plain: str
    stems: Sequence[str] = ()
    ends: Sequence[str] = ()


class DocumentTerms:
    """The terms of one document's passages, given in their order."""

    def __init__(self) -> None:
        self._language: str | None = None

    def of(self, passage: str) -> list[str]:
        return terms_in(passage, self.language_of_next(passage))

    def language_of_next(self, passage: str) -> str | None:
        self._language = language_of(passage, before=self._language)
        return self._language


def terms_in(text: str, language: str | None) -> list[str]:
    terms = index_terms(text)
    if language:
        forms = _forms_in(language)
        terms += (term for word in _WORD.findall(_composed(text)) for term in forms(word))
    return terms


def is_tagged(term: str) -> bool:
    """Such a term repeats a word that a plain term stands for, and so adds nothing to a passage's length."""
    return term[2:3] in _TAG_ENDS


def search_terms(question: str) -> list[str]:
    forms = (term for word in asked_words(question) for term in (word.plain, *word.stems, *word.ends))
    return list(dict.fromkeys(forms))


def asked_words(question: str) -> list[AskedWord]:
    """Without function words, unless it has nothing else, as in "to be or not"."""
    question = _composed(question)
    languages = [] if _UNSPACED_SCRIPT.search(question) else possible_languages(question)
    asked = {term: AskedWord(term) for term in content_terms(question)}
    stemmers = [_forms_in(language) for language in languages]
    # Only with a sign of another language, or "die casting" and "MIT licence" would lose a word.
    spoken = languages[0] if languages and not is_english(question) else None
    for token in _WHOLE_WORD.findall(question)[:_MAX_ASKED_WORDS] if languages else ():
        term = "".join(index_terms(token)[:1])
        # "l'employé" is two words.
        parts = [part for part in _WORD.findall(token) if not (spoken and _is_grammar(part, spoken, question))]
        if not parts:
            asked.pop(term, None)
        elif term in asked:
            forms = [terms for stemmer in stemmers if (terms := stemmer(max(parts, key=len)))]
            asked[term] = AskedWord(term, [each[0] for each in forms], [end for each in forms for end in each[1:]])
    return list(asked.values()) or [AskedWord(term) for term in dict.fromkeys(index_terms(question))]


def _is_grammar(word: str, language: str, question: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper() and not question.isupper()
    return is_function_word(word, language) and not is_acronym


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def _forms_in(language: str) -> Callable[[str], list[str]]:
    """Gives a word's stem, then its ends. Accents go only after stemming, because the rules name them."""
    stemmer = None if language in _WITHOUT_STEMMER else Stemmer.Stemmer(language, 0)

    def forms(word: str) -> list[str]:
        word = word.lower()
        if word in FUNCTION_WORDS[language] or len(word) > MAX_TERM_LENGTH:
            return []
        stem = fold(stemmer.stemWord(word) if stemmer else word)
        terms = [f"{language}:{stem}"]
        if len(whole := fold(word)) >= _END_LETTERS:
            terms.append(f"{language}<{whole[:_END_LETTERS]}")
        if language in _COMPOUNDING and len(stem) >= _END_LETTERS:
            terms.append(f"{language}>{stem[-_END_LETTERS:]}")
        return terms

    return forms
