"""The one way from a question to an answer, whatever the channel."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from citewell.accounts.audit import Audit
from citewell.assistant.agent.guards import Budget
from citewell.assistant.data.desk import DataDesk, Reach
from citewell.assistant.data.inquiry import Inquiry
from citewell.assistant.data.querying import Querying
from citewell.assistant.details import without_details
from citewell.assistant.guardrails.chain import Guardrails
from citewell.assistant.guardrails.patterns import check_input
from citewell.assistant.image_quoting import quote_with_images
from citewell.assistant.images import (
    ImageReader,
    Seen,
    as_sources,
    as_text,
    search_with,
    seen_lately,
)
from citewell.assistant.memory.history import History
from citewell.assistant.memory.memory import Memory
from citewell.assistant.middleware import BlockedError, WrappedModel
from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.rewriting import ModelRewriter
from citewell.assistant.small_talk import small_talk
from citewell.assistant.writing import Brief, WritingAnswerer
from citewell.business_data.queries import actor_of
from citewell.core.answers import Reply
from citewell.core.events import Emit, GuardEvent, RetractEvent, SourceEvent, TokenEvent
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.access import AccessScope
from citewell.models.chat import Image
from citewell.models.registry import Models
from citewell.retrieval.evidence import Evidence, Hit, Query
from citewell.retrieval.retriever import Retriever
from citewell.runs.callers import Caller
from citewell.runs.live import LiveRun


@dataclass(frozen=True)
class Asked:
    question: str
    images: Sequence[Image]
    caller: Caller
    scope: AccessScope
    """The documents to look in."""
    reach: Reach
    """The data sources to look in."""


@dataclass(frozen=True)
class _Turn:
    asked: Asked
    run: LiveRun
    settings: Settings
    history: History
    emit: Emit


class Pipeline:
    def __init__(
        self,
        *,
        settings: SettingsStore,
        models: Models,
        memory: Memory,
        guardrails: Guardrails,
        audit: Audit,
        retriever: Retriever,
        data: DataDesk,
        quoting: QuotingAnswerer,
        writing: WritingAnswerer,
    ) -> None:
        self._settings = settings
        self._models = models
        self._memory = memory
        self._guardrails = guardrails
        self._audit = audit
        self._rewriter = ModelRewriter()
        self._images = ImageReader()
        self._retriever = retriever
        self._data = data
        self._quoting = quoting
        self._writing = writing

    async def warm(self) -> None:
        if await self._models.chat():
            self._writing.checker.warm()

    async def close(self) -> None:
        await self._memory.close()
        await self._images.close()
        await self._writing.checker.close()

    async def search(self, scope: AccessScope, query: str, limit: int) -> list[Hit]:
        settings = await self._settings.read()
        found = self._retriever.find(
            query, earlier=[], scope=scope, settings=settings, emit=lambda _: None, limit=limit
        )
        return (await found).hits

    async def answer(self, asked: Asked, run: LiveRun) -> Reply:
        settings = await self._settings.read()
        try:
            await check_input(asked.question, settings)
            courtesy = None if asked.images else small_talk(asked.question)
            reply = courtesy or await self._look_up(asked, settings, run)
        except BlockedError as blocked:
            if run.draft:
                run.emit(RetractEvent())
            run.emit(GuardEvent("blocked", str(blocked)))
            reply = Reply("failed", str(blocked), [], [])
        if asked.images and not run.image_text and reply.outcome != "failed" and reply.answer != say("nothing_seen"):
            reply = replace(reply, notice=reply.notice or say("images_unused"))
        if not run.draft:
            _say(reply, run)
        return reply

    async def _look_up(self, asked: Asked, settings: Settings, run: LiveRun) -> Reply:
        """recall -> the data or the documents -> a plain or quoted answer, or a written and checked one."""
        budget = Budget.from_now(settings.time_budget_seconds)
        emit = run.emit if settings.show_details or asked.caller.is_admin else without_details(run.emit)
        history = await self._memory.recall(run.conversation_id, asked.caller, settings)
        turn = _Turn(asked, run, settings, history, emit)
        inquiry = None
        if asked.reach.is_data_only or (asked.reach.datasets and not asked.images):
            inquiry = Inquiry(self._data, asked.reach, asked.caller, history.last_use, run.data, emit)
            run.query = asked.question

        chosen = await self._models.chat()
        if chosen and (asked.reach.datasets or not asked.reach.is_data_only):
            return await self._write(turn, WrappedModel(chosen, self._guardrails.chain(settings, run)), inquiry, budget)
        quote = partial(self._quote, turn)
        return await (inquiry.answer(asked.question, quote) if inquiry else quote())

    async def _quote(self, turn: _Turn) -> Reply:
        seen, evidence = await self._gather(turn, None)
        if evidence is None:
            return Reply("not_found", say("nothing_seen"), [], [])
        return await quote_with_images(self._quoting, seen, evidence, turn.settings, turn.emit)

    async def _write(self, turn: _Turn, model: WrappedModel, inquiry: Inquiry | None, budget: Budget) -> Reply:
        asked, run, history, settings = turn.asked, turn.run, turn.history, turn.settings
        run.documents |= history.documents
        run.data.recalled |= history.data
        seen, evidence = await self._gather(turn, model)
        if evidence is None:
            return Reply("not_found", say("nothing_seen"), [], [])
        sources = as_sources(seen if asked.images else seen_lately(history), run.documents)
        data = Querying(inquiry, asked.question, model, sources, budget) if inquiry else None
        self._memory.after_turn(run, model, asked.caller, settings)
        record = partial(self._audit.record, actor_of(asked.caller), address=asked.caller.address)
        return await self._writing.answer(
            Brief(
                asked.question,
                history,
                evidence,
                sources,
                model,
                asked.scope,
                settings,
                budget,
                turn.emit,
                seen,
                data,
                record,
            )
        )

    async def _gather(self, turn: _Turn, model: WrappedModel | None) -> tuple[list[Seen], Evidence | None]:
        """images -> rewrite -> search. No evidence when there are only images, and nothing is seen in them."""
        question, images, history = turn.asked.question, turn.asked.images, turn.history
        if turn.asked.reach.is_data_only:
            return [], Evidence(Query(question, question), [], None)
        find = partial(self._retriever.find, scope=turn.asked.scope, settings=turn.settings, emit=turn.emit)
        if seen := await self._look_at(turn):
            turn.run.image_text = as_text(seen)
            evidence = await search_with(seen, question, partial(find, earlier=[]))
        elif images and question == say("about_the_image"):
            return [], None
        else:
            rewritten = await self._rewriter.rewrite(model, question, history) if model else None
            evidence = await find(question, earlier=history.earlier, rewritten=rewritten)
            if evidence.query.text != question and not (rewritten and rewritten.text):
                turn.run.documents |= history.borrowed_from
        turn.run.query = evidence.query.text
        return seen, evidence

    async def _look_at(self, turn: _Turn) -> list[Seen]:
        question, images, settings, emit = turn.asked.question, turn.asked.images, turn.settings, turn.emit
        if not images:
            return []
        chosen = await self._models.vision()
        vision = WrappedModel(chosen, self._guardrails.chain(settings, turn.run)) if chosen else None
        seen = await self._images.read(images, question, vision, emit, seconds=settings.time_budget_seconds / 2)
        await check_input(as_text(seen), settings)
        return seen


def _say(reply: Reply, run: LiveRun) -> None:
    for citation in reply.citations:
        run.emit(SourceEvent(citation))
    for word in re.findall(r"\S+\s*|\s+", reply.answer):
        run.emit(TokenEvent(word))
