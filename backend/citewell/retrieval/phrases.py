"""Just enough English grammar to tell what a question is about. Verbs are known by a short list and by their place."""

from dataclasses import dataclass
from itertools import groupby

import regex

from citewell.knowledge.terms import codes_in


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ASKING = _set("what which who whom whose when where why how")
DO = _set("do does did can could will would should shall must may might")
AUXILIARIES = DO | _set("is are was were am be been being has have had")
DETERMINERS = _set("a an the my our your its their his her")
PREPOSITIONS = _set(
    """of in on at for to from by with without about after before during into over under between through than as per
    within outside until since"""
)
CONJUNCTIONS = _set("and or but if when while because unless once whether where")
SUBJECT_PRONOUNS = _set("i we you they he she")
GRAMMAR = ASKING | AUXILIARIES | DETERMINERS | PREPOSITIONS | CONJUNCTIONS | SUBJECT_PRONOUNS
GRAMMAR |= _set(
    """it me us them him this that these those there here one ones any some each every all both other another else
    more most less much many long often far soon early late big large heavy fast old not no yes so then also too still
    just only ever again now exactly usually really actually up out back such same anything something anyone someone
    please thanks thank ok okay hi hello hey great good cool"""
)
VAGUE_VERBS = _set(
    """get gets need needs take takes cost costs weigh weighs last lasts apply applies qualify qualifies contact ask
    tell know find happen happens mean means approve approves decide decides start starts end ends include includes
    included required allowed available eligible due"""
)
"""A question with no other words than these and ASPECTS has left its subject out."""
VERBS = VAGUE_VERBS | _set(
    "go goes come comes make makes give gives use uses want say says offer offers provide provides see work works"
)
ASPECTS = _set(
    """price cost fee rate amount warranty guarantee weight size dimension height width length depth capacity speed
    colour color battery life resolution specification spec feature model version manufacturer availability stock
    deadline duration date limit maximum minimum cap exception requirement condition eligibility process procedure
    step rule policy form link address location floor phone number owner name status period catch difference detail
    example reason"""
)
"""What is asked about a subject, rather than a subject."""
UNITS = _set("minute hour day week month year time people money")

_WORD = regex.compile(r"\w+(?:[-./'’]\w+)*")
_CLITIC = regex.compile(r"(?:n['’]t|['’](?:s|m|re|ve|ll|d))$")
_IRREGULAR = {"ca": "can", "wo": "will", "whats": "what", "im": "i"}
_PREDICATE = regex.compile(r"\w{2,}[^e]ed|paid|made|held|kept|taken|given|open|free")
_LINKS = _set("of in at for on")


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    opens_sentence: bool
    follows_pause: bool

    @property
    def key(self) -> str:
        """In lower case, without 's or n't. An acronym such as IT or US keeps its capitals, and so is no pronoun."""
        if self.text in {"IT", "US", "WHO"}:
            return self.text
        bare = _CLITIC.sub("", self.text.lower())
        return _IRREGULAR.get(bare, bare)

    @property
    def is_name(self) -> bool:
        capitalised = not self.text[1:].islower() if self.opens_sentence else True
        return self.key not in GRAMMAR and ((capitalised and self.text[0].isupper()) or bool(codes_in(self.text)))

    @property
    def is_plural(self) -> bool:
        return self.text.endswith("s") and not self.text.endswith(("ss", "us", "'s", "’s"))

    def among(self, nouns: frozenset[str]) -> bool:
        return not nouns.isdisjoint({self.key, self.key.removesuffix("s"), regex.sub("ies$", "y", self.key)})


Phrase = list[Word]


@dataclass(frozen=True)
class Subject:
    text: str
    words: Phrase


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    for match in _WORD.finditer(text):
        gap = set(text[words[-1].end : match.start()]) if words else {"."}
        words.append(Word(match[0], match.start(), match.end(), bool(gap & set(".?!")), bool(gap & set(".?!,;:"))))
    return words


def noun_phrases(words: list[Word]) -> list[Phrase]:
    phrases = []
    for is_noun, run in groupby(range(len(words)), key=lambda place: _may_be_noun(words, place)):
        places = list(run)
        phrase = [words[place] for place in places] if is_noun else []
        before = [word.key for word in words[: places[0]] if word.key not in DETERMINERS][-1:]
        verb_follows = any(word.key in VERBS | AUXILIARIES for word in words[places[-1] + 1 :])
        # "does the scanner fold", "is the leave paid"
        if len(phrase) > 1 and not phrase[-1].is_name:
            is_verb = not DO.isdisjoint(before) and not verb_follows and phrase[-1].text.isalpha()
            phrase = phrase[:-1] if is_verb or _PREDICATE.fullmatch(phrase[-1].key) else phrase
        if phrase:
            phrases.append(phrase)
    return phrases


def subject_of(text: str) -> Subject | None:
    """The most specific noun phrase, with those that it links to: "the health unit in the Denver office"."""
    words = words_of(text)
    chains: list[Phrase] = []
    for phrase in filter(None, map(_without_aspects, noun_phrases(words))):
        gap = [word.key for word in words if chains and chains[-1][-1].end < word.start < phrase[0].start]
        if gap and gap[0] in _LINKS and DETERMINERS.issuperset(gap[1:]) and not codes_in(said(text, phrase)):
            chains[-1] += phrase
        else:
            chains.append(phrase)
    if not chains:
        # "How do I resign?" is about its verb.
        telling = [word for word in words if word.key not in GRAMMAR | VERBS and not word.among(ASPECTS | UNITS)]
        return Subject(said(text, telling), telling) if telling else None
    best = max(
        chains, key=lambda chain: (bool(codes_in(said(text, chain))), len(chain) + any(w.is_name for w in chain) / 2)
    )
    determiner = word_before(words, best[0])
    article = "the " if determiner and determiner.key in DETERMINERS else ""
    return Subject(article + regex.sub("['’]s$", "", said(text, best)), best)


def said(text: str, phrase: Phrase) -> str:
    return text[phrase[0].start : phrase[-1].end]


def word_before(words: list[Word], word: Word) -> Word | None:
    place = words.index(word)
    return words[place - 1] if place else None


def _may_be_noun(words: list[Word], place: int) -> bool:
    word, previous = words[place], words[place - 1].key if place else ""
    if word.key in GRAMMAR:
        return False
    if word.is_name or previous in DETERMINERS:
        return True
    if place and previous in SUBJECT_PRONOUNS | {"to", "who", "it"} and words[place - 1].text.lower() == previous:
        return False
    return word.key not in VERBS


def _without_aspects(phrase: Phrase) -> Phrase:
    while phrase and phrase[-1].among(ASPECTS | UNITS):
        phrase = phrase[:-1]
    return phrase
