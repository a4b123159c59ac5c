"""The one way from a question to an answer, whatever the channel."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from msgspec.structs import replace

from citewell.assistant.agent.guards import Budget
from citewell.assistant.details import without_details
from citewell.assistant.guardrails.chain import Guardrails
from citewell.assistant.guardrails.patterns import check_input
from citewell.assistant.image_quoting import quote_with_images
from citewell.assistant.images import (
    ABOUT_THE_IMAGE,
    IMAGES_UNUSED,
    NOTHING_SEEN,
    ImageReader,
    Seen,
    as_sources,
    as_text,
    search_with,
    seen_lately,
)
from citewell.assistant.memory.memory import Memory
from citewell.assistant.middleware import BlockedError, WrappedModel
from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.rewriting import ModelRewriter
from citewell.assistant.small_talk import small_talk
from citewell.assistant.writing import Brief, WritingAnswerer
from citewell.core.answers import Reply
from citewell.core.events import Emit, GuardEvent, RetractEvent, SourceEvent, TokenEvent
from citewell.core.settings import Settings
from citewell.core.text import typed
from citewell.db.run_tables import Run
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.access import AccessScope
from citewell.models.chat import Image
from citewell.models.registry import Models
from citewell.retrieval.evidence import Hit
from citewell.retrieval.retriever import Retriever
from citewell.runs.attachments import decode_images
from citewell.runs.callers import Caller
from citewell.runs.conversations import Conversations
from citewell.runs.live import LiveRun
from citewell.runs.runs import Runs

MAX_QUESTION_LENGTH = 4000
_DECODING_AT_ONCE = 2


class Assistant:
    def __init__(
        self,
        *,
        settings: SettingsStore,
        conversations: Conversations,
        runs: Runs,
        models: Models,
        memory: Memory,
        guardrails: Guardrails,
        retriever: Retriever,
        quoting: QuotingAnswerer,
        writing: WritingAnswerer,
    ) -> None:
        self._settings = settings
        self._conversations = conversations
        self._runs = runs
        self._models = models
        self._memory = memory
        self._guardrails = guardrails
        self._rewriter = ModelRewriter()
        self._images = ImageReader()
        self._decoding = asyncio.Semaphore(_DECODING_AT_ONCE)
        self._retriever = retriever
        self._quoting = quoting
        self._writing = writing

    async def warm(self) -> None:
        if await self._models.chat():
            self._writing.checker.warm()

    async def close(self) -> None:
        await self._memory.close()
        await self._images.close()
        await self._writing.checker.close()

    async def ask(
        self,
        caller: Caller,
        question: str,
        *,
        conversation_id: UUID | None = None,
        collections: list[str] | None = None,
        images: Sequence[str] = (),
    ) -> LiveRun:
        """Images are data URLs."""
        is_wordless = bool(images) and not question.strip()
        question = "" if is_wordless else typed(question, what="question", max_length=MAX_QUESTION_LENGTH)
        decoded = []
        if images:
            async with self._decoding:
                decoded = await asyncio.to_thread(decode_images, images)
        turn = await self._conversations.add_turn(caller, conversation_id, question, decoded)
        return self._start(turn, decoded, caller, collections)

    async def ask_again(self, caller: Caller, run_id: UUID, *, collections: list[str] | None = None) -> LiveRun:
        turn, images = await self._conversations.repeat_turn(caller, run_id)
        return self._start(turn, images, caller, collections)

    async def search(self, scope: AccessScope, query: str, *, limit: int) -> list[Hit]:
        evidence = await self._retriever.find(
            typed(query, what="query", max_length=MAX_QUESTION_LENGTH),
            earlier=[],
            scope=scope,
            settings=await self._settings.read(),
            emit=lambda _: None,
            limit=limit,
        )
        return evidence.hits

    def _start(self, turn: Run, images: Sequence[Image], caller: Caller, collections: list[str] | None) -> LiveRun:
        scope = caller.scope.narrowed_to(collections)
        work = partial(self._answer, turn.question or ABOUT_THE_IMAGE, images, caller, scope)
        return self._runs.start(turn.id, turn.conversation_id, work)

    async def _answer(
        self, question: str, images: Sequence[Image], caller: Caller, scope: AccessScope, run: LiveRun
    ) -> Reply:
        settings = await self._settings.read()
        try:
            await check_input(question, settings)
            courtesy = None if images else small_talk(question)
            reply = courtesy or await self._look_up(question, images, caller, scope, settings, run)
        except BlockedError as blocked:
            if run.draft:
                run.emit(RetractEvent())
            run.emit(GuardEvent("blocked", str(blocked)))
            reply = Reply("failed", str(blocked), [], [])
        if images and not run.image_text and reply.outcome != "failed" and reply.answer != NOTHING_SEEN:
            reply = replace(reply, notice=reply.notice or IMAGES_UNUSED)
        if not run.draft:
            _say(reply, run)
        return reply

    async def _look_up(
        self,
        question: str,
        images: Sequence[Image],
        caller: Caller,
        scope: AccessScope,
        settings: Settings,
        run: LiveRun,
    ) -> Reply:
        """recall -> rewrite -> search -> a quoted answer, or a written and checked one."""
        budget = Budget.from_now(settings.time_budget_seconds)
        emit = run.emit if settings.show_details or caller.is_admin else without_details(run.emit)
        chosen = await self._models.chat()
        model = WrappedModel(chosen, self._guardrails.chain(settings)) if chosen else None

        history = await self._memory.recall(run.conversation_id, caller.scope, settings)
        find = partial(self._retriever.find, scope=scope, settings=settings, emit=emit)
        if seen := await self._look_at(images, question, settings, emit):
            run.image_text = as_text(seen)
            evidence = await search_with(seen, question, partial(find, earlier=[]))
        elif images and question == ABOUT_THE_IMAGE:
            return Reply("not_found", NOTHING_SEEN, [], [])
        else:
            rewritten = await self._rewriter.rewrite(model, question, history) if model else None
            evidence = await find(question, earlier=history.earlier, rewritten=rewritten)
        run.query = evidence.query.text
        if model is None:
            return await quote_with_images(self._quoting, seen, evidence, settings, emit)

        sources = as_sources(seen if images else seen_lately(history))
        self._memory.after_turn(run, model, caller.scope, settings)
        try:
            brief = Brief(question, history, evidence, sources, model, scope, settings, budget, emit, seen)
            return await self._writing.answer(brief)
        finally:
            run.documents |= history.documents | {each for source in sources if (each := source.citation.document_id)}

    async def _look_at(self, images: Sequence[Image], question: str, settings: Settings, emit: Emit) -> list[Seen]:
        if not images:
            return []
        chosen = await self._models.vision()
        vision = WrappedModel(chosen, self._guardrails.chain(settings)) if chosen else None
        seen = await self._images.read(images, question, vision, emit, seconds=settings.time_budget_seconds / 2)
        await check_input(as_text(seen), settings)
        return seen


def _say(reply: Reply, run: LiveRun) -> None:
    for citation in reply.citations:
        run.emit(SourceEvent(citation))
    for word in re.findall(r"\S+\s*|\s+", reply.answer):
        run.emit(TokenEvent(word))
