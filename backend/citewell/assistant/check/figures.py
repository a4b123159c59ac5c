"""Whether a query's rows support a claim. A figure may be rounded, but must stand in the row that the claim names."""

import calendar
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from citewell.assistant.check import wording
from citewell.assistant.check.statements import Statement
from citewell.assistant.check.support import Finding
from citewell.assistant.check.values import Value, values_in, values_offered
from citewell.assistant.sources import QueryRows, Source
from citewell.business_data.relevance import name_terms
from citewell.core.sayings import say
from citewell.knowledge.terms import content_terms, words_in

_REPORTING = (
    "total overall altogether number count amount figure value result row record entry query data database table show "
    "list found find match follow come came lead led top first second third last next rank highest lowest largest "
    "smallest biggest best worst most least fewest average there none currently"
)
_ENOUGH_KNOWN = 0.6
_HEDGED = re.compile(r"\b(?:about|around|roughly|approx\w*|nearly|almost|some|rund|etwa|environ)\b|[~≈约]", re.I)
_OVER = re.compile(r"\b(?:over|above|more than)\W{1,4}\d", re.IGNORECASE)
_BOUND = r"\b(?:top|first|last|past|than|over|under|above|below|least|most|between|of the) \W?"
_SCALED = re.compile(r"[a-z万億亿]")
_DECIMALS = re.compile(r"\d[.,](\d{1,2})(?!\d)")
_EXTREME = re.compile(r"\bthe (?:(?P<most>highest|largest|biggest|greatest|most)|lowest|smallest|fewest|least)\b", re.I)
_NOT_THE_EXTREME = re.compile(r"\b(?:of the|among|after|behind|recent\w*|not)\b", re.IGNORECASE)
_MONTH = re.compile(r"(?P<year>[12]\d{3})-(?P<month>0[1-9]|1[0-2])(?!\d)")

Label = tuple[str, ...]


@dataclass(frozen=True)
class _Row:
    labels: frozenset[Label]
    """The words by which a sentence can name it."""
    amounts: dict[int, Decimal]
    """By column."""
    values: list[Value]
    """In its other cells."""


class Figures:
    def __init__(self, source: Source, result: QueryRows) -> None:
        self.number = source.number
        self._found = Finding([Statement(source, 0, 0, "", "", frozenset())])
        self._rows = [_row(cells, result) for cells in result.shown]
        sql = result.table.sql
        self._in_query = values_offered(sql) + values_offered(sql.replace(",", ", "))
        self._counts = values_in(f"{len(result.shown)}; {len(result.table.rows)}")
        self._is_cut = result.table.is_cut
        labels = " ".join(word for row in self._rows for label in row.labels for word in label)
        self._text = f"{source.title}\n{source.text}\n{result.question}\n{labels}"
        self._topic = name_terms(self._text) | set(content_terms(self._text))
        self._text += f"\n{' '.join(self._topic)}"
        self._reporting = set(content_terms(_REPORTING))

    def weigh(self, claim: str, *, is_cited: bool) -> Finding:
        text = wording.assertion(claim)
        for statement in wording.full_clauses(text):
            if flaw := self._flaw(statement, text, is_cited=is_cited):
                return flaw
        if name := wording.missing_name(text, self._text):
            return Finding(reason=say("rows_lack_name", name=name))
        return self._found

    def _flaw(self, statement: str, whole: str, *, is_cited: bool) -> Finding | None:
        terms = wording.plain_terms(statement) - self._reporting
        known = len(terms & self._topic) / len(terms) if terms else 1.0
        has_figure = False
        for clause in wording.clauses_by_value(statement):
            rows = self._named(clause) or self._named(whole) or self._rows
            values = values_in(clause)
            others = [value for value in values if not any(_holds(row, value, clause) for row in rows)]
            has_figure |= len(others) < len(values)
            for value in others:
                if not self._is_context(value, clause, rows, is_beside_a_figure=len(others) < len(values)):
                    reason = say("rows_lack_value", value=value.written.strip())
                    return Finding(reason=reason, is_contradicted=known > 0)
            if self._is_false_extreme(clause):
                return Finding(reason=say("rows_differ"), is_contradicted=True)
        if has_figure:
            return None if known or is_cited else Finding(reason=say("rows_silent"))
        is_empty = not any(row.labels or any(row.amounts.values()) for row in self._rows)
        agrees = wording.is_negated(statement) == is_empty or (is_empty and bool(values_in(statement)))
        return None if agrees and known >= _ENOUGH_KNOWN else Finding(reason=say("rows_silent"))

    def _is_context(self, value: Value, clause: str, rows: Sequence[_Row], *, is_beside_a_figure: bool) -> bool:
        """A year or a limit from the query, or the count of its rows. It may not stand in for a row's own figure."""
        is_year = any(re.fullmatch(r"[12]\d{3}|\d+/\d+", reading) for reading in value.readings)
        is_bound = re.search(rf"{_BOUND}{re.escape(value.written)}", clause.lower()) is not None
        if value.is_among(self._in_query) and (is_year or is_bound or is_beside_a_figure):
            return True
        is_about_a_row = len(rows) < len(self._rows) or (len(rows) == 1 and not rows[0].labels)
        return value.is_among(self._counts) and (is_bound or not (is_about_a_row or self._is_cut))

    def _named(self, text: str) -> list[_Row]:
        """Less those of which it names only a part of what it names of another."""
        words = f" {' '.join(words_in(text))} "
        named = {label for row in self._rows for label in row.labels if f" {' '.join(label)} " in words}
        matches = [(row, {word for label in row.labels & named for word in label}) for row in self._rows]
        return [row for row, own in matches if own and not any(own < other for _, other in matches)]

    def _is_false_extreme(self, clause: str) -> bool:
        extreme, named = _EXTREME.search(clause), self._named(clause)
        if not extreme or _NOT_THE_EXTREME.search(clause) or not any(row.amounts for row in named):
            return False
        pick = max if extreme["most"] else min
        return not any(
            amount == pick(other.amounts.get(column, amount) for other in self._rows)
            for row in named
            for column, amount in row.amounts.items()
        )


