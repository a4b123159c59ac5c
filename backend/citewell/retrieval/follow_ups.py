"""Making a follow-up stand alone. A question with a subject of its own is left as it is."""

from collections.abc import Sequence

import regex

from citewell.knowledge.terms import codes_in
from citewell.models.language import is_english
from citewell.retrieval.evidence import Turn
from citewell.retrieval.fragments import complete
from citewell.retrieval.phrases import (
    ASKING,
    ASPECTS,
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    GRAMMAR,
    PREPOSITIONS,
    UNITS,
    VAGUE_VERBS,
    VERBS,
    Subject,
    Word,
    noun_phrases,
    said,
    subject_of,
    words_of,
)

MAX_FOLLOW_UP_LENGTH = 200
"""Characters. A longer question brings its own context."""
MAX_BORROWED_LENGTH = 400
MAX_TURNS = 20
_WORDS_OF_A_WHOLE_QUESTION = 4

_FRAGMENT = regex.compile(
    r"(?i)(?:(?:ok|okay|thanks|thank you|great|so|also|but|and|then)\W+){0,3}?"
    r"(?:(?:and\W+)?(?:what|how) about|(?:and\W+)?what(?= if\b)|and|same(?= for\b))\W+(?P<fragment>\w.*)"
)
_SPLIT_OFF = regex.compile(r"(?i)(?:[\s,]+(?:then|too|instead|please))?[\s?!.]*$")
_PRONOUNS = frozenset({"it", "they", "them", "he", "him", "she"})
_POSSESSIVES = frozenset({"its", "their", "his", "her"})
_POINTERS = frozenset({"this", "that", "these", "those"})
_JOINTS = CONJUNCTIONS | {"before", "after", "until", "since", "as", "that", "so", "say", "said"}
_HERE_AND_NOW = UNITS | {
    "quarter",
    "season",
    "morning",
    "weekend",
    "summer",
    "winter",
    "company",
    "handbook",
    "who",
    "of",
}
_EMPTY_IT = regex.compile(
    r"(?i)it(?:['’]s)? (?:\w+ )?(?:takes?|costs?|ok|okay|fine|true|possible|allowed|necessary|required|mandatory|safe"
    r"|legal|acceptable|called|common|normal|better|best|worth|mean|matter)\b"
    r"(?: \w+){0,2}? (?:to|for|if|that|when)\b(?P<rest>.*)"
)
_FOREIGN_OPENING = regex.compile(
    r"(?i)^\W*(?:und|et|y|en voor|was ist mit|wie ist es mit|а)\s|^那|呢\W*$|^(?:では|じゃあ)|^\w{1,8}は\W*$"
)
_FOREIGN_PRONOUN = regex.compile(
    r"(?i)(?<!其)[它她他]|这个|這個|那个|那個|それ|その|그것|\b(?:dafür|davon|dazu|damit|dessen|cela|ça|eso)\b"
    r"|\b(?:er|es|das)\W*$"
)


def standalone(question: str, earlier: Sequence[Turn]) -> str:
    turns = [turn for turn in earlier[-MAX_TURNS:] if _says_something(turn.query)]
    if not turns or len(question) > MAX_FOLLOW_UP_LENGTH:
        return question
    last = turns[-1]
    previous = last.query[-MAX_BORROWED_LENGTH:]
    if not is_english(question) or not is_english(previous):
        return _with_context(question, turns)
    subject = _running_subject(turns)
    if subject is None:
        return question
    if fragment := _fragment(question):
        return complete(fragment, previous, subject, _fragment(last.asked[:MAX_FOLLOW_UP_LENGTH]))
    words = words_of(question)
    if _says_something(question) or any(word.key in ASKING | AUXILIARIES | {"more"} for word in words):
        return _with_reference_resolved(question, words, subject) or _with_subject_added(question, words, subject)
    return question


def _says_something(text: str) -> bool:
    """Thanks and greetings neither have a subject nor end one."""
    return any(word.key not in GRAMMAR for word in words_of(text[:MAX_BORROWED_LENGTH]))


def _running_subject(turns: Sequence[Turn]) -> Subject | None:
    """A subject lasts for as long as the questions go on borrowing it."""
    subject = None
    for turn in turns:
        if subject is None or turn.asked == turn.query or subject.text not in turn.query:
            subject = subject_of(turn.query[-MAX_BORROWED_LENGTH:])
    return subject


def _fragment(question: str) -> str | None:
    match = _FRAGMENT.fullmatch(" ".join(question.split()))
    if match is None:
        return None
    fragment = _SPLIT_OFF.sub("", match["fragment"])
    words = words_of(fragment)
    keys = [word.key for word in words]
    if not _says_something(fragment):
        return None
    if keys[0] in {"if", "when"} and keys[1] not in AUXILIARIES:
        # "What if I lose my badge?" is a whole question.
        return fragment if DETERMINERS.isdisjoint(keys) and _PRONOUNS.isdisjoint(keys) else None
    return fragment if (ASKING | AUXILIARIES | _PRONOUNS).isdisjoint(keys) else None


