"""Passages that hold many records alike, where the neighbour of the right one is a wrong answer."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from citewell.assistant.excerpts import Excerpt, excerpt_of
from citewell.assistant.layout import Range, Unit, cells_of, units_of
from citewell.assistant.reading import Reading
from citewell.knowledge.terms import codes_in, content_terms, index_terms, names_code
from citewell.retrieval.evidence import Hit

_CODE_LIKE = re.compile(r"[A-Za-z0-9]+(?:[-_/.][A-Za-z0-9]+)*")
_MONEY = re.compile(r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|euros?|dollars?|prices?|costs?)\b", re.IGNORECASE)
_MAX_RECORDS = 5
_ASKS_TO_SEE = (
    "show tell give find get look up lookup search describe explain know need want mean say record entry row line "
    "item part code number id sku product detail info information data exactly"
)


def readings_of(hits: Sequence[Hit], codes: Collection[str]) -> list[Reading]:
    """Each passage whole, or else only its records that name the codes."""
    readings: list[Reading] = []
    for hit in hits:
        units = units_of(hit.text)
        if records := _records_in(hit.text, units, codes):
            readings += (Reading(hit, record, is_record=True) for record in records)
        elif units:
            readings.append(Reading(hit, units))
    return sorted(readings, key=lambda reading: not _is_keyed_by(reading.text, codes))


def look_up(question: str, readings: Sequence[Reading], codes: Collection[str]) -> list[tuple[Hit, Excerpt]]:
    """A question that only names records, or fields that they have, needs no reader."""
    found = []
    for code in sorted(codes)[:_MAX_RECORDS]:
        holders = [
            reading
            for reading in readings
            if names_code(reading.text, code)
            and _asks_only_for(question, reading.text if reading.is_record else "", codes)
        ]
        if not holders:
            return []
        reading = min(holders, key=lambda each: not _is_keyed_by(each.text, [code]))
        text = reading.hit.text
        naming = [unit for unit in reading.units if names_code(text[unit.start : unit.end], code)]
        units = reading.units if reading.is_record or not naming else naming[:1]
        found.append((reading.hit, excerpt_of(text, units, _asked_cell(question, text, units[0]))))
    return list({(hit.chunk_id, excerpt.quote): (hit, excerpt) for hit, excerpt in found}.values())


def look_up_row(question: str, hits: Sequence[Hit]) -> list[tuple[Hit, Excerpt]]:
    """Nor does one that names a single row by a cell, and a column. Among many like rows the reader loses its way."""
    asked = set(content_terms(question))
    found = []
    for hit in hits:
        for row in (unit for unit in units_of(hit.text) if unit.kind == "row"):
            cells = (set(content_terms(hit.text[start:end])) for start, end in cells_of(hit.text, (row.start, row.end)))
            is_named = any(terms and terms <= asked for terms in cells)
            if is_named and _asks_only_for(question, Reading(hit, [row]).text, ()):
                found.append((hit, row))
    if len(found) != 1:
        return []
    hit, row = found[0]
    cell = _asked_cell(question, hit.text, row)
    # A question that holds the cell's value asks for something else.
    if cell is None or set(content_terms(hit.text[slice(*cell)])) <= asked:
        return []
    return [(hit, excerpt_of(hit.text, [row], cell))]


def respell(question: str, passage: str) -> str:
    """With each code as the passage spells it, since a model takes kv4137 and KV-4137 for different things."""
    spellings = {code: word for word in _CODE_LIKE.findall(passage) for code in codes_in(word)}
    return _CODE_LIKE.sub(lambda word: spellings.get(min(codes_in(word[0]), default=""), word[0]), question)


def _records_in(text: str, units: Sequence[Unit], codes: Collection[str]) -> list[list[Unit]]:
    """The records that name the codes. Empty unless a code is a table's cell, or stands among others of its kind."""
    shapes = set(map(_shape, codes))

    def is_asked(unit: Unit) -> bool:
        return any(names_code(text[unit.start : unit.end], code) for code in codes)

    def has_code(unit: Unit) -> bool:
        return any(_shape(code) in shapes for code in codes_in(text[unit.start : unit.end]))

    def is_key(unit: Unit) -> bool:
        cells = (text[start:end] for start, end in cells_of(text, (unit.start, unit.end)))
        return unit.kind == "row" and any(len(cell.split()) <= 2 and codes_in(cell) & set(codes) for cell in cells)

    if not codes or not any(is_key(unit) if is_asked(unit) else has_code(unit) for unit in units):
        return []
    records: list[list[Unit]] = []
    for _, grouped in groupby(units, key=lambda unit: unit.block):
        block = list(grouped)
        lines = [list(line) for _, line in groupby(block, key=lambda unit: unit.line)]
        # A record is a paragraph, or else begins with a line, or else with a sentence: whichever holds one code.
        if block[0].kind == "sentence" and sum(map(has_code, block)) <= 1:
            pieces = [block]
        elif len(lines) > 1:
            pieces = lines
        else:
            pieces = [[unit] for unit in block]
        records.append(pieces[0])
        for piece in pieces[1:]:
            if any(map(has_code, piece)) or not _continues(records[-1][0], piece[0]):
                records.append(piece)
            else:
                records[-1] += piece
    return [record for record in records if any(map(is_asked, record))]


def _is_keyed_by(text: str, codes: Collection[str]) -> bool:
    """Whether the first code in a record is one of these, and not another that merely refers to it."""
    shapes = set(map(_shape, codes))
    found = (code for word in _CODE_LIKE.findall(text) for code in codes_in(word) if _shape(code) in shapes)
    first = next(found, None)
    return first is None or first in codes


def _asks_only_for(question: str, known: str, codes: Iterable[str]) -> bool:
    """Whether the question has no word beyond the codes, what `known` holds, and ways to say "show me"."""
    if _MONEY.search(known):
        known += " price cost much"
    return set(content_terms(question)) <= set(index_terms(" ".join([known, *codes, _ASKS_TO_SEE])))


def _asked_cell(question: str, text: str, row: Unit) -> Range | None:
    asked = set(content_terms(question))
    columns = zip(row.columns[1:], list(cells_of(text, (row.start, row.end)))[1:], strict=False)
    return next((cell for column, cell in columns if asked.intersection(content_terms(column))), None)


def _continues(opener: Unit, unit: Unit) -> bool:
    return unit.kind != "row" and (opener.kind != "item" or unit.depth > opener.depth)


def _shape(code: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[a-z]", "a", code))
