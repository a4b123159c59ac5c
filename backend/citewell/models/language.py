"""Which language a text is in, and so whether an English-only model can judge it.

Statistical detectors guess wildly on queries of three words, such as "citrix vdi url". So a text counts as English
until its script or its function words show otherwise.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

import regex

from citewell.models.function_words import FUNCTION_WORDS

_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the of and to is are were be been what which who whom whose when where why how does did can could should
        would must have has had my our your their his its this that these those there with for from about at by on or
        not if it you we they many much long get any""",
    )
)
# Words that English shares, also as abbreviations ("was", "die", "war", "per", "la", "mit"), are in neither list.
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        """der das welchem wovon worüber wofür womit wodurch wozu woher wohin wieso weshalb wessen worauf woran woraus
        wogegen wen wem jedes jede dem den
        des ein eine einen einem einer und ist sind wird werden wurde wurden wie wer wo wann warum welche welcher
        welches welchen wieviel viele viel ich wir nicht von vom zum zur im auf aus bei nach gibt kann muss darf habe
        haben mein meine kostet lange sich auch oder zu le les une du et est sont que qui quel quelle quels quelles
        combien pourquoi quand je nous vous dans pour avec sur el las una del es cuantos cuantas cual como donde cuando
        quien por para tengo puedo hay il gli della di che sono quanti quanto quale qual dove posso uma quantos quem
        onde tem het een van zijn hoe hoeveel wat waar wanneer welke ik niet voor heb och att hur vad jag hvor hvad hva
        hvordan jeg ikke jak ile czy jest jaki gdzie nie kolik kde mikä kuinka nedir nerede bir apa berapa yang
        bagaimana untuk quando quante quali quais quantas cuanto cuanta waarom hvem hvilken vilken vilka kiedy jakie
        kdy milloin miten paljonko mikor hogyan mennyi hangi kapan siapa""",
    )
)
# Other languages' function words that terse English is also full of.
_SHARED = frozenset(
    re.findall(
        r"\w+",
        """a i s t d m e an am as at do he if in is it me my no of on or so to us was we all also per non pro con for
        had have man men min van ten over under door come car son met mine af""",
    )
)
_ENGLISH_TOO = _ENGLISH | _SHARED
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_SAMPLE = 2000
_MAX_OTHER_SCRIPT = 0.2
# Function words are a quarter of English prose. Fewer than this are titles and names.
_TELLING_SHARE = 0.08
_TELLING_WORDS = 4
_STRAY_SHARE = 0.04


def is_english(text: str) -> bool:
    words = _words(text)
    english = _english_in(words)
    # Capitals mark an abbreviation or a name ("EST", "Zürich"), which says nothing of the language around it.
    foreign = sum(
        (word.lower() in _FOREIGN and not word.isupper()) or (word.islower() and not word.isascii()) for word in words
    )
    letters = "".join(word for word in words if not word.isascii())
    other_script = sum(not letter.isascii() and "LATIN" not in unicodedata.name(letter, "") for letter in letters)
    if other_script > _MAX_OTHER_SCRIPT * sum(map(len, words)) or (other_script > 1 and not english):
        return False
    if foreign > english or english > _TELLING_WORDS * (foreign + 1):
        return foreign < english
    # "Wat is de prijs?" has a word that may be English, but more that are Dutch.
    uncapitalised = [
        word.lower() for place, word in enumerate(words) if word.islower() or (not place and word.istitle())
    ]
    votes, may_be_english = _votes(uncapitalised), sum(word.lower() in _ENGLISH_TOO for word in words)
    return not any(votes[language] > max(may_be_english, 1) for language in _telling_votes(uncapitalised))


def language_of(passage: str, *, before: str | None = None) -> str | None:
    """None for English, and for a language without a list of function words.

    A passage too bare to tell, such as a table, is in the language of the one `before` it.
    """
    words = _words(passage)
    english, seems_english = _english_in(words), is_english(passage)
    if seems_english and english >= _TELLING_SHARE * len(words) > 0:
        return None
    telling, votes = _telling_votes(words), _votes(words)
    likeliest = max(FUNCTION_WORDS, key=lambda each: (votes[each] + telling[each], each == before))
    enough = min(_TELLING_WORDS, max(1, _TELLING_SHARE * len(words))) if seems_english else 1
    is_told = telling[likeliest] >= enough and votes[likeliest] > max(english, _STRAY_SHARE * len(words))
    return likeliest if is_told else before


def possible_languages(question: str) -> list[str]:
    """Besides English, likeliest first. A few words seldom show their language, and then it may be any."""
    words = _words(question)
    votes = _votes(words)
    best = max(votes.values(), default=0)
    # Unless another language has all of its English words too, as Dutch has "is" and "of".
    if _english_in(words) and is_english(question):
        english = [word for word in words if word.lower() in _ENGLISH]
        return [language for language in _telling_votes(words) if _votes(english)[language] == len(english)]
    languages = sorted(FUNCTION_WORDS, key=lambda language: -votes[language])
    return languages if best < 2 else [language for language in languages if 2 * votes[language] >= best]


def is_function_word(word: str, language: str) -> bool:
    """Typed with its accents or without."""
    return language in _languages_by_word().get(word.lower(), ())


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text[:_SAMPLE]))


def _english_in(words: Iterable[str]) -> int:
    return sum(word.lower() in _ENGLISH for word in words)


def _votes(words: Iterable[str]) -> Counter[str]:
    languages = _languages_by_word()
    return Counter(language for word in words for language in languages.get(word.lower(), ()))


def _telling_votes(words: Iterable[str]) -> Counter[str]:
    """Each word once, since a form or a table may repeat one for other reasons."""
    distinct = {word.lower() for word in words if len(word) > 1 or not word.isascii()}
    return _votes(sorted(distinct - _ENGLISH_TOO))


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language, words in FUNCTION_WORDS.items():
        bare = {regex.sub(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+", "", unicodedata.normalize("NFD", w)) for w in words}
        for word in words | {unicodedata.normalize("NFC", each) for each in bare}:
            languages.setdefault(word, []).append(language)
    return languages
