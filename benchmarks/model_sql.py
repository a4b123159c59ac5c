"""Scores a chat model's SQL on Defog's SQL-Eval, through a real server: relevance, prompt, guard and repairs.

    python -m benchmarks.model_sql FOLDER --provider openai --base-url http://localhost:8080/v1 --model NAME

A key is read from MODEL_API_KEY. Each question costs at least two calls to the model.
"""

import argparse
import asyncio
import os
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks import defog
from benchmarks.server import Server, running_server
from citewell.core.sayings import say

_SOURCES = "/api/admin/data-sources"
_SECONDS_FOR_A_QUESTION = 600
_OUTCOMES = ("right", "wrong", "no table", "without the model")


def connect(server: Server, name: str, url: str) -> None:
    source = server.post(_SOURCES, {"name": name, "url": url})
    policy = {"allowedTables": [table["name"] for table in source["tables"]], "maxRows": 10_000}
    server.client.put(f"{_SOURCES}/{source['id']}/policy", json=policy).raise_for_status()


def ask(server: Server, question: defog.Question) -> tuple[dict[str, Any], bool]:
    """The answer, and whether its query was the model's own."""
    text = f"{question.text}\n{question.instructions}".strip()
    answer = server.post("/api/chat", {"question": text, "dataSource": question.database})
    return answer, say("read_plainly") not in (answer["notice"] or "")


async def score(server: Server, questions: list[defog.Question], urls: dict[str, str]) -> None:
    tally: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seconds = []
    for question in questions:
        began = time.perf_counter()
        answer, is_the_models = await asyncio.to_thread(ask, server, question)
        seconds.append(time.perf_counter() - began)
        if not is_the_models:
            outcome = "without the model"
        elif not answer["table"]:
            outcome = "no table"
        else:
            outcome = (
                "right" if await defog.is_right(question, urls[question.database], answer["table"]["rows"]) else "wrong"
            )
        print(f"{outcome:18} {question.database}: {question.text[:100]}", flush=True)
        for group in (question.category, "all"):
            tally[group][outcome] += 1
    print(f"\n{'':28}{'asked':>7}" + "".join(f"{outcome:>19}" for outcome in _OUTCOMES))
    for group, counts in sorted(tally.items(), key=lambda each: (each[0] == "all", each[0])):
        print(f"{group:28}{counts.total():7}" + "".join(f"{counts[each] / counts.total():19.1%}" for each in _OUTCOMES))
    print(f"\nSeconds for a question, p50: {statistics.median(seconds):.2f}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--provider", default="openai")
    parser.add_argument("--base-url")
    parser.add_argument("--model", required=True)
    parser.add_argument("--context-tokens", type=int)
    parser.add_argument("--database", action="append", help="Only this one. Can be repeated.")
    parser.add_argument("--limit", type=int, help="Only the first so many questions.")
    arguments = parser.parse_args()
    wanted = arguments.database
    questions = [each for each in defog.questions(arguments.folder) if not wanted or each.database in wanted]
    if not (questions := questions[: arguments.limit]):
        parser.error("No question is about that database.")
    form = {
        "provider": arguments.provider,
        "baseUrl": arguments.base_url,
        "model": arguments.model,
        "apiKey": os.environ.get("MODEL_API_KEY"),
        "contextTokens": arguments.context_tokens,
    }
    form = {name: value for name, value in form.items() if value}
    async with defog.loaded(arguments.folder, [question.database for question in questions]) as urls:
        with running_server() as server:
            server.client.timeout = 2 * _SECONDS_FOR_A_QUESTION
            if (trial := server.client.post("/api/admin/ai/chat/test", json=form)).is_error:
                raise SystemExit(trial.json()["detail"])
            server.client.put("/api/admin/ai/chat", json=form).raise_for_status()
            settings = {"timeBudgetSeconds": _SECONDS_FOR_A_QUESTION}
            server.client.patch("/api/admin/settings", json=settings).raise_for_status()
            for name, url in urls.items():
                connect(server, name, url)
            await score(server, questions, urls)


if __name__ == "__main__":
    asyncio.run(main())
