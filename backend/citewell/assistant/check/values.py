"""The numbers, amounts, dates and times in a text, whatever their format."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from citewell.assistant.check import vocabulary as words


@dataclass(frozen=True)
class Value:
    written: str
    readings: frozenset[str]
    """More than one where the format is ambiguous, as in 3/4/2024."""
    unit: str | None = None
    is_implied: bool = False
    """A source offers it, but a claim is not held to it: the 1 in "a year", the 12 months in "1 year"."""

    def is_among(self, others: Iterable["Value"]) -> bool:
        return any(
            self.readings & other.readings and (self.unit == other.unit or not self.unit or not other.unit)
            for other in others
        )

    def is_rival_of(self, other: "Value") -> bool:
        """Another amount of the same thing, or the same amount of another."""
        is_same_amount, is_same_unit = bool(self.readings & other.readings), self.unit == other.unit
        return bool(self.unit and other.unit) and is_same_amount != is_same_unit


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
_MONTH = rf"(?P<month>{_any_of(words.MONTHS)})(?![a-z])\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?(?![a-z0-9]|[:.,]\d\d(?!\d\d))"
_YEAR = r"(?:,? (?:de )?(?P<year>[12]\d{3})(?!\d))?"
_NUMBER_WORD = _any_of([*words.NUMBERS, *words.SCALES])
_DATES = (
    r"(?<!\d)(?P<year>[12]\d{3})[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?:t(?=\d)|(?!\d))",
    r"(?:(?P<year>[12]\d{3}) ?年 ?)?(?<!\d)(?P<month>[01]?\d) ?月 ?(?P<day>[0-3]?\d) ?[日号]",
    r"(?<![\d.])(?P<day>[0-3]?\d)(?:[-/]|(?P<dot>\.))(?P<month>[0-3]?\d)[-/.](?P<year>\d{4}|(?(dot)(?!)|\d\d))(?!\d)",
    rf"{_START}{_DAY}\.?(?: of | de |[ -]){_MONTH}{_YEAR}",
    rf"{_START}{_MONTH} (?:the )?{_DAY}{_YEAR}",
)
_TIMES = (
    r"(?<![\d:.,])(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap])\.?m(?![a-z])",
    r"(?<![\d:])(?P<hour>[012]?\d)[:h](?P<minute>[0-5]\d)(?::[0-5]\d)?(?!\d)",
    r"(?<![\d:.,])(?P<hour>[012]?\d)(?:\.(?P<minute>[0-5]\d))? ?(?:uhr|o'clock)",
    rf"{_START}(?:12 )?(?P<named>noon|midday|midnight){_END}",
)
_SERIAL = r"(?<![\d.])(?:\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|\d+(?:\.\d{1,2}(?!\d)){2,})(?!\d)"
_DIGITS = (
    r"(?P<sign>(?<![^\s($€£])-|minus )?"
    r"(?P<digits>[1-9]\d{0,2}(?P<group>[,.' ])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?(?!\d)"
    r"|\d+(?:,\d\d)+,\d{3}|\d+(?:[.,]\d+)?)"
    rf"(?:(?P<scale> ?(?:{_any_of(words.SCALES)}|bn)|[km]){_END}| ?(?P<myriad>[万億亿]))?"
)
_WORDS = rf"{_START}(?:{_NUMBER_WORD})(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_NUMBER_WORD})){{0,8}}{_END}"
_IMPLIED = rf"{_START}(?:{_any_of(words.LOOSE_NUMBERS)}){_END}|[一二两三四五六七八九十]{{1,3}}"
_UNIT_BEFORE = re.compile(rf"(?:(?<![a-z])|(?=\W))({_any_of(words.CURRENCIES)}) ?\Z")
_UNIT_AFTER = re.compile(
    r"\)?\+?(?: ?(?:-|to) ?\d[\d.,]*)?[ -]?(?:(?:business|working|work|calendar|paid|unpaid|annual|sick|leave|vacation"
    rf"|more|extra|full|us) ){{0,3}}({_any_of(words.UNITS)})(?![a-z])"
)
_CODE_BEFORE = re.compile(r"(?<![a-z])[a-z]{1,4}-\Z|[a-z]\Z")
_MAX_DIGITS = 28


def values_in(text: str) -> list[Value]:
    """Those that the text states."""
    return [value for value in values_offered(text) if not value.is_implied]


def values_offered(text: str) -> list[Value]:
    """Those that it states or implies."""
    text = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text)).replace("’", "'").lower()
    readers: list[tuple[str, Callable[[re.Match[str]], Iterator[Value]]]] = [
        *((pattern, _date) for pattern in _DATES),
        *((pattern, _time) for pattern in _TIMES),
        (_SERIAL, _serial),
        (_DIGITS, _digits),
        (_WORDS, _words),
        (_IMPLIED, _implied),
    ]
    values: list[Value] = []
    for pattern, read in readers:
        for match in re.finditer(pattern, text):
            values += read(match)
        text = re.sub(pattern, "#", text)
    return values


def respelt(text: str, others: Iterable[Value]) -> str:
    """With its values written as the others are. A small model takes "€349" to contradict "349 euros"."""
    spellings = {(other.readings, other.unit): other.written for other in others if not other.is_implied}
    for value in values_in(text):
        spelling = spellings.get((value.readings, value.unit))
        if spelling and value.unit != "calendar year":
            pattern = rf"(?<![\w.,]){re.escape(value.written)}(?!\w|[.,]\d)"
            text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    return text


def _date(match: re.Match[str]) -> Iterator[Value]:
    day, month = int(match["day"]), words.MONTHS.get(match["month"]) or int(match["month"])
    year = match["year"] and match["year"].rjust(4, "0").replace("00", "20", len(match["year"]) == 2)
    readings = {f"{month}/{day}"}
    if "dot" in match.re.groupindex and not match["dot"]:
        readings.add(f"{day}/{month}")
    yield Value(match[0], frozenset(readings), year)
    yield Value(match[0], frozenset({str(day)}), "day of month", is_implied=True)
    if year:
        yield Value(match[0], frozenset({year}), "calendar year")


def _time(match: re.Match[str]) -> Iterator[Value]:
    parts = match.groupdict()
    written_hour = parts.get("hour") or ("0" if parts["named"] == "midnight" else "12")
    hour, minute = int(written_hour), parts.get("minute") or "00"
    if half := parts.get("half"):
        hours = {hour % 12 + 12 * (half == "p")}
    else:
        hours = {hour % 24} if hour == 0 or hour >= 12 or written_hour[0] == "0" else {hour, hour + 12}
    yield Value(match[0], frozenset(f"{each}:{minute}" for each in hours), "clock")
    if minute == "00":
        yield Value(match[0], frozenset({str(hour), str(hour % 12)}), "clock", is_implied=True)


def _serial(match: re.Match[str]) -> Iterator[Value]:
    """A telephone number or a version."""
    digits = re.sub(r"\D", "", match[0])
    yield Value(match[0], frozenset({digits if len(digits) == 10 else match[0]}))


def _digits(match: re.Match[str]) -> Iterator[Value]:
    digits, group = match["digits"], match["group"]
    if len(digits) > _MAX_DIGITS:
        yield Value(digits, frozenset({digits}))
        return
    group = group or ("," if digits.count(",") > 1 else None)
    amounts = {Decimal((digits.replace(group, "") if group else digits).replace(",", "."))}
    if re.fullmatch(r"\d+\.(?!000)\d{3}", digits):
        amounts.add(Decimal(digits))
    scale = (match["scale"] or match["myriad"] or "").strip()
    unit, written = _unit(match)
    if scale == "m" and unit not in words.CURRENCIES.values():
        scale, unit = "", "metre"
    factor = (words.SCALES | words.SHORT_SCALES).get(scale, 1) * (-1 if match["sign"] else 1)
    if not unit and _CODE_BEFORE.search(match.string[max(0, match.start() - 6) : match.start()]):
        yield Value(match[0], frozenset(map(_key, amounts)), "code", is_implied=True)
    else:
        yield from _amount(written, {amount * factor for amount in amounts}, unit)


def _words(match: re.Match[str]) -> Iterator[Value]:
    total = current = 0
    for word in re.findall(r"[a-z]+", match[0].replace(" and ", " ")):
        if word in words.NUMBERS:
            current += words.NUMBERS[word]
        elif words.SCALES[word] < 1000:
            current = (current or 1) * words.SCALES[word]
        else:
            total, current = total + (current or 1) * words.SCALES[word], 0
    unit, written = _unit(match)
    # Without a unit, "one" is mostly a pronoun.
    yield from _amount(written, {Decimal(total + current)}, unit, is_implied=match[0] == "one" and not unit)


def _implied(match: re.Match[str]) -> Iterator[Value]:
    word, (unit, _) = match[0], _unit(match)
    if word in words.LOOSE_NUMBERS:
        if unit or word not in {"a", "an", "per", "each", "every"}:
            yield from _amount(word, {Decimal(str(words.LOOSE_NUMBERS[word]))}, unit, is_implied=True)
        return
    tens, ten, ones = word.replace("两", "二").rpartition("十")
    digit = "一二三四五六七八九".find
    number = (10 * (digit(tens) + 1) if ten else 0) + (digit(ones) + 1 if ones else 0)
    yield from _amount(word, {Decimal(number)}, unit, is_implied=True)


def _unit(match: re.Match[str]) -> tuple[str | None, str]:
    """And the value as it is written, with its currency."""
    if before := _UNIT_BEFORE.search(match.string[max(0, match.start() - 10) : match.start()]):
        return words.CURRENCIES[before[1]], before[0] + match[0]
    after = _UNIT_AFTER.match(match.string, match.end())
    if not after:
        return None, match[0]
    return words.UNITS[after[1]], match[0] + (after[0] if after[0].strip() in words.CURRENCIES else "")


def _amount(written: str, amounts: set[Decimal], unit: str | None, *, is_implied: bool = False) -> Iterator[Value]:
    yield Value(written, frozenset(map(_key, amounts)), unit, is_implied)
    for amount in amounts:
        if not unit and 0 <= amount <= 24:
            # As in "open from 9 to 5".
            hours = {f"{_key(amount)}:00", f"{_key(amount + 12)}:00"}
            yield Value(written, frozenset(hours), "clock", is_implied=True)
        for large, small, factor in words.CONVERSIONS:
            if unit in {large, small}:
                other, converted = (small, amount * factor) if unit == large else (large, amount / factor)
                yield Value(written, frozenset({_key(converted)}), other, is_implied=True)


def _key(amount: Decimal) -> str:
    return f"{amount.normalize():f}"
