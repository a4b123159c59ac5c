"""A date as people write it."""

import re
import unicodedata
from datetime import datetime, timedelta

from citewell.core.notation import DateOrder

_LONGEST = 60
_FIRST_SHORT_YEAR = 1950
_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_SERIAL = re.compile(r"[2-5][0-9]{4}")
"""Excel counts days, and shows the count where a cell has lost its format."""
_MONTHS = (
    "january januar janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_TIME = re.compile(
    r"(?:t|,? )(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日.]?")
_COMPACT = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)")
# Where dots are used, the day comes first. 1.2.10 is more likely a version.
_DOTTED = re.compile(r"(?!\d\.\d\d?\.\d\d$)(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4}|\d\d)")
_DAY_AND_NAME = re.compile(
    r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[-/ ]?(?:de )?(?P<month>[^\W\d]{3,})\.?,?[-/ ]?(?:de )?(?P<year>\d{4}|\d\d)"
)
_NAME_AND_DAY = re.compile(r"(?P<month>[^\W\d]{3,})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?P<year>\d{4}|\d\d)")
_BY_ORDER = {
    "day-first": re.compile(r"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/](?P<year>\d{4}|\d\d)"),
    "month-first": re.compile(r"(?P<month>\d\d?)[-/](?P<day>\d\d?)[-/](?P<year>\d{4}|\d\d)"),
}


def read_date(text: str, order: DateOrder, *, may_be_number: bool = False) -> datetime | None:
    """The time stays as the clock showed it, whatever its zone."""
    if len(text) > _LONGEST:
        return None
    if may_be_number and _SERIAL.fullmatch(text):
        return _DAY_ZERO + timedelta(days=int(text))
    text = _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()))
    clock = "00:00:00"
    if time := _TIME.search(text):
        text = text[: time.start()]
        hour = int(time[1]) % 12 + 12 * (time[4] == "p") if time[4] else int(time[1])
        clock = f"{hour:02}:{time[2]}:{time[3] or '00'}"
    forms = [_YEAR_FIRST, _BY_ORDER[order], _DOTTED, _DAY_AND_NAME, _NAME_AND_DAY] + [_COMPACT] * may_be_number
    if not (found := next(filter(None, (form.fullmatch(text) for form in forms)), None)):
        return None
    year = int(found["year"])
    if len(found["year"]) == 2:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    try:
        return datetime.fromisoformat(f"{year:04}-{_month(found['month']):02}-{int(found['day']):02} {clock}")
    except ValueError:
        return None


def _month(text: str) -> int:
    """0 if it is none."""
    if text.isdecimal():
        return int(text)
    fitting = [number for number, names in enumerate(_MONTHS, start=1) if f" {text}" in f" {names}"]
    return fitting[0] if len(fitting) == 1 else 0
