"""What an admin adds to a schema, and the part of it that an asker gets."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, TypeVar

from msgspec import Meta, field
from msgspec.structs import replace

from citewell.business_data.guard import guard
from citewell.business_data.measures import spelt_out
from citewell.business_data.names import Directory
from citewell.business_data.policy import Grant, allowed_part, joins_within
from citewell.business_data.schema import Column, Example, Join, Measure, Schema, Table
from citewell.core.errors import InvalidInputError
from citewell.core.shapes import Shape

Described = TypeVar("Described", Table, Column)

ALLOW_ADVICE = "Check that the policy allows it."


class Description(Shape, frozen=True):
    table: str
    column: str | None = None
    description: str = ""
    synonyms: list[str] = field(default_factory=list)


class Notes(Shape, frozen=True, forbid_unknown_fields=True):
    descriptions: Annotated[list[Description], Meta(max_length=20_000)] = field(default_factory=list)
    measures: Annotated[list[Measure], Meta(max_length=200)] = field(default_factory=list)
    joins: Annotated[list[Join], Meta(max_length=1000)] = field(default_factory=list)
    examples: Annotated[list[Example], Meta(max_length=500)] = field(default_factory=list)


def askers_schema(inspected: Schema, grant: Grant, notes: Notes) -> Schema:
    """What the policy allows, with the notes that touch nothing else."""
    schema = allowed_part(inspected, grant)
    declared = [join for join in joins_within(schema, notes.joins) if join not in schema.joins]
    schema = replace(schema, tables=_described(schema, inspected, notes), joins=schema.joins + declared)
    directory = Directory(schema, ALLOW_ADVICE)
    measures, examples = [], []
    for measure in notes.measures:
        with suppress(InvalidInputError):
            measures.append(spelt_out(measure, schema, directory)[0])
    for example in notes.examples:
        with suppress(InvalidInputError):
            examples.append(replace(example, sql=guard(example.sql, schema, max_rows=grant.max_rows).shown))
    return replace(schema, measures=measures, examples=examples)


def _described(schema: Schema, inspected: Schema, notes: Notes) -> list[Table]:
    written = {(note.table, note.column): note for note in notes.descriptions}
    whole = {table.full_name: table for table in inspected.tables}
    # A name that is allowed in one place gives nothing away in another, unless the text is about that very table.
    hidden = _names(inspected.tables, with_columns=False) | _names(whole[table.full_name] for table in schema.tables)
    hidden -= _names(schema.tables)
    longest = max(map(len, _names(inspected.tables)), default=0)

    def merged(item: Described, note: Description | None, own_hidden: set[tuple[str, ...]]) -> Described:
        text = (note and note.description) or item.description
        words = _words(text)
        phrases = {words[at : at + length] for at in range(len(words)) for length in range(1, longest + 1)}
        is_telling = phrases & hidden or phrases & own_hidden
        return replace(item, description="" if is_telling else text, synonyms=note.synonyms if note else [])

    tables = []
    for table in schema.tables:
        own = _names([whole[table.full_name]]) - _names([table])
        columns = [merged(column, written.get((table.full_name, column.name)), own) for column in table.columns]
        tables.append(replace(merged(table, written.get((table.full_name, None)), own), columns=columns))
    return tables


def _names(tables: Iterable[Table], *, with_columns: bool = True) -> set[tuple[str, ...]]:
    names = set()
    for table in tables:
        names.add(table.name)
        names.update(column.name for column in table.columns if with_columns)
    return set(map(_words, names))


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))
