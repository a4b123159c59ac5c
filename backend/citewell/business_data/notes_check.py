"""Checks notes as they are saved. An entry that was saved before stays, even if what it names is hidden or gone."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from sqlglot import exp

from citewell.business_data.measures import spelt_out
from citewell.business_data.names import Directory, column_node, table_node
from citewell.business_data.notes import ALLOW_ADVICE, Description, Notes
from citewell.business_data.policy import REFRESH_ADVICE, joins_within
from citewell.business_data.schema import Example, Join, Measure, Schema
from citewell.core.errors import InvalidInputError
from citewell.core.results import ResultTable
from citewell.core.text import storable, typed

_MOST_SYNONYMS = 50


class NotesCheck:
    def __init__(self, inspected: Schema, allowed: Schema, run: Callable[[str], Awaitable[ResultTable]]) -> None:
        self._everything = Directory(inspected, REFRESH_ADVICE)
        self._allowed = allowed
        self._directory = Directory(allowed, ALLOW_ADVICE)
        self._run = run

    async def checked(self, notes: Notes, before: Notes) -> Notes:
        saved = {(note.table, note.column): note for note in before.descriptions}
        descriptions = [
            note if saved.get((note.table, note.column)) == note else self._description(note)
            for note in notes.descriptions
            if note.description.strip() or note.synonyms
        ]
        _each_once("a description of", (".".join(filter(None, (each.table, each.column))) for each in descriptions))
        joins = [join if join in before.joins else await self._join(join) for join in notes.joins]
        schema = replace(self._allowed, joins=self._allowed.joins + joins_within(self._allowed, joins))
        measures = [each if each in before.measures else await self._measure(each, schema) for each in notes.measures]
        _each_once("the measure", (measure.name.casefold() for measure in measures))
        examples = [each if each in before.examples else await self._example(each) for each in notes.examples]
        _each_once("the question", (example.question.casefold() for example in examples))
        return Notes(descriptions, measures, joins, examples)

    def _description(self, note: Description) -> Description:
        table = self._everything.table(note.table)
        column = self._everything.column(table, note.column).name if note.column else None
        with _blaming("The description of", f"{table.full_name}.{column}" if column else table.full_name):
            text = storable(note.description).strip() and typed(note.description, what="text", max_length=2000)
            return Description(table.full_name, column, text, _synonyms(note.synonyms))

    async def _join(self, join: Join) -> Join:
        with _blaming("The join to", join.to_table):
            if not 0 < len(join.columns) == len(join.to_columns):
                raise InvalidInputError("Name as many columns on one side as on the other.")
            near, far = self._directory.table(join.table), self._directory.table(join.to_table)
            columns = [self._directory.column(near, name).name for name in join.columns]
            targets = [self._directory.column(far, name) for name in join.to_columns]
            names = [column.name for column in targets]
            pairs = zip(columns, names, strict=True)
            equal = (exp.column(a, "near", quoted=True).eq(exp.column(b, "far", quoted=True)) for a, b in pairs)
            trial = exp.select("1").from_(table_node(near).as_("near"))
            await self._run(self._sql(trial.join(table_node(far).as_("far"), on=exp.and_(*equal)).limit(0)))
            if not (any(column.is_unique for column in targets) or set(names) == set(far.primary_key)):
                filled = (column_node(name).is_(exp.null()).not_() for name in names)
                repeats = exp.select("1").from_(table_node(far)).where(*filled).group_by(*map(column_node, names))
                if (await self._run(self._sql(repeats.having("COUNT(*) > 1").limit(1)))).rows:
                    raise InvalidInputError(
                        f"Several rows of “{far.full_name}” share a value of {', '.join(names)}, so totals would be "
                        "counted twice. Join to a column that is unique, or turn the join around."
                    )
            return Join(near.full_name, columns, far.full_name, names)

    async def _measure(self, measure: Measure, schema: Schema) -> Measure:
        name = typed(measure.name, what="measure's name", max_length=100)
        with _blaming("The measure", name):
            expression = typed(measure.expression, what="expression", max_length=2000)
            measure = replace(measure, name=name, expression=expression, synonyms=_synonyms(measure.synonyms))
            exact, trial = spelt_out(measure, schema, self._directory)
            await self._run(trial)
            return replace(measure, table=exact.table)

    async def _example(self, example: Example) -> Example:
        question = typed(example.question, what="verified question", max_length=500)
        with _blaming("The SQL for", question):
            sql = typed(example.sql, what="SQL", max_length=10_000)
            await self._run(sql)
            return Example(question, sql)

    def _sql(self, query: exp.Select) -> str:
        return query.sql(self._allowed.dialect)


@contextmanager
def _blaming(what: str, name: str) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as error:
        raise InvalidInputError(f"{what} “{name[:200]}” cannot be used, so nothing was saved. {error}") from error


def _synonyms(synonyms: list[str]) -> list[str]:
    if len(synonyms) > _MOST_SYNONYMS:
        raise InvalidInputError(f"It has {len(synonyms):,} synonyms. Keep {_MOST_SYNONYMS} or fewer.")
    return list(dict.fromkeys(typed(each, what="synonym", max_length=100) for each in synonyms if each.strip()))


def _each_once(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InvalidInputError(f"The notes have {what} “{name}” {count} times. Keep one.")
