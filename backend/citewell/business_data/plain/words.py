"""Questions, stored values and the names in a schema, cut into words that can be compared."""

from dataclasses import dataclass

import regex
import Stemmer

from citewell.knowledge.terms import fold

_TOKEN = regex.compile(r"\d+(?:[.,]\d+)*|[\p{L}\p{M}]+(?:['’][\p{L}]+)?|[&%]|[<>]=?|=")
_NAME_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\d+")
_CLITIC = regex.compile(r"'(?:s|re|ve|d|ll|m)$")
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "born": "birth", "&": "and"}
_IRREGULAR |= {word: word for word in ("series", "species", "news")}


@dataclass(frozen=True)
class Token:
    word: str
    """Folded."""
    start: int
    end: int


def tokens_of(text: str) -> list[Token]:
    return [Token(_word(match[0]), match.start(), match.end()) for match in _TOKEN.finditer(text)]


def name_words(name: str) -> list[str]:
    """`netAmountEUR` and `net_amount_eur` give the same three words."""
    return [fold(part) for part in _NAME_PART.findall(name)]


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 3 or word.endswith(("ss", "us", "is")) or not word.endswith("s"):
        return word
    if word.endswith("lves") and word != "valves":
        return word[:-3] + "f"
    if word.endswith("ies") and len(word) > 4 and not word.endswith(("ovies", "okies", "calories")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "tuses")) else word[:-1]


def plural(phrase: str) -> str:
    last = phrase.rpartition(" ")[2]
    if singular(last) != last or not last.isascii():
        return phrase
    if phrase.endswith("lf"):
        return phrase[:-1] + "ves"
    if regex.search(r"[^aeiou]y$", phrase):
        return phrase[:-1] + "ies"
    return phrase + ("es" if phrase.endswith(("s", "x", "ch", "sh")) else "s")


def value_key(words: list[str]) -> str:
    return " ".join(map(singular, words))


def name_key(words: list[str]) -> str:
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords([singular(word) for word in words])
    return " ".join(stems)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


def _word(text: str) -> str:
    word = text.lower() if text.isascii() else fold(text)
    if "'" not in word:
        return word
    return "not" if word.endswith("n't") else _CLITIC.sub("", word).replace("'", "")
