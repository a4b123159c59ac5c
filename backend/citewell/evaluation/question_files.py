"""Questions as JSON Lines and as CSV."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.evaluation.questions import MAX_QUESTIONS, checked
from citewell.evaluation.shapes import QuestionForm
from citewell.ingestion.characters import decode
from citewell.ingestion.formats import Source
from citewell.ingestion.sheets.delimited import records
from citewell.runs.export import csv_lines, without_guard

MAX_BYTES = 10 * 2**20

_FIELDS = {
    name: names[0]
    for names in (
        ("id", "label"),
        ("kind", "type", "category"),
        ("question", "questions", "query"),
        ("previous", "previousquestion"),
        ("file", "document", "expectedfile", "expecteddocument"),
        ("answers", "answer", "expected", "expectedanswer", "expectedanswers"),
        ("refusal", "refuse", "expectrefusal"),
    )
    for name in names
}
_COLUMNS = ("id", "kind", "question", "previous", "file", "answers")
_UNANSWERABLE_KINDS = {"missingfact", "offtopic"}
_TRUTH = {
    "true": True,
    "yes": True,
    "y": True,
    "1": True,
    "x": True,
    "false": False,
    "no": False,
    "n": False,
    "0": False,
}
_JSON_START = re.compile(r"[\s\[]*\{")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_BETWEEN_ANSWERS = re.compile(r"(?<!\\)\||\n")

Row = tuple[str, Mapping[str, Any]]
"""Where it stands, and its fields by the file's own names."""


def read_questions(name: str, data: bytes) -> list[QuestionForm]:
    """All of them, or an error that names the line."""
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"{name} is larger than {MAX_BYTES // 2**20} MB. Split it into several sets.")
    if name.lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
        raise InvalidInputError(f"{name} is a workbook. Save its sheet of questions as CSV.")
    source = Source(name, data)
    text = "".join(decode(source)) if data else ""
    is_json = name.lower().endswith((".json", ".jsonl", ".ndjson")) or bool(_JSON_START.match(text))
    rows: list[Row] = []
    for row in _objects(name, text) if is_json else _table(source) if text.strip() else ():
        rows.append(row)
        if len(rows) > MAX_QUESTIONS:
            raise TooLargeError(f"{name} has more than {MAX_QUESTIONS:,} questions. Split it into several sets.")
    if not rows:
        raise InvalidInputError(f"{name} holds no questions.")
    questions = []
    for place, fields in rows:
        try:
            questions.append(checked(_question(fields)))
        except InvalidInputError as error:
            raise InvalidInputError(f"{name}, {place}: {error}") from None
    _check_expectations(name, rows, questions)
    return questions


def as_json_lines(questions: Sequence[QuestionForm]) -> bytes:
    return "".join(json.dumps(_fields(each), ensure_ascii=False) + "\n" for each in questions).encode()


def as_csv(questions: Sequence[QuestionForm]) -> bytes:
    rows = [
        _fields(each) | {"answers": " | ".join(" ".join(one.split()).replace("|", r"\|") for one in each.answers)}
        for each in questions
    ]
    columns = [*_COLUMNS, *(["refusal"] if any("refusal" in row for row in rows) else [])]
    return csv_lines([columns, *([str(row.get(column, "")) for column in columns] for row in rows)]).encode("utf-8-sig")


def _fields(question: QuestionForm) -> dict[str, object]:
    values = question.label, question.kind, question.question, question.previous, question.document, question.answers
    fields: dict[str, object] = {column: value for column, value in zip(_COLUMNS, values, strict=True) if value}
    is_implied = question.refusal == _is_unanswerable(question.kind)
    return fields if is_implied else fields | {"refusal": question.refusal}


def _objects(name: str, text: str) -> Iterator[Row]:
    """One a line, or in a list, or each over several lines. Decimals keep their digits, as in 1.50."""
    decoder, position, line = json.JSONDecoder(parse_float=Decimal), 0, 1
    while (gap := _BETWEEN_OBJECTS.match(text, position)) and (start := gap.end()) < len(text):
        line += gap[0].count("\n")
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise InvalidInputError(
                f'{name}, line {line}: This is not valid JSON like {{"question": "…", "answers": ["…"]}}. Mend it.'
            )
        if isinstance(inner := value.get("questions"), list) and all(isinstance(each, dict) for each in inner):
            yield from ((f"question {number}", each) for number, each in enumerate(inner, 1))
        else:
            yield f"line {line}", value
        line += text.count("\n", start, position)


def _table(source: Source) -> Iterator[Row]:
    """Rows above the column names are a title."""
    names: list[str] = []
    for number, record in enumerate(records(source), 1):
        cells = [without_guard(cell.strip()) for cell in record]
        if not names:
            names = cells if "question" in map(_field_named, cells) else []
        elif any(cells[len(names) :]):
            raise InvalidInputError(
                f"{source.name}, row {number}: It has more cells than there are columns. Put its text in quotes."
            )
        elif any(cells) and cells != names:
            fields: dict[str, Any] = {}
            for name, cell in zip(names, [*cells, *[""] * len(names)], strict=False):
                if _field_named(name) == "answers":
                    fields.setdefault("answers", []).extend(_answers_in(cell))
                elif name or cell:
                    fields[name] = cell
            yield f"row {number}", fields
    if not names:
        raise InvalidInputError(f"{source.name} has no column named “question”. Name the columns in the first row.")


def _answers_in(cell: str) -> list[str]:
    if cell.startswith('["'):
        try:
            return [str(each) for each in json.loads(cell)]
        except (ValueError, RecursionError):
            pass
    return [each.replace(r"\|", "|") for each in _BETWEEN_ANSWERS.split(cell)]


def _field_named(name: str) -> str | None:
    """“Expected answer 2” is one more column of answers."""
    return _FIELDS.get(_letters(name))


def _is_unanswerable(kind: str | None) -> bool:
    return _letters(kind or "") in _UNANSWERABLE_KINDS


def _letters(name: str) -> str:
    return re.sub(r"[\W\d_]", "", name.lower())


def _question(given: Mapping[str, Any]) -> QuestionForm:
    fields = {_field_named(name): value for name, value in given.items() if value not in (None, "", [])}
    listed = fields.get("answers", [])
    answers = [text for each in (listed if isinstance(listed, list) else [listed]) if (text := _text(each, "answers"))]
    label, kind, question, previous, document = (_text(fields.get(name), name) for name in _COLUMNS[:-1])
    if "refusal" not in fields and _is_unanswerable(kind) and not answers:
        # Its file is the one that lacks the fact.
        is_refusal, document = True, None
    elif "refusal" not in fields:
        is_refusal = not (answers or document or _letters(kind or "") == "answerable")
    elif (said := _TRUTH.get(str(fields["refusal"]).strip().lower())) is None:
        raise InvalidInputError("Write true or false for `refusal`.")
    else:
        is_refusal = said
    return QuestionForm(question or "", previous, answers, document, is_refusal, kind, label)


def _text(value: object, name: str) -> str | None:
    if isinstance(value, list | dict):
        raise InvalidInputError(f"`{name}` holds a list or an object where text belongs.")
    return None if value is None else str(value).strip()


def _check_expectations(name: str, rows: Sequence[Row], questions: Sequence[QuestionForm]) -> None:
    """Otherwise answers under a name that is not known would quietly make every question expect a refusal."""
    named = {_field_named(field) for _, fields in rows for field in fields}
    if not named & {"answers", "file", "refusal"} and not all(_is_unanswerable(each.kind) for each in questions):
        raise InvalidInputError(f"{name} does not say what its questions expect. Add `answers`, `file` or `refusal`.")
