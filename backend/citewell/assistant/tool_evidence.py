"""A tool's result as the check can read it: under what was asked of the tool, and in words where it is JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from citewell.assistant.sources import Source, Sources
from citewell.core.answers import Citation, Reply
from citewell.core.errors import InvalidInputError
from citewell.core.text import storable
from citewell.tools.arguments import arguments_of

QUOTE_LENGTH = 1500

_WORD_BREAK = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")
# An argument of more words is a model's own sentence, which must not become evidence for itself.
_MOST_ARGUMENT_WORDS = 3
_MOST_ARGUMENTS = 12


def readable(sources: Sources) -> Sources:
    return Sources(known=[_readable(source) if source.call else source for source in sources])


def as_returned(reply: Reply, sources: Sources) -> Reply:
    """Its citations of tools are as the tools wrote them. Of a long result, the lines that were used stand instead."""

    def restored(citation: Citation) -> Citation:
        if (source := sources.get(citation.number)) is None or source.call is None:
            return citation
        return source.citation if len(source.text) <= QUOTE_LENGTH else replace(source.citation, quote=citation.quote)

    return replace(reply, citations=[*map(restored, reply.citations)])


def _readable(source: Source) -> Source:
    assert source.call
    name, text, about = _words(source.call.name), source.text, []
    with suppress(InvalidInputError, RecursionError):
        fields = _fields(arguments_of(source.call), "")
        about = [f"{label} {value}" for label, value in fields if len(value.split()) <= _MOST_ARGUMENT_WORDS]
    with suppress(ValueError, RecursionError):
        text = "\n\n".join(_blocks(json.loads(text, parse_float=str), ""))
    heading = about[:_MOST_ARGUMENTS]
    if len(text.split()) <= _MOST_ARGUMENT_WORDS and ":" not in text:
        text = f"The result for {', '.join(heading) or name} is {text}."
    return Source(replace(source.citation, document=name, heading=heading, quote=storable(text)))


def _blocks(value: Any, label: str) -> Iterator[str]:
    """Records become a table, so that the check holds each value to its own record."""
    if _is_records(value):
        rows = [dict(_fields(record, "")) for record in value]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        if len(columns) * len(rows) <= 4 * sum(map(len, rows)):
            table = [columns, ["---"] * len(columns), *([row.get(each, "") for each in columns] for row in rows)]
            yield "\n".join(f"| {' | '.join(cell.replace('|', '/') for cell in row)} |" for row in table)
        else:
            yield from ("; ".join(f"{name}: {cell}" for name, cell in row.items()) for row in rows)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _blocks(item, _joined(label, key))
    else:
        yield from (f"The {name} is {text}." if name else text for name, text in _fields(value, label))


def _fields(value: Any, label: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, _joined(label, key))
    elif isinstance(value, list):
        parts = (" ".join(field).strip() for item in value for field in _fields(item, ""))
        yield label, ", ".join(parts) or "empty"
    else:
        yield label, " ".join(value.split()) if isinstance(value, str) else json.dumps(value)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) and each for each in value)


def _joined(label: str, key: str) -> str:
    return f"{label} {_words(key)}".strip()


def _words(name: str) -> str:
    """A key with a digit is a code or a date, and stays as it is."""
    is_code = re.search(r"-\d", name)
    return " ".join(name.split()) if is_code else " ".join(_WORD_BREAK.sub(" ", name).lower().split())
