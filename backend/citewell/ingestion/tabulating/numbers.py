"""A number as people write it."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from citewell.core.notation import DecimalMark

_LONGEST = 60
_MOST_DIGITS = 15
"""A float holds no more, and a longer whole number is an identifier."""
_PHONE_DIGITS = 9
_CURRENCY = (
    r"(?:US|CA?|AU?|NZ|HK|MX|R|S)?\$|[£¥元円\u20a0-\u20c0]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
    "|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|AED"
)
_WRITTEN = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<unit>{_CURRENCY})? ?(?P<sign>[-+(]?)(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)"
    rf"(?P<power>[eE][-+][0-9]{{1,3}})?(?P<closed>[-)]?) ?(?P<after_unit>%|{_CURRENCY})?(?P<after>[-)]?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>0?|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{gap}' ])(?:[0-9]{{3}}(?P=gap))*[0-9]{{3}}"
        rf"|[1-9][0-9]?(?:{gap}[0-9]{{2}})+{gap}[0-9]{{3}})(?:{point}(?P<fraction>[0-9]+))?"
    )
    for mark, point, gap in (("point", r"\.", ","), ("comma", ",", r"\."))
}
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}")
_LOOKALIKES = str.maketrans("−–’", "--'")


class Stored(str):
    """A workbook's own number or date, as Python writes it. No notation applies to it."""

    __slots__ = ()


class Number(NamedTuple):
    value: int | float
    unit: str = ""


def read_number(text: str, mark: DecimalMark) -> Number | None:
    """15% is 0.15, as in a spreadsheet. What only looks like a number, such as 00731, is none."""
    if isinstance(text, Stored):
        return _stored(text)
    if text.isascii() and text.isdigit():
        return Number(int(text)) if len(text) <= _MOST_DIGITS and (text[0] != "0" or text == "0") else None
    if mark == "point" and _PLAIN.fullmatch(text):
        return Number(float(text))
    written = len(text) <= _LONGEST and _WRITTEN.fullmatch(unicodedata.normalize("NFKC", text).translate(_LOOKALIKES))
    if not written or not (digits := _DIGITS[mark].fullmatch(written["digits"])):
        return None
    signs = written["before"] + written["sign"] + written["closed"] + written["after"]
    whole, fraction = re.sub(r"\D", "", digits["whole"]) or "0", digits["fraction"]
    unit = (written["unit"] or "") + (written["after_unit"] or "")
    is_whole = fraction is None and not written["power"] and unit != "%"
    if signs not in ("", "+", "-", "()") or (is_whole and len(whole) > _MOST_DIGITS):
        return None
    if signs == "+" and is_whole and len(whole) >= _PHONE_DIGITS:
        return None
    value = Decimal(f"{'-' * (signs in ('-', '()'))}{whole}.{fraction or 0}{written['power'] or ''}")
    return Number(int(value) if is_whole else float(value / 100 if unit == "%" else value), unit)


def _stored(text: str) -> Number | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return Number(int(value) if value.is_integer() and abs(value) < 2**53 else value)
