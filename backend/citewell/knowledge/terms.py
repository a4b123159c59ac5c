"""Text into search terms.

What `index_terms` returns is stored, so a change to it needs a migration that rebuilds `chunks.terms`.
The other functions read questions, and may change freely.
"""

import hashlib
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import Stemmer

MAX_TERM_LENGTH = 48
_MAX_CODE_LENGTH = 80
_MAX_CJK_WORD = 4

STOP_WORDS = frozenset(
    regex.findall(
        r"\S+",
        """a about am an and any are aren't as at be been being but by can can't could did didn't do does doesn't don't
        for from had has have he her here him his how i i'd i'll i'm i've if in into is isn't it its me might my of on
        or our please shall she should so some than that the their them then there these they they're this those to
        us was we we're were what when where which who whom whose why will with would you you're your""",
    )
)

# Scripts written without spaces between words, and Korean, whose particles cling to the word.
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{M}\p{Nl}]]"
SPACED_LETTER = rf"[[\p{{L}}\p{{M}}]--{_UNSPACED}]"
_WORD = rf"[{SPACED_LETTER}0-9]+"
_TOKEN = regex.compile(
    rf"(?V1)({_UNSPACED}+)|{_WORD}(?:(?:[-_/.']|(?<=\d),(?=\d{{3}}(?!\d))){_WORD})*(?:\+\+|#(?!\w))?"
)
_PART = regex.compile(r"\d+(?:\.\d+)*|[^-_/.\d]+")
_PHRASE_WORD = regex.compile(rf"(?V1){_UNSPACED}|{SPACED_LETTER}+[+#]*|[0-9]+")
_HAN = regex.compile(r"\p{Han}")
_SPACED_CODE = regex.compile(
    r"(?<![A-Za-z0-9])(?!(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD) )"
    r"([A-Z]{2,5}|[b-df-hj-np-tv-xz]{2,3}) (?!(?:19|20)\d\d\b)(?=\d{3})"
)
# Optional marks only: the vowel signs of Hindi and the voicing marks of Japanese tell words apart.
_OPTIONAL_MARKS = regex.compile(
    r"(?V1)(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+|[\p{Default_Ignorable_Code_Point}\u0640--\u200b]"
)
_OTHER_DIGIT = regex.compile(r"(?V1)[\d--0-9]")
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("’‘ʼ´", "'")
    | dict.fromkeys("™℠", " ")
    | dict(zip("øØłŁđĐıёЁ", "oOlLdDiеЕ", strict=True))
    | {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
)
# The script picks the stemmer, because a short question does not show its language.
_STEMMED_SCRIPT = regex.compile(r"(?P<english>[a-z])|(?P<russian>\p{Cyrillic})|(?P<hindi>\p{Devanagari})")

_CJK_GRAMMAR = regex.compile(
    r"请问|請問|告诉我|为什么|為什麼|什么|什麼|怎么样|怎么|怎麼|怎样|如何|多少|多久|哪里|哪裡|哪些|哪个|是否|[吗嗎呢哪谁誰是]"
    r"|(?<!目)的(?![士确])|了(?!解)|について|教えて|ください|何?ですか|ますか|とは|いくら"
    r"|(?<=[\p{Han}\p{Katakana}ー])[のはがをにでと](?!\p{Hiragana})|(?<=\p{Han})は"
)
_NOT_A_CODE = regex.compile(
    r"[A-Za-z][a-z]{2,}-\d{1,2}s?"  # top-10, under-18s
    r"|(?i:(?:pre|mid|post|early|late)-\d{4}s?)"
    r"|(?i:(?:usd|eur|gbp|no\.|pp?\.)[\d.,]+)"
    r"|(?i:[\d.]+(?:am|pm)?-(?:to-)?[\d.]+(?:am|pm)?)"
)


def passage_text(heading: Sequence[str], text: str) -> str:
    """What is embedded, indexed and reranked."""
    return f"{' > '.join(heading)}\n{text}" if heading else text


def fold(text: str) -> str:
    """Without case, accents, ligatures or typographic variants."""
    return _plain(text).casefold()


def index_terms(text: str) -> list[str]:
    return _terms(_plain(text), skip_stop_words=False)


def content_terms(text: str) -> list[str]:
    return _terms(_CJK_GRAMMAR.sub(" ", _plain(text)), skip_stop_words=True)


def words_in(text: str) -> list[str]:
    """Stems in their order, for matching a phrase. In a script without spaces, each character is a word."""
    stemmer = Stemmer.Stemmer("english", 0)
    return [stemmer.stemWord(word) for word in _PHRASE_WORD.findall(fold(text))]


def lone_cjk_term(text: str) -> str | None:
    """The question's one word, if that is all that is left once its grammar is taken away."""
    runs = [match[1] for match in _TOKEN.finditer(_CJK_GRAMMAR.sub(" ", _plain(text)))]
    return str(runs[0]) if len(runs) == 1 and runs[0] and len(runs[0]) <= _MAX_CJK_WORD else None


