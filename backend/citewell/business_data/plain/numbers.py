"""Amounts and ranges of them, as people type them."""

import re
from collections.abc import Iterator
from decimal import Decimal

from citewell.business_data.plain.senses import Number

_NAMES = "one two three four five six seven eight nine ten eleven twelve"
SMALL_NUMBERS = {name: number for number, name in enumerate(_NAMES.split(), 1)} | {"fifteen": 15, "twenty": 20}
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_NUMBER = re.compile(
    r"(?<![\w.,])(?P<minus>-)?(?P<sign>[$€£¥] ?)?"
    rf"(?:(?P<digits>\d{{1,3}}(?:,\d{{3}}){{1,6}}(?:\.\d{{1,9}})?|\d{{1,20}}(?:\.\d{{1,9}})?)(?![.,]?\d)"
    rf"|(?P<name>{'|'.join(SMALL_NUMBERS)}|an?(?= (?:hour|minute|day|thousand|million|dollar)\b))\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?P<currency> ?(?:[€£]|(?:dollars?|bucks|euros?|pounds?|usd|eur|gbp|(?P<cents>cents?))\b))?",
    re.IGNORECASE,
)
_AND = re.compile(r" ?(?:and|to|[-–]) ?", re.IGNORECASE)
_OPENS_RANGE = re.compile(r"\b(?:between|from) $", re.IGNORECASE)


def numbers_in(text: str) -> Iterator[tuple[int, int, Number]]:
    """Each with its place in the text."""
    earlier: tuple[re.Match[str], Number] | None = None
    for match in _NUMBER.finditer(text):
        number = _number(match)
        yield match.start(), match.end(), number
        if earlier and _AND.fullmatch(text, earlier[0].end(), match.start()):
            low = earlier[1]
            if opening := _OPENS_RANGE.search(text[: earlier[0].start()]):
                yield opening.start(), match.end(), Number(low.value, low.is_money or number.is_money, number.value)
        earlier = match, number


def _number(match: re.Match[str]) -> Number:
    value = Decimal(
        match["digits"].replace(",", "") if match["digits"] else SMALL_NUMBERS.get(match["name"].lower(), 1)
    )
    value *= _SCALES.get((match["scale"] or "").lower(), 1) * (-1 if match["minus"] else 1)
    return Number(value / 100 if match["cents"] else value, bool(match["sign"] or match["currency"]))
