"""Completing a fragment, such as "and the warranty?", from the question before it."""

from dataclasses import replace

import regex

from citewell.knowledge.terms import codes_in
from citewell.retrieval.phrases import (
    ASPECTS,
    CONJUNCTIONS,
    DETERMINERS,
    GRAMMAR,
    PREPOSITIONS,
    Phrase,
    Subject,
    Word,
    noun_phrases,
    said,
    word_before,
    words_of,
)

_PEOPLE = regex.compile(
    r"staff|interns?|parents?|fathers?|mothers?|spouses?|children|students?|managers?|supervisors?|contractors?"
    r"|consultants?|freelancers?|volunteers?|visitors?|guests?|customers?|members?|workers?|hires?|temps?|veterans?"
    r"|apprentices?|directors?|[\w-]*timers?|\w+(?:yee|nee|ree)s?"
)


def complete(fragment: str, previous: str, subject: Subject, last_fragment: str | None) -> str:
    """The fragment takes the place of its counterpart, or else names an aspect of the subject, or else narrows."""
    words, earlier = _words_inside(fragment), words_of(previous)
    opening, stem = words[0].key, previous.rstrip("?!. ")
    content = [word for word in words if word.key not in GRAMMAR]
    if opening in CONJUNCTIONS:
        condition = next((word for word in earlier[1:] if word.key == opening), None)
        return f"{stem[: condition.start].rstrip() if condition else stem} {fragment}?"
    if opening in PREPOSITIONS and (start := next((word for word in earlier if word.key == opening), None)):
        following = [phrase for phrase in noun_phrases(earlier) if phrase[0].start > start.start]
        # "and for students?" narrows "the price for the X200"; it does not replace the X200.
        if following and bool(codes_in(said(previous, following[0]))) == bool(codes_in(fragment)):
            return _swapped(previous, [start, following[0][-1]], fragment)

    bare = fragment[words[1].start :] if opening in PREPOSITIONS and len(words) > 1 else fragment
    if counterpart := _counterpart(content, bare, previous):
        determiner = word_before(earlier, counterpart[0])
        if determiner and determiner.key in DETERMINERS and words_of(bare)[0].key in DETERMINERS:
            counterpart = [determiner, *counterpart]
        return _swapped(previous, counterpart, bare)

    is_named = any(word.is_name for word in subject.words)
    is_people = bool(_PEOPLE.fullmatch(content[-1].key))
    if opening not in PREPOSITIONS and not is_people:
        if content[-1].among(ASPECTS) or opening in {"its", "their"} or (is_named and not content[0].is_name):
            return f"What {'are' if content[-1].is_plural else 'is'} the {said(fragment, content)} of {subject.text}?"
        if opening in DETERMINERS and subject.text in previous and subject.text.startswith("the "):
            return previous.replace(subject.text, fragment, 1)
        if content[-1].is_plural and subject.words[-1].is_plural and subject.text in previous:
            return previous.replace(subject.text, fragment, 1)

    if last_fragment:
        stem = stem.removesuffix(f" for {last_fragment}")
    return f"{stem} {fragment}?" if opening in PREPOSITIONS else f"{stem} for {fragment}?"


def _words_inside(fragment: str) -> list[Word]:
    """A fragment comes from the middle of a sentence, so even its first capital marks a name."""
    return [replace(word, opens_sentence=False) for word in words_of(fragment)]


def _counterpart(content: Phrase, fragment: str, previous: str) -> Phrase | None:
    """The phrase of the previous question that is of the fragment's kind."""
    phrases = noun_phrases(words_of(previous))
    head = content[-1]
    if codes_in(fragment) and (coded := [phrase for phrase in phrases if codes_in(said(previous, phrase))]):
        return [word for word in coded[0] if not word.among(ASPECTS)]
    if len(content) > 1 and not head.among(ASPECTS):
        for phrase in phrases:
            if shared := [word for word in phrase if word.among(frozenset({head.key, head.key.removesuffix("s")}))]:
                return [phrase[0], shared[0]]
    if _PEOPLE.fullmatch(head.key):
        return next((phrase for phrase in phrases if _PEOPLE.fullmatch(phrase[-1].key)), None)
    for is_of_kind in (_is_number, _is_name):
        if is_of_kind(content[0]):
            for phrase in reversed(phrases):
                if alike := list(filter(is_of_kind, phrase)):
                    return [alike[0], alike[-1] if is_of_kind(head) else phrase[-1]]
    return None


def _is_number(word: Word) -> bool:
    return word.text[0].isdigit()


def _is_name(word: Word) -> bool:
    return word.is_name


def _swapped(text: str, phrase: Phrase, replacement: str) -> str:
    possessive = "'s" if phrase[-1].text.endswith(("'s", "’s")) and not replacement.endswith(("'s", "’s")) else ""
    return text[: phrase[0].start] + replacement + possessive + text[phrase[-1].end :]