def codes_in(text: str) -> set[str]:
    """Identifiers such as KV-4137 or X200, normalised. Quantities (10am, 30-day, 2nd) are not codes."""
    codes = set()
    for match in _TOKEN.finditer(_SPACED_CODE.sub(_join_spaced_code, _plain(text))):
        if len(match[0]) > _MAX_CODE_LENGTH or match[0].isalpha():
            continue
        # "X200-based" and "X200's" name the X200; "X200/X300" names two things.
        token = regex.sub(r"(?:-[a-z]{4,}|'\w+)+$", "", match[0])
        alternatives = token.split("/")
        if not all(_is_code(each) and regex.search(r"\d\d", each) for each in alternatives):
            alternatives = [token]
        codes |= {_whole(code.casefold()) for code in alternatives if _is_code(code)}
    return codes


def names_code(text: str, code: str) -> bool:
    """Whether the text holds the code, however punctuated, and not merely a longer one that begins the same."""
    parts = _PART.findall(_whole(fold(code)))
    # With a space allowed, "a 4-day week" would name A4.
    between = r"[-_/. ]?" if len("".join(parts)) > 3 else r"[-_/.]?"
    pattern = between.join("[-_/]?".join(map(regex.escape, part)) for part in parts)
    return bool(parts) and regex.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", fold(text)) is not None


def code_spellings(code: str) -> list[list[str]]:
    """A passage that names the code holds every term of one of these lists."""
    return [[_bounded(code)], [_bounded(part) for part in _PART.findall(code)]]


def _plain(text: str) -> str:
    if text.isascii():
        return text.replace("\x00", "")
    decomposed = unicodedata.normalize("NFKD", text.replace("\x00", "").translate(_PLAIN))
    composed = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed))
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), composed)


def _terms(text: str, *, skip_stop_words: bool) -> list[str]:
    # A stemmer is cheap to make, and not safe to share between threads.
    stemmers = {language: Stemmer.Stemmer(language, 0) for language in _STEMMED_SCRIPT.groupindex}
    # Capitals mark an acronym (IT, WHO), unless the writer uses nothing else.
    shouting = text.isupper()

    def stem(word: str) -> str:
        script = _STEMMED_SCRIPT.match(word)
        return str(stemmers[script.lastgroup].stemWord(word)) if script and script.lastgroup else word

    terms: list[str] = []
    for match in _TOKEN.finditer(_SPACED_CODE.sub(_join_spaced_code, text)):
        if match[1]:
            terms += _grams(match[1])
            continue
        token = match[0].casefold()
        if skip_stop_words and token.removesuffix("'s") in STOP_WORDS:
            acronym = len(token) > 1 and match[0].isupper() and not shouting
            if not acronym:
                continue
        if token.isalpha():
            terms.append(stem(token))
            continue
        token = token.removesuffix("'s").replace(",", "").replace("'", "")
        parts = _PART.findall(token)
        terms += map(stem, parts)
        terms += _joined(token, parts)
    return [_bounded(term) for term in terms if term]


def _grams(run: str) -> list[str]:
    """Overlapping pairs, and each Chinese character, since many are words by themselves."""
    if len(run) == 1:
        return [run]
    return [first + second for first, second in pairwise(run)] + _HAN.findall(run)


def _joined(token: str, parts: list[str]) -> Iterator[str]:
    """AB-1234/x.2 is also found as ab1234x2 and ab1234; e-mail as email; U.S. as us."""
    if len(parts) < 2:
        return
    if any(part[0].isdigit() for part in parts):
        pairs = [left + right for left, right in pairwise(parts) if right[0].isdigit() and not left[0].isdigit()]
        yield from dict.fromkeys([_whole(token), *pairs])
    elif len(parts[0]) <= 2:
        yield str(Stemmer.Stemmer("english", 0).stemWord("".join(parts)))


def _whole(token: str) -> str:
    # A dot between digits stays: v1.2 is not v12.
    return "".join(_PART.findall(token.replace(" ", "").replace(",", "")))


def _bounded(term: str) -> str:
    if len(term) <= MAX_TERM_LENGTH:
        return term
    return term[: MAX_TERM_LENGTH - 16] + hashlib.sha256(term.encode()).hexdigest()[:16]


def _join_spaced_code(match: regex.Match[str]) -> str:
    return match[0] if match[1].casefold() in STOP_WORDS else f"{match[1]}-"


def _is_code(token: str) -> bool:
    if not token.isascii() or _NOT_A_CODE.fullmatch(token):
        return False
    if regex.fullmatch(r"\d{3,}-[A-Z]{1,4}", token):
        return True
    has_letter_then_digit = regex.search(r"[A-Za-z][-_/.]?\d", token) is not None
    return has_letter_then_digit and (token[0].isalpha() or sum(map(str.isdigit, token)) >= 4)
