"""Defog's SQL-Eval set (github.com/defog-ai/sql-eval, Apache-2.0): databases, questions, and what counts as right.

The folder holds the question files, and `databases/NAME.sql` from github.com/defog-ai/defog-data.
"""

import csv
import itertools
import re
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import asyncpg
from sqlalchemy import make_url

from citewell.core.config import Config
from citewell.embedded.services import running_database

_QUESTION_FILES = ("questions_gen_postgres.csv", "instruct_basic_postgres.csv", "instruct_advanced_postgres.csv")
_CHOICE = re.compile(r"\{([^{}]+)\}")

Result = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Question:
    text: str
    database: str
    category: str
    instructions: str
    gold: list[str]
    """Any one of these is right. The first has every column of the first alternative."""

    @property
    def is_ordered(self) -> bool:
        return self.category == "order_by" or bool(re.search(r"\b(order|sort|arrange)(ed)?\b", self.text, re.I))


def questions(folder: Path) -> list[Question]:
    found = []
    for name in _QUESTION_FILES:
        with (folder / name).open(newline="") as file:
            for row in csv.DictReader(file):
                gold = [sql for written in row["query"].split(";") if written.strip() for sql in _expanded(written)]
                instructions = row.get("instructions", "")
                found.append(Question(row["question"], row["db_name"], row["query_category"], instructions, gold))
    return found


def _expanded(sql: str) -> Iterator[str]:
    """`{a, b}` stands for one or more of these columns, and `{}` repeats the choice."""
    if not (choice := _CHOICE.search(sql)):
        yield sql.strip()
        return
    columns = [column.strip() for column in choice[1].split(",")]
    for size in range(len(columns), 0, -1):
        for chosen in map(", ".join, itertools.combinations(columns, size)):
            yield from _expanded(sql[: choice.start()] + chosen + sql[choice.end() :].replace("{}", chosen))


@asynccontextmanager
async def loaded(folder: Path, names: Iterable[str] | None = None) -> AsyncIterator[dict[str, str]]:
    """The URL of each database by its name, on a PostgreSQL of their own."""
    names = sorted(set(names) if names else (dump.stem for dump in (folder / "databases").glob("*.sql")))
    with tempfile.TemporaryDirectory() as home, running_database(Config(home=Path(home), database_url=None)) as server:
        urls = {name: make_url(server).set(database=name).render_as_string(hide_password=False) for name in names}
        for name, url in urls.items():
            async with _connected(server) as connection:
                await connection.execute(f'CREATE DATABASE "{name}"')
            async with _connected(url) as connection:
                await connection.execute((folder / "databases" / f"{name}.sql").read_text())
        yield urls


@asynccontextmanager
async def _connected(url: str) -> AsyncIterator[asyncpg.Connection]:
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def gold_result(url: str, sql: str) -> Result:
    """Straight from the database, each cell as its text."""
    async with _connected(url) as connection:
        names = [f"c{number}" for number, _ in enumerate((await connection.prepare(sql)).get_attributes())]
        cells = ", ".join(f"{name}::text" for name in names)
        return [tuple(row) for row in await connection.fetch(f"SELECT {cells} FROM ({sql}\n) AS g({', '.join(names)})")]


async def is_right(question: Question, url: str, rows: Result) -> bool:
    for sql in question.gold:
        try:
            gold = await gold_result(url, sql)
        except asyncpg.PostgresError:
            # Not every choice of columns makes a valid query.
            continue
        if holds(rows, gold, is_ordered=question.is_ordered):
            return True
    return False


def holds(rows: Result, gold: Result, *, is_ordered: bool = False) -> bool:
    """Whether some of the columns of `rows`, in some order, are the gold result. Numbers count to four decimals."""
    if len(rows) != len(gold) or not gold:
        return len(rows) == len(gold)
    arrange = list if is_ordered else Counter
    given, wanted = ([tuple(map(_plain, column)) for column in zip(*table, strict=True)] for table in (rows, gold))
    candidates = [[at for at, column in enumerate(given) if arrange(column) == arrange(one)] for one in wanted]
    return any(
        arrange(zip(*(given[at] for at in chosen), strict=True)) == arrange(zip(*wanted, strict=True))
        for chosen in itertools.product(*candidates)
        if len(set(chosen)) == len(chosen)
    )


def _plain(cell: object) -> object:
    if cell is None:
        return None
    text = str(cell).lower() if isinstance(cell, bool) else str(cell)
    try:
        return repr(round(float(text), 4) + 0.0)
    except ValueError:
        return re.sub(r" 00:00:00(\+00)?$", "", text)
