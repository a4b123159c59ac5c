"""A cell's value as its number format shows it (ECMA-376, part 1, 18.8.31)."""

import math
import operator
import re
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from citewell.ingestion.sheets.cells import Cell
from citewell.ingestion.sheets.moments import show_moment

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\[\]]*\]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|(?<=s)\.0+|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_FRACTION = re.compile(r"([#0?,]+ +)?[#0?]+/(?:([1-9]\d*)|([#0?]+))")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_DIGITS = ("0", "#", "?")
_LONGEST_FORMAT = 255


@dataclass(frozen=True)
class _Section:
    codes: tuple[str, ...]
    """Its tokens, in lower case."""
    literals: tuple[str, ...]
    """What each token prints, if it stands for no part of the value."""
    condition: tuple[str, float] | None


def show(cell: Cell) -> str:
    value = cell.value
    if cell.shown is not None:
        return cell.shown
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    sections = _sections(cell.number_format)
    if isinstance(value, date | time | timedelta):
        return show_moment(value, sections[0].codes, sections[0].literals)
    if cell.number_format == "General" or not math.isfinite(value):
        return _general(value)
    section, is_signed = _section_for(value, sections)
    text = " ".join(_number(abs(value), section).split())
    return f"-{text}" if is_signed and value < 0 and re.search("[1-9]", text) else text


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format if 0 < len(number_format) <= _LONGEST_FORMAT else "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return [
        _Section(
            tuple(map(str.lower, tokens)),
            tuple(map(_literal, tokens)),
            next(((found[1], float(found[2])) for found in map(_CONDITION.fullmatch, tokens) if found), None),
        )
        for tokens in parts
    ]


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _section_for(value: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """And whether it leaves the minus sign to be added."""
    sections = [section for section in sections[:3] if "@" not in section.codes] or _sections("General")
    if sections[0].condition:
        for section in sections:
            if not section.condition or _COMPARISONS[section.condition[0]](value, section.condition[1]):
                return section, "-" not in section.literals and "(" not in section.literals
        return _sections("General")[0], True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _general(value: float) -> str:
    """A whole number keeps every digit, where a narrow column would show 4.00638E+12."""
    return str(value) if isinstance(value, int) else format(Decimal(f"{value:.15g}"), "f")


def _number(value: float, section: _Section) -> str:
    codes, output = section.codes, list(section.literals)
    if "general" in codes:
        output[codes.index("general")] = _general(value)
        return "".join(output)
    if not any(code in _DIGITS for code in codes):
        return "".join(output)
    if fraction := _FRACTION.search("".join(code if len(code) == 1 else " " for code in codes)):
        output[fraction.start() : fraction.end()] = [_fraction(value, fraction)]
        return "".join(output)

    point = codes.index(".") if "." in codes else len(codes)
    places = [index for index, code in enumerate(codes) if code in _DIGITS]
    whole_places, decimal_places = [at for at in places if at < point], [at for at in places if at > point]
    number = Decimal(_general(value)) * 100 ** codes.count("%")
    is_grouped = False
    for index, code in enumerate(codes):
        if code == "," and index > places[0]:
            output[index] = ""
            if whole_places and index < whole_places[-1]:
                is_grouped = True
            else:
                number /= 1000
        elif code.startswith(("e+", "e-")):
            exponent = number.adjusted() if number else 0
            number, output[index] = number.scaleb(-exponent), f"E{exponent:+0{len(code) - 1}}"
    rounded = number.quantize(Decimal(1).scaleb(-len(decimal_places)), ROUND_HALF_UP, Context(prec=1000))
    whole, _, decimals = format(rounded, "f").partition(".")

    whole = whole.lstrip("0").zfill(sum(codes[at] == "0" for at in whole_places))
    if is_grouped:
        whole = f"{int(whole):,}" if whole else ""
    # From the right, so that 000-0000 puts its dash among the digits. The first place takes what is left over.
    for at in reversed(whole_places[1:]):
        whole, output[at] = whole[:-1], whole[-1:]
    if whole_places:
        output[whole_places[0]] = whole
    decimals = decimals.rstrip("0")
    for index, at in enumerate(decimal_places):
        output[at] = decimals[index : index + 1] or ("0" if codes[at] == "0" else "")
    if point < len(codes):
        output[point] = ("" if whole_places else whole) + ("." if any(output[at] for at in decimal_places) else "")
    return "".join(output)


def _fraction(value: float, pattern: re.Match[str]) -> str:
    if pattern[2]:
        denominator = int(pattern[2])
        numerator = round(value * denominator)
    else:
        numerator, denominator = Fraction(value).limit_denominator(10 ** len(pattern[3]) - 1).as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if pattern[1] else (0, numerator)
    return f"{whole or ''} {numerator}/{denominator}" if numerator else str(whole)
