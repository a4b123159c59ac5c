"""A day's traffic in small: each way to ask, and each way for an answer to end."""

import asyncio
import math
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import cycle
from typing import Any

import click
import httpx

from benchmarks.questions import Question
from benchmarks.server import events_of
from citewell import demo
from citewell.assistant.assistant import MAX_QUESTION_LENGTH
from tests.support.chat_server import ChatServer, Request, Say

ROUND = 250
"""Questions, searches not counted."""

_AT_ONCE = 4
_CHAT = "/api/admin/ai/chat"
_LEAVE = demo.QUESTIONS[0]
_IN_OTHER_WORDS = "Full-time staff are entitled to 28 days of paid leave each year [1]."
_DATA_QUESTIONS = (
    "Revenue by {group} in {year}, top {count}",
    "Units sold by {group} in {year}, top {count}",
    "How many orders per month in {year}?",
)
_TURNS = 13
"""More than the memory keeps word for word, so that a summary is written."""

Visit = Callable[[], Awaitable[None]]


class Mix:
    def __init__(self, client: httpx.AsyncClient, model: ChatServer, questions: Sequence[Question]) -> None:
        self.outcomes: Counter[tuple[str, str]] = Counter()
        """By kind of question and outcome."""
        self._client, self._model, self._random = client, model, random.Random(0)
        texts = sorted({each.text for each in questions if not each.previous})
        self._texts = self._random.sample(texts, len(texts))
        self._new, self._known = _endless(self._texts), list(demo.QUESTIONS)
        self._follow_ups = cycle([each for each in questions if each.previous][:10])
        self._long_length = MAX_QUESTION_LENGTH

    async def round(self) -> None:
        quoted = {self._first_time: 12, self._long: 1, self._repeat: 112, self._by_openai: 20, self._about_data: 40}
        await self._all_of(quoted | {self._follow_up: 5, self._quote_dropped: 5, self._search: 10})
        (await self._client.put(_CHAT, json=self._model.form())).raise_for_status()
        for reply, visits in (
            (_after_a_search, {self._written: 12, self._conversation: 1}),
            (Say(_IN_OTHER_WORDS, pause=0.05), {self._writing_dropped: 10}),
            (Say(_IN_OTHER_WORDS, hang=True), {self._stopped: 10}),
            (Say(_IN_OTHER_WORDS, cut=True), {self._broken_off: 5}),
        ):
            self._model.replies["answer"] = reply
            await self._all_of(visits)
        (await self._client.delete(_CHAT)).raise_for_status()
        self._model.requests.clear()

    async def _all_of(self, counts: dict[Any, int]) -> None:
        visits: list[Visit] = list(Counter(counts).elements())
        self._random.shuffle(visits)

        async def asker() -> None:
            while visits:
                await visits.pop()()

        await asyncio.gather(*(asker() for _ in range(_AT_ONCE)))

    async def _first_time(self) -> None:
        await self._ask("New", question := next(self._new))
        self._known.append(question)

    async def _long(self) -> None:
        length = self._long_length
        self._long_length = int(math.exp(self._random.uniform(math.log(200), math.log(MAX_QUESTION_LENGTH))))
        await self._ask("New and long", " ".join(self._random.choices(self._texts, k=200))[:length])

    async def _repeat(self) -> None:
        await self._ask("Asked before", self._random.choice(self._known))

    async def _by_openai(self) -> None:
        body = {"model": "citewell", "messages": [{"role": "user", "content": self._random.choice(self._known)}]}
        response = await self._client.post("/v1/chat/completions", json=body)
        self._count("Asked before, on /v1", response.raise_for_status().json()["citewell"])

    async def _about_data(self) -> None:
        choose = self._random.choice
        group, year = choose(["country", "category", "product", "customer", "channel"]), choose([2023, 2024, 2025])
        await self._ask("Data", choose(_DATA_QUESTIONS).format(group=group, year=year, count=choose(range(2, 30))))

    async def _follow_up(self) -> None:
        each = next(self._follow_ups)
        first = await self._ask("A question and its follow-up", each.previous or "")
        await self._ask("A question and its follow-up", each.text, first["conversationId"])

    async def _search(self) -> None:
        response = await self._client.post("/api/search", json={"query": self._random.choice(self._texts[:10])})
        self.outcomes["Search", "found" if response.raise_for_status().json()["hits"] else "not_found"] += 1

    async def _quote_dropped(self) -> None:
        await self._ask("Quoted, dropped midway", self._random.choice(self._known), leave_at="stage")

    async def _written(self) -> None:
        await self._ask("Written, with a tool call", _LEAVE)

    async def _conversation(self) -> None:
        conversation_id = None
        for _ in range(_TURNS):
            final = await self._ask("Written, in a long conversation", _LEAVE, conversation_id)
            conversation_id = final["conversationId"]

    async def _writing_dropped(self) -> None:
        await self._ask("Written, dropped midway", _LEAVE, leave_at="token")

    async def _stopped(self) -> None:
        await self._ask("Written, stopped", _LEAVE, stop_at="token")

    async def _broken_off(self) -> None:
        await self._ask("The model breaks off", _LEAVE)

    async def _ask(
        self, kind: str, question: str, conversation_id: str | None = None, *, leave_at: str = "", stop_at: str = ""
    ) -> dict[str, Any]:
        """The last event that it reads."""
        body, run_id = {"question": question, "conversationId": conversation_id}, ""
        event: dict[str, Any] = {}
        async with self._client.stream("POST", "/api/chat/stream", json=body) as response:
            async for event in events_of(response):
                run_id = event.get("runId", run_id)
                if event["type"] == leave_at:
                    self.outcomes[kind, "left"] += 1
                    return event
                if event["type"] == stop_at:
                    stop_at = ""
                    (await self._client.post(f"/api/chat/runs/{run_id}/stop")).raise_for_status()
        self._count(kind, event)
        return event

    def _count(self, kind: str, answer: dict[str, Any]) -> None:
        if answer.get("outcome", "failed") == "failed":
            raise click.ClickException(f"A question failed ({kind}): {answer}")
        self.outcomes[kind, answer["outcome"]] += 1


def _endless(texts: Sequence[str]) -> Iterator[str]:
    """Once they run out, a remark makes them new again."""
    for number, text in enumerate(cycle(texts)):
        yield text if number < len(texts) else f"{text} (asking for team {number // len(texts)})"


def _after_a_search(request: Request) -> Say:
    if request.messages[-1]["role"] == "tool":
        return Say(_IN_OTHER_WORDS)
    return Say(calls=[("search_knowledge", {"query": demo.QUESTIONS[1]})])
