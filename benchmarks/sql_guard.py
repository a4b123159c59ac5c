"""How many of defog's gold queries the guard accepts with unchanged results: python -m benchmarks.sql_guard FOLDER"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

import sqlglot
from msgspec.structs import replace

from benchmarks import defog
from citewell.business_data.engines import QueryError, connect
from citewell.business_data.guard import RefusedSqlError, guard
from citewell.business_data.schema import Column, Table

FILLER_TABLES = 900


async def main(folder: Path) -> None:
    questions = defog.questions(folder)
    filler = [Table(name=f"filler_{number}", columns=[Column("id", "integer")]) for number in range(FILLER_TABLES)]
    unchanged, times = 0, []
    async with defog.loaded(folder) as urls:
        for name, url in urls.items():
            engine = connect(url, databases_folder=folder)
            schema = await engine.inspect()
            schema = replace(schema, tables=schema.tables + filler)
            for question in (question for question in questions if question.database == name):
                sql = question.gold[0]
                try:
                    start = time.thread_time()
                    guarded = guard(sql, schema, max_rows=10_000)
                    times.append((time.thread_time() - start) * 1000)
                    result = await engine.run(guarded, seconds=30)
                except (RefusedSqlError, QueryError) as error:
                    print(f"refused: {sql}\n  {error}")
                    continue
                gold = await defog.gold_result(url, sql)
                same_width = not gold or len(gold[0]) == len(result.columns)
                if same_width and defog.holds(result.rows, gold, is_ordered=_ends_sorted(sql)):
                    unchanged += 1
                else:
                    print(f"changed: {sql}\n  {guarded.shown}")
    print(f"{unchanged} of {len(questions)} accepted with unchanged results ({unchanged / len(questions):.1%})")
    p50, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"The guard's CPU time beside {FILLER_TABLES} other tables: {p50:.1f} ms at p50, {p95:.1f} ms at p95")


def _ends_sorted(sql: str) -> bool:
    return bool(sqlglot.parse_one(sql, "postgres").args.get("order"))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
