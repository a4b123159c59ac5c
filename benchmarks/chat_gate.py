"""Which questions the gate lets through to a chat model."""

import asyncio
import statistics
from collections import defaultdict
from collections.abc import Sequence

from benchmarks.questions import Question
from benchmarks.server import Server
from tests.support.chat_server import scripted_chat


async def gate_table(server: Server, questions: Sequence[Question]) -> str:
    passed: defaultdict[str, list[bool]] = defaultdict(list)
    holds_answer: defaultdict[str, list[bool]] = defaultdict(list)
    async with scripted_chat() as model:
        model.replies["answer"] = "NOT_FOUND"
        # A model without tools is called only when the gate admits something.
        chosen = await asyncio.to_thread(server.client.put, "/api/admin/ai/chat", json=model.form(callsTools=False))
        chosen.raise_for_status()
        for question in questions:
            earlier = await asyncio.to_thread(server.ask, question.previous) if question.previous else None
            model.requests.clear()
            await asyncio.to_thread(server.ask, question.text, earlier.body["conversationId"] if earlier else None)
            given = "".join(request.messages[-1]["content"] for request in model.asked())
            passed[question.kind].append(bool(given))
            holds_answer[question.kind].append(question.is_answered_by(given.rpartition("</retrieved>")[0]))
    rows = (
        f"| {kind} | {len(each)} | {statistics.mean(each):.2f} | {statistics.mean(holds_answer[kind]):.2f} |"
        for kind, each in passed.items()
    )
    return "\n".join(["| Kind | Questions | Passes | With a labelled answer |", "|---|---|---|---|", *rows])