def _row(cells: Sequence[str], result: QueryRows) -> _Row:
    labels: set[Label] = set()
    amounts: dict[int, Decimal] = {}
    values: list[Value] = []
    for column, (cell, kind, name) in enumerate(zip(cells, result.table.kinds, result.table.columns, strict=True)):
        if kind == "number" and (amount := _amount(cell)) is not None:
            amounts[column] = amount
            if column < len(cells) - 1 and re.fullmatch(r"(?:19|20)\d\d", cell):
                labels.add((cell,))
        elif cell:
            values += values_offered(cell)
            labels.update(_labels(cell))
        if "month" in name.lower() and cell.isdecimal() and 1 <= int(cell[:3]) <= 12:
            labels.add(tuple(words_in(calendar.month_name[int(cell[:3])])))
    return _Row(frozenset(labels), amounts, values)


def _labels(cell: str) -> Iterator[Label]:
    if month := _MONTH.match(cell):
        yield (month["year"],)
        yield tuple(words_in(calendar.month_name[int(month["month"])]))
    if content_terms(cell):
        yield tuple(words_in(cell))


def _amount(text: str) -> Decimal | None:
    with suppress(InvalidOperation):
        if (amount := Decimal(text)).is_finite():
            return amount
    return None


def _holds(row: _Row, value: Value, clause: str) -> bool:
    said = [amount for reading in value.readings if (amount := _amount(reading)) is not None]
    stored = [*row.amounts.values(), *(100 * amount for amount in row.amounts.values() if value.unit == "%")]
    return value.is_among(row.values) or any(_rounds_to(one, other, value, clause) for one in stored for other in said)


def _rounds_to(stored: Decimal, said: Decimal, value: Value, clause: str) -> bool:
    """The zeros that end 1,200 are exact, unless the claim says "about" or "1.2 thousand"."""
    exponent = int(said.normalize().as_tuple().exponent)
    is_over = _OVER.search(clause) is not None
    if not _SCALED.search(re.sub(r"^\D+|\s*(?:dollars?|euros?|usd|eur|gbp|chf)$", "", value.written)):
        if decimals := _DECIMALS.search(value.written):
            exponent = min(exponent, -len(decimals[1]))
        elif not (is_over or _HEDGED.search(clause)):
            exponent = min(exponent, 0)
    step = Decimal(1).scaleb(exponent)
    return 0 <= stored - said < step if is_over and stored != said else 2 * abs(stored - said) <= step
