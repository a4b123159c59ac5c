"""A date, a time or a duration as its number format shows it."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

_SECONDS = {"h": 3600, "m": 60, "s": 1}
_NAMES = {"mmm": "%b", "mmmm": "%B", "mmmmm": "%b", "ddd": "%a", "dddd": "%A"}
# What Excel shows as the day of a time that has none.
_NO_DAY = datetime.fromisoformat("1899-12-31")


def show_moment(value: date | time | timedelta, codes: Sequence[str], literals: Sequence[str]) -> str:
    """`codes` are the format's tokens in lower case, and `literals` what each prints if it is no field."""
    fields = [(index, code.strip("[]")) for index, code in enumerate(codes) if _is_field(code)]
    if not fields:
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, timedelta) and value < timedelta(0):
        return "-" + show_moment(-value, codes, literals)
    moment = _as_datetime(value)
    has_half_days = "am/pm" in codes or "a/p" in codes
    output = list(literals)
    for position, (index, code) in enumerate(fields):
        follows_hours = position > 0 and fields[position - 1][1][0] == "h"
        precedes_seconds = position + 1 < len(fields) and fields[position + 1][1][0] == "s"
        if codes[index].startswith("["):
            output[index] = f"{int((moment - _NO_DAY).total_seconds() // _SECONDS[code[0]]):0{len(code)}}"
        elif code in _NAMES:
            output[index] = moment.strftime(_NAMES[code])
        elif code[0] == "y":
            output[index] = moment.strftime("%Y" if len(code) > 2 else "%y")
        else:
            number = {
                "d": moment.day,
                "m": moment.minute if follows_hours or precedes_seconds else moment.month,
                "h": (moment.hour % 12 or 12) if has_half_days else moment.hour,
                "s": moment.second,
            }[code[0]]
            output[index] = f"{number:0{min(len(code), 2)}}"
    for index, code in enumerate(codes):
        if code in {"am/pm", "a/p"}:
            output[index] = "AM" if moment.hour < 12 else "PM"
        elif code.startswith(".0"):
            output[index] = f".{moment.microsecond:06}"[: len(code)]
    return "".join(output)


def _is_field(code: str) -> bool:
    letters = set(code.strip("[]"))
    return len(letters) == 1 and letters <= set("hms" if code.startswith("[") else "ymdhs")


def _as_datetime(value: date | time | timedelta) -> datetime:
    if isinstance(value, timedelta):
        return _NO_DAY + value
    if isinstance(value, time):
        return datetime.combine(_NO_DAY, value)
    return value if isinstance(value, datetime) else datetime.combine(value, time())
