"""Finding personal data by its shape and check digits, in a whole text or in a stream."""

from collections.abc import Callable

import regex

_SPACE = "[ \u00a0\u202f]"
_GAP = "[- \u00a0\u202f]"
_WORD = r"\p{Latin}\p{Cyrillic}\p{Greek}0-9"
_LOCAL = rf"{_WORD}._%+'\-"
_START = r"(?<![A-Za-z0-9]|[A-Za-z0-9]-|[0-9][.,])"
_END = r"(?![A-Za-z0-9]|[.,][0-9])"

_EMAIL = rf"(?<![{_WORD}])[{_WORD}][{_LOCAL}]{{0,63}}+@(?:[{_WORD}-]{{1,63}}+\.){{1,8}}[{_WORD}]{{2,24}}"
_IBAN = rf"{_START}[A-Z]{{2}}[0-9]{{2}}(?:{_SPACE}?[A-Z0-9]{{4}}){{2,7}}(?:{_SPACE}?[A-Z0-9]{{1,3}})?(?![A-Za-z0-9])"
_CARD = rf"{_START}[2-6][0-9]{{3}}(?:[0-9]{{9,15}}|(?:{_GAP}[0-9]{{4}}){{3}}|{_GAP}[0-9]{{6}}{_GAP}[0-9]{{4,5}}){_END}"
_US_ID = rf"{_START}(?!000|666|9)[0-9]{{3}}-[0-9]{{2}}-[0-9]{{4}}{_END}"
_UK_ID = rf"{_START}[A-CEGHJ-PR-TW-Z]{{2}}(?:{_SPACE}?[0-9]{{2}}){{3}}{_SPACE}?[A-D]{_END}"
_CHINESE_ID = rf"{_START}[1-9][0-9]{{16}}[0-9Xx]{_END}"
_SPANISH_ID = rf"{_START}[0-9]{{8}}-?[A-Z]{_END}"
_INTERNATIONAL = rf"\+[1-9](?:(?:{_GAP}|\.)?(?:[0-9]|\([0-9]{{1,4}}\))){{7,14}}"
_AMERICAN = rf"(?:1-)?(?:\([2-9][0-9]{{2}}\){_SPACE}?|[2-9][0-9]{{2}}[-.])[0-9]{{3}}[-.][0-9]{{4}}"
_CHINESE_MOBILE = rf"1[3-9][0-9]{_GAP}?[0-9]{{4}}{_GAP}?[0-9]{{4}}"
_DATE = r"[0-9]{2}[-/][0-9]{2}[-/][0-9]{2}|[0-9]{4}-[0-9]{4}(?![-0-9])"
_NATIONAL = rf"(?!{_DATE})(?:\(0[1-9][0-9]{{0,3}}\)|0[1-9])(?:(?:{_GAP}|/)?[0-9]){{7,10}}"
_PHONE = rf"{_START}(?:{_INTERNATIONAL}|{_AMERICAN}|{_CHINESE_MOBILE}|{_NATIONAL}){_END}"

# No pattern above matches, or looks, across the end of this.
_LAST_BREAK = regex.compile(rf"(?r)[^{_LOCAL}@(),/ \u00a0\u202f]|(?<=[^A-Z0-9)]){_SPACE}")


_HIDDEN_ID = "(hidden id)"


def _luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _chinese_check(number: str) -> bool:
    values = [10 if each in "Xx" else int(each) for each in reversed(number)]
    return sum(value << place for place, value in enumerate(values)) % 11 == 1


def _spanish_check(number: str) -> bool:
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number[:8]) % 23] == number[-1]


def _hide_iban(match: regex.Match[str]) -> str:
    """A word in capitals may follow the number, and look like its last group."""
    found = match[0]
    for end in range(len(found), 14, -1):
        if found[end - 1].isalnum() and not found[end : end + 1].isalnum():
            plain = "".join(found[:end].split())
            if len(plain) >= 15 and int("".join(str(int(each, 36)) for each in plain[4:] + plain[:4])) % 97 == 1:
                return "(hidden account)" + found[end:]
    return found


def _hide(label: str, is_valid: Callable[[str], bool] = bool) -> Callable[[regex.Match[str]], str]:
    return lambda match: label if is_valid(match[0]) else match[0]


_KINDS = [
    (regex.compile(pattern), hide)
    for pattern, hide in (
        (_EMAIL, _hide("(hidden e-mail)")),
        (_IBAN, _hide_iban),
        (_CHINESE_ID, _hide(_HIDDEN_ID, _chinese_check)),
        (_CARD, _hide("(hidden card)", _luhn)),
        (_US_ID, _hide(_HIDDEN_ID)),
        (_UK_ID, _hide(_HIDDEN_ID)),
        (_SPANISH_ID, _hide(_HIDDEN_ID, _spanish_check)),
        (_PHONE, _hide("(hidden phone)")),
    )
]


def mask(text: str) -> str:
    for pattern, hide in _KINDS:
        text = pattern.sub(hide, text)
    return text


class StreamMask:
    """Gives what `mask` would give for the whole, holding back only what may yet turn out to be personal."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        overlap = self._held[-1:]
        found = _LAST_BREAK.search(overlap + piece)
        self._held += piece
        if found is None:
            return ""
        cut = len(self._held) - len(overlap + piece) + found.end()
        ready, self._held = self._held[:cut], self._held[cut:]
        return mask(ready)

    def flush(self) -> str:
        ready, self._held = self._held, ""
        return mask(ready)
