"""The one way from a question to an answer, whatever the channel."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from citewell.assistant.agent.guards import Budget
from citewell.assistant.asked import Asked, Paused
from citewell.assistant.assignments import quote_with_enclosed, rests_on_enclosed, search_for
from citewell.assistant.checkpoints import Checkpoints
from citewell.assistant.data.desk import DataDesk
from citewell.assistant.data.inquiry import Inquiry
from citewell.assistant.data.querying import Querying
from citewell.assistant.delegation import Delegation
from citewell.assistant.details import without_details
from citewell.assistant.equipment import Equipment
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
from citewell.assistant.memory.told import history_from, with_last_query
from citewell.assistant.middleware import BlockedError, WrappedModel
from citewell.assistant.quoting import QuotingAnswerer, reply_to
from citewell.assistant.rewriting import ModelRewriter
from citewell.assistant.small_talk import small_talk
from citewell.assistant.sources import Sources
from citewell.assistant.tool_results import as_settled
from citewell.assistant.writing import Brief, WritingAnswerer
from citewell.core.answers import Reply
from citewell.core.errors import UnavailableError
from citewell.core.events import Emit, GuardEvent, RetractEvent, SourceEvent, TokenEvent
from citewell.core.observing import note
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.db.settings_store import SettingsStore
from citewell.knowledge.access import AccessScope
from citewell.models.registry import Models
from citewell.models.score_cache import ScoreCache
from citewell.retrieval.evidence import Evidence, Hit, Query
from citewell.retrieval.retriever import Retriever
from citewell.runs.intake import end_turn
from citewell.runs.live import LiveRun

LookUp = Callable[[], Awaitable[Reply]]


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
        equipment: Equipment,
        checkpoints: Checkpoints,
        retriever: Retriever,
        scores: ScoreCache,
        data: DataDesk,
        quoting: QuotingAnswerer,
        writing: WritingAnswerer,
        suggest: Callable[[Asked, LookUp], Awaitable[Reply]],
    ) -> None:
        self._settings = settings
        self._models = models
        self._memory = memory
        self._guardrails = guardrails
        self._equipment = equipment
        self._checkpoints = checkpoints
        self._rewriter = ModelRewriter()
        self._images = ImageReader()
        self._retriever = retriever
        self._scores = scores
        self._data = data
        self._quoting = quoting
        self._writing = writing
        self._suggest = suggest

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
        with self._scores.open_to(repr(scope)):
            return (await found).hits

    async def answer(self, asked: Asked, run: LiveRun) -> Reply:
        settings = asked.rehearsal.settings if asked.rehearsal else await self._settings.read()
        try:
            for text in _from_the_client(asked, run):
                await check_input(text, settings)
            courtesy = None if asked.images or asked.progress or asked.given else small_talk(asked.question)
            with self._scores.open_to(repr(asked.scope)):
                reply = courtesy or await self._look_up(asked, settings, run)
        except BlockedError as blocked:
            if run.draft:
                run.emit(RetractEvent())
            note("guard", "blocked")
            run.emit(GuardEvent("blocked", str(blocked)))
            reply = Reply("failed", str(blocked), [], [])
        if asked.images and not run.image_text and reply.outcome != "failed" and reply.answer != say("nothing_seen"):
            reply = replace(reply, notice=reply.notice or say("images_unused"))
        if not run.draft:
            _say(reply, run)
        return reply

    async def _look_up(self, asked: Asked, settings: Settings, run: LiveRun) -> Reply:
        """recall -> the data or the documents -> a plain or quoted answer, or a written and checked one."""
        budget = Budget.from_now(settings.time_budget_seconds, asked.progress.seconds_left if asked.progress else None)
        emit = run.emit if settings.show_details or asked.caller.is_admin else without_details(run.emit)
        if (earlier := asked.channel.earlier) is None:
            history = await self._memory.recall(run.conversation_id, asked.caller, settings, before=run.id)
        else:
            history = await history_from(earlier, settings)
        turn = _Turn(asked, run, settings, history, emit)
        inquiry = None
        if asked.reach.is_data_only or (asked.reach.datasets and not asked.images):
            inquiry = Inquiry(self._data, asked.reach, asked.caller, history.last_use, run.data, emit)
            inquiry = await with_last_query(inquiry, history) if earlier else inquiry
            run.query = run.query or asked.question

        chosen = await self._models.chat(asked.channel.assignment.model if asked.channel.assignment else None)
        if asked.progress and not (chosen and chosen.calls_tools):
            raise UnavailableError(say("model_gone"))
        if chosen and (asked.reach.datasets or not asked.reach.is_data_only):
            return await self._write(turn, WrappedModel(chosen, self._guardrails.chain(settings, run)), inquiry, budget)
        return await self._suggest(asked, partial(self._without_model, turn, inquiry))

    async def _without_model(self, turn: _Turn, inquiry: Inquiry | None) -> Reply:
        asked, quote = turn.asked, partial(self._quote, turn)
        if inquiry and not asked.reach.is_data_only and (asked.scope.upload_id or asked.given):
            # "The total of the invoice" is that of the file in hand, though a data source has invoices too.
            quoted = await quote()
            return quoted if rests_on_enclosed(quoted) else await inquiry.answer(asked.question, partial(_just, quoted))
        return await (inquiry.answer(asked.question, quote) if inquiry else quote())

    async def _quote(self, turn: _Turn) -> Reply:
        seen, evidence = await self._gather(turn, None)
        if evidence is None:
            return Reply("not_found", say("nothing_seen"), [], [])
        return await self._quoted(turn, seen, evidence)

    async def _quoted(self, turn: _Turn, seen: list[Seen], evidence: Evidence) -> Reply:
        if rehearsal := turn.asked.rehearsal:
            rehearsal.judgement = rehearsal.judgement or await self._quoting.judge(evidence, turn.settings, turn.emit)
            return reply_to(evidence, rehearsal.judgement)
        if turn.asked.channel.assignment:
            judge = partial(self._retriever.judge, settings=turn.settings)
            return await quote_with_enclosed(self._quoting, turn.asked.given, evidence, judge, turn.settings, turn.emit)
        return await quote_with_images(self._quoting, seen, evidence, turn.settings, turn.emit)

    async def _write(self, turn: _Turn, model: WrappedModel, inquiry: Inquiry | None, budget: Budget) -> Reply:
        asked, run, history, settings = turn.asked, turn.run, turn.history, turn.settings
        run.documents |= history.documents
        run.data.recalled |= history.data
        seen, evidence = await self._gather(turn, model)
        end_turn()
        if evidence is None:
            return Reply("not_found", say("nothing_seen"), [], [])
        if asked.progress:
            sources = Sources(run.documents, asked.progress.sources)
        else:
            sources = as_sources(seen if asked.images else seen_lately(history), run.documents)
        if asked.channel.listed:
            self._memory.after_turn(run, model, asked.caller, settings)
        may_act = model.calls_tools and not asked.reach.is_data_only and not asked.rehearsal
        delegation = Delegation(sources, budget)
        executor = partial(self._equipment.executor, asked.caller, asked.channel, turn.emit, principal=delegation)
        if asked.rehearsal:
            asked.rehearsal.is_written = True
            executor = partial(self._equipment.unrecorded_executor, asked.caller, settings)
        brief = Brief(
            asked=asked,
            history=history,
            evidence=evidence,
            sources=sources,
            model=model,
            settings=settings,
            budget=budget,
            emit=turn.emit,
            seen=seen,
            quote=partial(self._quoted, turn, seen, evidence),
            data=Querying(inquiry, asked.question, model, sources, budget) if inquiry else None,
            tools=await self._equipment.tools(asked.caller, asked.channel) if may_act else [],
            executor=executor,
            settlements=[*as_settled(asked.channel.client_results), *run.settlements],
            just_settled=run.just_settled,
        )
        try:
            reply = await self._writing.answer(brief)
        except asyncio.CancelledError:
            await delegation.cancel()
            raise
        return self._checkpoints.pause(asked, reply, run, settings) if isinstance(reply, Paused) else reply

    async def _gather(self, turn: _Turn, model: WrappedModel | None) -> tuple[list[Seen], Evidence | None]:
        """images -> rewrite -> search. No evidence when there are only images, and nothing is seen in them."""
        question, images, history = turn.asked.question, turn.asked.images, turn.history
        if turn.asked.reach.is_data_only or turn.asked.progress:
            return [], Evidence(Query(question, turn.run.query or question), [], None)
        if (rehearsal := turn.asked.rehearsal) and rehearsal.evidence:
            return [], rehearsal.evidence
        find = partial(self._retriever.find, scope=turn.asked.scope, settings=turn.settings, emit=turn.emit)
        if seen := await self._look_at(turn):
            turn.run.image_text = as_text(seen)
            evidence = await search_with(seen, question, partial(find, earlier=[]))
        elif images and question == say("about_the_image"):
            return [], None
        elif turn.asked.channel.assignment:
            evidence = await search_for(question, turn.asked.given, partial(find, earlier=[]))
        else:
            rewritten = await self._rewriter.rewrite(model, question, history) if model else None
            evidence = await find(question, earlier=history.earlier, rewritten=rewritten, for_one_quote=model is None)
            if evidence.query.text != question and not (rewritten and rewritten.text):
                turn.run.documents |= history.borrowed_from
        turn.run.query = evidence.query.text
        if rehearsal:
            rehearsal.evidence = evidence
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


def _from_the_client(asked: Asked, run: LiveRun) -> list[str]:
    channel = asked.channel
    values = [each.value for each in run.just_settled if each.value is not None]
    answers = [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values]
    results = [each.text for each in channel.client_results]
    given = [each.text for each in asked.given]
    return [asked.question, channel.page_context, channel.instructions, *results, *answers, *given]


async def _just(reply: Reply) -> Reply:
    return reply


def _say(reply: Reply, run: LiveRun) -> None:
    for citation in reply.citations:
        run.emit(SourceEvent(citation))
    for word in re.findall(r"\S+\s*|\s+", reply.answer):
        run.emit(TokenEvent(word))
