"""Where every channel hands in a question. It is checked and kept, and a run begins."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any
from uuid import UUID

from citewell.assistant.asked import Asked
from citewell.assistant.channel_limits import within_limits
from citewell.assistant.checkpoints import Checkpoint, Checkpoints
from citewell.assistant.data.desk import DataDesk, Reach, Where
from citewell.assistant.equipment import Equipment
from citewell.assistant.pipeline import Pipeline
from citewell.core.answers import Reply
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
from citewell.runs.records import Records
from citewell.runs.runs import Runs
from citewell.runs.shortfalls import stored_asker

MAX_QUESTION_LENGTH = 4000
_DECODING_AT_ONCE = 2


class Assistant:
    def __init__(
        self,
        conversations: Conversations,
        runs: Runs,
        records: Records,
        data: DataDesk,
        equipment: Equipment,
        checkpoints: Checkpoints,
        pipeline: Pipeline,
    ) -> None:
        self._conversations = conversations
        self._runs = runs
        self._records = records
        self._data = data
        self._equipment = equipment
        self._checkpoints = checkpoints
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
        channel = await self._checked(caller, channel)
        decoded = []
        if images:
            async with self._decoding:
                decoded = await asyncio.to_thread(decode_images, images)
        turn = await self._conversations.add_turn(caller, conversation_id, question, decoded, listed=channel.listed)
        return self._start(turn, decoded, caller, where, reach, channel)

    async def ask_again(self, caller: Caller, run_id: UUID, where: Where, *, channel: Channel = PLAIN) -> LiveRun:
        channel = await self._checked(caller, channel)
        reach = await self._data.reach(caller, where)
        turn, images = await self._conversations.repeat_turn(caller, run_id)
        return self._start(turn, images, caller, where, reach, channel)

    async def answer_step(self, caller: Caller, question: str, where: Where, channel: Channel, run: LiveRun) -> Reply:
        """The work of a run that a plan has made."""
        asked = Asked(question, [], caller, where, await self._data.reach(caller, where), channel)
        return await self._pipeline.answer(asked, run)

    async def go_on(self, checkpoint: str, run: LiveRun) -> Reply:
        """The work of such a run after it has waited."""
        return await self._go_on(Checkpoint.read(checkpoint), run)

    async def resume(self, job: dict[str, Any]) -> None:
        """Takes up a run that has all it waited for. The job is done once the run is under way."""
        if taken := await self._records.take_up(UUID(job["runId"])):
            run, saved = taken[0], Checkpoint.read(taken[1])
            with speaking(saved.caller.language):
                self._runs.start(run, partial(self._go_on, saved))

    async def search(self, scope: AccessScope, query: str, *, limit: int) -> list[Hit]:
        return await self._pipeline.search(scope, typed(query, what="query", max_length=MAX_QUESTION_LENGTH), limit)

    async def _checked(self, caller: Caller, channel: Channel) -> Channel:
        if not channel.client_tools:
            return within_limits(channel, ())
        return await asyncio.to_thread(within_limits, channel, await self._equipment.server_names(caller, channel))

    def _start(
        self, turn: Run, images: Sequence[Image], caller: Caller, where: Where, reach: Reach, channel: Channel
    ) -> LiveRun:
        with speaking(caller.language):
            asked = Asked(turn.question or say("about_the_image"), images, caller, where, reach, channel)
            run = LiveRun(turn.id, turn.conversation_id)
            if not (images or reach.is_data_only):
                run.asker = stored_asker(caller, where.collections)
            return self._runs.start(run, partial(self._pipeline.answer, asked))

    async def _go_on(self, saved: Checkpoint, run: LiveRun) -> Reply:
        return await self._pipeline.answer(await self._checkpoints.restore(saved, run), run)
