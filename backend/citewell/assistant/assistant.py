"""Where every channel hands in a question. It is checked and kept, and a run begins."""

import asyncio
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from citewell.assistant.data.desk import DataDesk, Reach, Where
from citewell.assistant.pipeline import Asked, Pipeline
from citewell.core.sayings import say, speaking
from citewell.core.text import typed
from citewell.db.run_tables import Run
from citewell.knowledge.access import AccessScope
from citewell.models.chat import Image
from citewell.retrieval.evidence import Hit
from citewell.runs.attachments import decode_images
from citewell.runs.callers import Caller
from citewell.runs.channels import PLAIN, Channel
from citewell.runs.conversations import Conversations
from citewell.runs.live import LiveRun
from citewell.runs.runs import Runs

MAX_QUESTION_LENGTH = 4000
_DECODING_AT_ONCE = 2


class Assistant:
    def __init__(self, conversations: Conversations, runs: Runs, data: DataDesk, pipeline: Pipeline) -> None:
        self._conversations = conversations
        self._runs = runs
        self._data = data
        self._pipeline = pipeline
        self._decoding = asyncio.Semaphore(_DECODING_AT_ONCE)

    async def warm(self) -> None:
        await self._pipeline.warm()

    async def close(self) -> None:
        await self._pipeline.close()

    async def ask(
        self,
        caller: Caller,
        question: str,
        where: Where,
        *,
        conversation_id: UUID | None = None,
        images: Sequence[str] = (),
        channel: Channel = PLAIN,
    ) -> LiveRun:
        """Images are data URLs."""
        is_wordless = bool(images) and not question.strip()
        question = "" if is_wordless else typed(question, what="question", max_length=MAX_QUESTION_LENGTH)
        reach = await self._data.reach(caller, where)
        decoded = []
        if images:
            async with self._decoding:
                decoded = await asyncio.to_thread(decode_images, images)
        turn = await self._conversations.add_turn(caller, conversation_id, question, decoded)
        return self._start(turn, decoded, caller, where, reach)

    async def ask_again(self, caller: Caller, run_id: UUID, where: Where) -> LiveRun:
        reach = await self._data.reach(caller, where)
        turn, images = await self._conversations.repeat_turn(caller, run_id)
        return self._start(turn, images, caller, where, reach)

    async def search(self, scope: AccessScope, query: str, *, limit: int) -> list[Hit]:
        return await self._pipeline.search(scope, typed(query, what="query", max_length=MAX_QUESTION_LENGTH), limit)

    def _start(self, turn: Run, images: Sequence[Image], caller: Caller, where: Where, reach: Reach) -> LiveRun:
        scope = caller.scope.narrowed_to(where.collections)
        with speaking(caller.language):
            asked = Asked(turn.question or say("about_the_image"), images, caller, scope, reach)
            return self._runs.start(turn.id, turn.conversation_id, partial(self._pipeline.answer, asked))
