"""Scores questions to business data with no chat model and no descriptions, through a real server.

    python -m benchmarks.plain_sql --sqlite DATABASE QUESTIONS.jsonl --defog FOLDER NAME [NAME ...]

One source is connected at a time, and no question names it. A line of QUESTIONS.jsonl holds `kind`, `question` and
`sql`, which is null where the data has no answer: any table is then wrong. Otherwise an answer is right when it has
as many rows as the gold result, and holds its columns. An answer with no table counts as refused.
"""

import argparse
import asyncio
import json
import shutil
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import defog
from benchmarks.server import Server, running_server

_SOURCES = "/api/admin/data-sources"
_OUTCOMES = ("right", "wrong", "refused")


@dataclass(frozen=True)
class Case:
    question: str
    kind: str
    gold: str | None
    is_right: Callable[[defog.Result], Awaitable[bool]]


def sqlite_cases(database: Path, questions: Path) -> list[Case]:
    address = f"{database.resolve().as_uri()}?mode=ro"

    async def is_right(sql: str | None, rows: defog.Result) -> bool:
        if sql is None:
            return False
        with closing(sqlite3.connect(address, uri=True)) as connection:
            return defog.holds(rows, connection.execute(sql).fetchall())

    lines = [json.loads(line) for line in questions.read_text().splitlines() if line.strip()]
    return [Case(line["question"], line["kind"], line["sql"], partial(is_right, line["sql"])) for line in lines]


def defog_cases(folder: Path, name: str, url: str) -> list[Case]:
    return [
        Case(each.text, each.category, each.gold[0], partial(defog.is_right, each, url))
        for each in defog.questions(folder)
        if each.database == name
    ]


async def score(server: Server, name: str, url: str, cases: list[Case], *, shows_misses: bool) -> None:
    source = server.post(_SOURCES, {"name": name, "url": url})
    address = f"{_SOURCES}/{source['id']}"
    policy = {"allowedTables": [table["name"] for table in source["tables"]], "maxRows": 10_000}
    server.client.put(f"{address}/policy", json=policy).raise_for_status()
    # Naming the source makes the server wait until its stored values are read.
    server.post("/api/chat", {"question": "How many rows are there?", "dataSource": name})
    tally: defaultdict[str, Counter[str]] = defaultdict(Counter)
    milliseconds: dict[str, list[float]] = {"all": [], "answered": []}
    print(f"\n{name}")
    for case in cases:
        began = time.perf_counter()
        answer = server.post("/api/chat", {"question": case.question})
        taken, table = 1000 * (time.perf_counter() - began), answer["table"]
        for group in ("all", "answered") if table else ("all",):
            milliseconds[group].append(taken)
        outcome = "refused" if not table else "right" if await case.is_right(table["rows"]) else "wrong"
        for group in (case.kind, "all"):
            tally[group][outcome] += 1
        if shows_misses and (outcome == "wrong" or (outcome == "refused" and case.gold)):
            print(f"{outcome} ({case.kind}): {case.question}\n  said: {' '.join(answer['answer'].split())[:400]}")
            print(f"  ran:  {' '.join(table['sql'].split()) if table else None}\n  gold: {case.gold}")
    server.client.delete(address).raise_for_status()
    report(tally, milliseconds)


def report(tally: dict[str, Counter[str]], milliseconds: dict[str, list[float]]) -> None:
    print(f"{'':28}{'asked':>7}" + "".join(f"{outcome:>14}" for outcome in _OUTCOMES))
    for kind, counts in sorted(tally.items(), key=lambda each: (each[0] == "all", each[0])):
        shares = "".join(f"{counts[each]:6}{counts[each] / counts.total():8.1%}" for each in _OUTCOMES)
        print(f"{kind:28}{counts.total():7}{shares}")
    print(f"Wrong, as a share of all: {tally['all']['wrong'] / tally['all'].total():.1%}")
    for group, times in milliseconds.items():
        if times:
            p50, p95 = np.percentile(times, [50, 95])
            print(f"Milliseconds, {group} questions: p50 {p50:.0f}, p95 {p95:.0f}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sqlite", nargs=2, type=Path, action="append", default=[], metavar=("DATABASE", "QUESTIONS"))
    parser.add_argument("--defog", nargs="+", default=[], metavar=("FOLDER", "NAME"))
    parser.add_argument("--show", action="store_true", help="List the misses.")
    arguments = parser.parse_args()
    if len(arguments.defog) == 1 or not (arguments.sqlite or arguments.defog):
        parser.error("Give a SQLite file with its questions, or Defog's folder with the names of databases.")
    files = [(database, sqlite_cases(database, questions)) for database, questions in arguments.sqlite]
    with running_server() as server:
        (databases := server.home / "databases").mkdir(exist_ok=True)
        for number, (database, cases) in enumerate(files):
            shutil.copyfile(database, databases / f"{number}.db")
            await score(server, database.stem, f"sqlite:///{number}.db", cases, shows_misses=arguments.show)
        if arguments.defog:
            folder, names = Path(arguments.defog[0]), arguments.defog[1:]
            async with defog.loaded(folder, names) as urls:
                for name, url in urls.items():
                    await score(server, name, url, defog_cases(folder, name, url), shows_misses=arguments.show)


if __name__ == "__main__":
    asyncio.run(main())
