"""Dates and spans of time, as people type them."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from citewell.business_data.plain.numbers import SMALL_NUMBERS
from citewell.business_data.plain.senses import Period

Found = tuple[int, int, Period]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = "(?P<month>" + "|".join([*_MONTHS.split(), *_MONTH_NUMBER, "sept"]) + r")\b\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![.,]?\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_OF_YEAR = rf"(?:,? (?:of |in )?(?:{_YEAR}|(?P<relative>this|last) year))?"
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_UNIT = r"(?P<unit>day|week|month|quarter|year)s?"
_FORMS = [
    re.compile(rf"(?<![\w$€£.]){form}(?!\w)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?",
        rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
        rf"{_MONTH} {_DAY}{_OF_YEAR}",
        rf"{_MONTH}{_OF_YEAR}",
        rf"(?P<part>[qh])(?P<index>[1-4]){_OF_YEAR}",
        rf"{_YEAR} (?P<part>[qh])(?P<index>[1-4])",
        rf"(?P<index>{'|'.join(_ORDINALS)}|last(?= \w+ of)) (?P<part>quarter|half){_OF_YEAR}",
        rf"(?:(?:calendar )?year )?{_YEAR}",
        rf"(?:last|past|previous) (?P<count>\d{{1,4}}|{'|'.join(SMALL_NUMBERS)}) {_UNIT}",
        rf"(?P<which>this|current|last|previous|past|next) {_UNIT}",
        rf"(?P<which>today|yesterday|ytd)|{_UNIT}[ -]to[ -]date",
    )
]
_OPEN_ENDED = re.compile(
    r"\b(before|prior to|earlier than|after|later than|since|on or after|on or before|until|up to|through)"
    r" (?:the )?(start of |beginning of |end of )?$",
    re.IGNORECASE,
)
_ONWARDS = re.compile(r" (?:onwards?|or later|or after|and later)\b|( or earlier| or before)\b", re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–]|to|through|thru|until|(and)) ?", re.IGNORECASE)


def periods_in(text: str, today: date) -> list[Found]:
    """Each with its place in the text. A month or quarter with no year is the latest that has begun."""
    points: list[Found] = []
    for found in sorted(_points(text, today), key=lambda each: (each[0], -each[1])):
        if not points or found[0] >= points[-1][1]:
            points.append(found)
    periods = []
    while points:
        start, end, period = points.pop(0)
        if points and (whole := _range(text, (start, end, period), points[0])):
            periods.append(whole)
            points.pop(0)
        else:
            periods.append(_opened(text, start, end, period))
    return periods


def period_words(period: Period) -> str:
    start, end = period.start, period.end
    if start is None or end is None:
        return f"from {start} on" if start else f"before {end}"
    if start.day == 1 and end == start + relativedelta(months=1):
        return f"in {calendar.month_name[start.month]} {start.year}"
    if (start.month, start.day) == (1, 1) and end == start + relativedelta(years=1):
        return f"in {start.year}"
    last = end - timedelta(days=1)
    return f"on {start}" if start == last else f"from {start} to {last}"


def _points(text: str, today: date) -> Iterator[Found]:
    for form in _FORMS:
        for match in form.finditer(text):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            with suppress(ValueError, OverflowError):
                is_relative = "unit" in parts or "which" in parts
                yield match.start(), match.end(), (_relative if is_relative else _named)(parts, today)


def _named(parts: dict[str, str], today: date) -> Period:
    month, length = 1, relativedelta(years=1)
    if name := parts.get("month"):
        month = int(name) if name.isdigit() else _MONTH_NUMBER[name[:3]]
        length = relativedelta(days=1) if "day" in parts else relativedelta(months=1)
    elif part := parts.get("part"):
        months = 3 if part.startswith("q") else 6
        index = 12 // months if parts["index"] == "last" else _ORDINALS.get(parts["index"]) or int(parts["index"])
        month, length = (index - 1) * months + 1, relativedelta(months=months)
    year = int(parts.get("year", today.year)) - (parts.get("relative") == "last")
    start = date(year, month, int(parts.get("day", 1)))
    if start > today and not parts.keys() & {"year", "relative"}:
        start -= relativedelta(years=1)
    return Period(start, start + length)


def _relative(parts: dict[str, str], today: date) -> Period:
    which, tomorrow = parts.get("which"), today + timedelta(days=1)
    unit = parts.get("unit", "year" if which == "ytd" else "day")
    length = {
        "day": relativedelta(days=1),
        "week": relativedelta(weeks=1),
        "month": relativedelta(months=1),
        "quarter": relativedelta(months=3),
        "year": relativedelta(years=1),
    }[unit]
    if "count" in parts or which == "past":
        count = parts.get("count", "1")
        return Period(today - length * (SMALL_NUMBERS.get(count) or int(count)), tomorrow)
    start = {
        "day": today,
        "week": today - timedelta(days=today.weekday()),
        "month": today.replace(day=1),
        "quarter": date(today.year, (today.month - 1) // 3 * 3 + 1, 1),
        "year": date(today.year, 1, 1),
    }[unit]
    if which in (None, "ytd"):
        return Period(start, tomorrow)
    start += length * {"last": -1, "previous": -1, "yesterday": -1, "next": 1}.get(which or "", 0)
    return Period(start, start + length)


def _range(text: str, first: Found, second: Found) -> Found | None:
    joint = _RANGE.fullmatch(text, first[1], second[0])
    between = re.search(r"\bbetween $", text[: first[0]], re.IGNORECASE)
    if not joint or (joint[1] and not between):
        return None
    start, end = first[2].start, second[2].end
    assert start
    assert end
    if not re.search(r"\d{4}|year", text[first[0] : first[1]]):
        # "March to May 2024" names its year once.
        start += relativedelta(year=end.year)
        start -= relativedelta(years=start >= end)
    return between.start() if between else first[0], second[1], Period(start, end)


def _opened(text: str, start: int, end: int, period: Period) -> Found:
    if before := _OPEN_ENDED.search(text[:start]):
        word, edge = before[1].lower(), (before[2] or "").lower()
        is_from_end = word in ("after", "later than", "on or before", "until", "up to", "through")
        day = period.end if (edge == "end of " if edge else is_from_end) else period.start
        is_later = word in ("after", "later than", "since", "on or after")
        return before.start(), end, Period(day, None) if is_later else Period(None, day)
    if after := _ONWARDS.match(text, end):
        return start, after.end(), Period(None, period.end) if after[1] else Period(period.start, None)
    return start, end, period