def _with_reference_resolved(question: str, words: list[Word], subject: Subject) -> str | None:
    for place, word in enumerate(words):
        before, after = words[:place], words[place + 1 :]
        start, rest = question[: word.start], question[word.start + len(word.key) :]
        if _shortens(subject, word, after):
            return start + subject.text + question[after[0].end :]
        if word.key in _POSSESSIVES and after and after[0].key not in GRAMMAR:
            if not _names_a_thing(before):
                return f"{start}{subject.text}'s{rest}"
        elif _refers_back(question, word, before, after) and not _has_antecedent(before, word):
            if not _can_be_replaced(word, after, subject):
                return _about(question, subject)
            return start + subject.text + regex.sub(r"^['’]s\b", " is", regex.sub(r"^ ones?\b", "", rest))
    return None


def _shortens(subject: Subject, word: Word, after: list[Word]) -> bool:
    """As "the printer" does "the Inkwell printer"."""
    if word.key not in _POINTERS | {"the"} or not after or after[0].key != subject.words[-1].key:
        return False
    goes_on = len(after) > 1 and after[1].key in {"of", "in", "for", "at"}
    return len(subject.words) > 1 and not goes_on and (len(after) == 1 or after[1].key in GRAMMAR | VERBS)


def _refers_back(question: str, word: Word, before: list[Word], after: list[Word]) -> bool:
    previous = before[-1].key if before else "and"
    if word.key == "it" and (empty := _EMPTY_IT.match(question, word.start)):
        # "How long does it take to get a badge?" leans on nothing; "How long does it take to arrive?" does.
        return not _names_a_thing(words_of(f"to {empty['rest']}")) and _PRONOUNS.isdisjoint(each.key for each in after)
    if word.key in _POINTERS and after and after[0].among(_HERE_AND_NOW):
        return False
    if word.key == "that" and after:
        return previous in AUXILIARIES | PREPOSITIONS
    if word.key == "there":
        return not after and previous not in AUXILIARIES
    if word.key == "one":
        return not after and previous not in GRAMMAR and not _names_a_thing(before)
    return word.key in _PRONOUNS | _POINTERS | {"her"}


def _has_antecedent(before: list[Word], pronoun: Word) -> bool:
    """In "Must my manager sign it?", "it" cannot be the manager; from an earlier clause, it can be."""
    clause = max(place for place, word in enumerate([*before, pronoun]) if word.follows_pause or word.key in _JOINTS)
    telling = [word for word in before if word.key not in GRAMMAR | VERBS]
    return _names_a_thing(before[:clause]) or len(telling) >= _WORDS_OF_A_WHOLE_QUESTION


def _can_be_replaced(word: Word, after: list[Word], subject: Subject) -> bool:
    if word.key in _POINTERS:
        return not after or after[0].key in GRAMMAR | VERBS
    # "They" are often the people behind the subject.
    return subject.words[-1].is_plural if word.key == "they" else word.key != "there"


def _names_a_thing(words: list[Word]) -> bool:
    return any(not word.among(ASPECTS | UNITS) for phrase in noun_phrases(words) for word in phrase)


def _with_subject_added(question: str, words: list[Word], subject: Subject) -> str:
    content = [word for word in words if word.key not in GRAMMAR]
    is_vague = all(word.among(ASPECTS) or word.key in VAGUE_VERBS for word in content)
    is_clipped = len(content) == 1 and len(words) <= 3 and (words[0].key == "which" or content[0].among(UNITS))
    if not is_vague and not is_clipped:
        return question
    if words[-1].among(ASPECTS) and any(word.key == "the" for word in words):
        return f"{said(question, words)} of {subject.text}?"
    return _about(question, subject)


def _about(question: str, subject: Subject) -> str:
    return f"{question.rstrip('?!. ')} ({subject.text})?"


def _with_context(question: str, turns: Sequence[Turn]) -> str:
    """Without a language's grammar, the most that can be done is to put the earlier subject beside the question."""
    if codes_in(question) or not (_FOREIGN_OPENING.search(question) or _FOREIGN_PRONOUN.search(question)):
        return question
    opening = next((turn for turn in reversed(turns) if turn.asked == turn.query), turns[0])
    context = opening.query[-MAX_BORROWED_LENGTH:]
    codes = [code for code in regex.findall(r"[A-Za-z0-9][-A-Za-z0-9]*", context) if codes_in(code)]
    return f"{question} ({' '.join(codes) or context})"
