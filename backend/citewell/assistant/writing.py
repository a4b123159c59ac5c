"""Answers with a chat model: gate -> guarded loop -> check. When the model fails, the answer is made without it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from msgspec.structs import replace

from citewell.assistant.agent import prompts
from citewell.assistant.agent.guards import Budget
from citewell.assistant.agent.loop import Agent, InputNeededError, NoAnswerError, Step
from citewell.assistant.asked import Asked, Paused, Progress
from citewell.assistant.assignments import add_given
from citewell.assistant.check.checker import Checker
from citewell.assistant.check.refusals import NOT_FOUND, without_refusal
from citewell.assistant.data.querying import Querying
from citewell.assistant.delegation import as_they_came, handed_over, with_standings
from citewell.assistant.guardrails.masking import as_the_model_saw
from citewell.assistant.images import Seen
from citewell.assistant.memory.fitting import TokenMeter
from citewell.assistant.memory.history import History
from citewell.assistant.middleware import WrappedModel
from citewell.assistant.not_found import nearest_in, not_found
from citewell.assistant.sources import Sources
from citewell.assistant.tool_evidence import as_returned, readable
from citewell.assistant.tool_results import account_of, accounted_for, replayed
from citewell.assistant.tool_room import within_room
from citewell.assistant.totals import stands_for_many
from citewell.core.answers import Reply
from citewell.core.events import CheckEvent, Emit, stage
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.core.waiting import Settlement
from citewell.models.chat import ModelUnavailableError
from citewell.retrieval.evidence import Evidence, Hit
from citewell.retrieval.gate import admit_for_model
from citewell.retrieval.parts import Parts
from citewell.retrieval.retriever import Retriever
from citewell.runs.actions import with_actions
from citewell.tools.executor import MAX_RESULT_LENGTH, Executor
from citewell.tools.knowledge import KnowledgeTools
from citewell.tools.tool import Tool

_WRAPPING = ' \n*`"[<'


@dataclass(frozen=True, kw_only=True)
class Brief:
    """All that one written answer starts from."""

    asked: Asked
    history: History
    evidence: Evidence
    sources: Sources
    """Grows as the model looks things up."""
    model: WrappedModel
    settings: Settings
    budget: Budget
    emit: Emit
    seen: Sequence[Seen]
    """What the question's images show."""
    quote: Callable[[], Awaitable[Reply]]
    """Answers from the evidence without the model."""
    data: Querying | None
    """None when the question is not for any data source."""
    tools: Sequence[Tool]
    """Besides the built-in ones."""
    executor: Callable[[Sequence[Tool]], Awaitable[Executor]]
    settlements: Sequence[Settlement]
    """Of all that the run has waited for, and of what its client has run for it."""
    just_settled: Sequence[Settlement]


class WritingAnswerer:
    def __init__(self, retriever: Retriever, parts: Parts, checker: Checker) -> None:
        self.checker = checker
        self._retriever = retriever
        self._parts = parts
        self._meters: defaultdict[str, TokenMeter] = defaultdict(TokenMeter)

    async def answer(self, brief: Brief) -> Reply | Paused:
        asked = brief.asked
        if not (asked.progress or await _gate(brief)):
            return await self._without_model(brief, None)
        steps = asked.progress.steps if asked.progress else replayed(asked.channel.client_results, brief.sources)
        self.checker.warm()
        agent = await self._agent(brief, steps)
        try:
            draft = await _write(agent, brief)
        except (ModelUnavailableError, NoAnswerError) as error:
            agent.draft.restart()
            if handed_over(brief.sources):
                return with_actions(replace(as_they_came(brief.sources), notice=str(error)), brief.settlements)
            if brief.settlements:
                sources = as_the_model_saw(brief.sources, brief.settings)
                return replace(account_of(brief.settlements, sources), notice=str(error))
            return await self._without_model(brief, str(error))
        return draft if isinstance(draft, Paused) else await self._conclude(agent, draft, brief)

    async def _conclude(self, agent: Agent, draft: str, brief: Brief) -> Reply:
        data, checked = brief.data, await self._checked(draft, brief)
        notice = agent.notice or checked.notice or (data.notice if data else None)
        reply = checked = replace(checked, notice=notice)
        if handed_over(brief.sources):
            reply = with_standings(checked, brief.sources, is_refusal=_is_refusal(draft))
            reply = with_actions(reply, brief.settlements)
        elif brief.settlements:
            sources = as_the_model_saw(brief.sources, brief.settings)
            reply = accounted_for(checked, brief.settlements, sources, is_refusal=_is_refusal(draft))
        for check in reply.checks:
            brief.emit(CheckEvent(check))
        if reply.outcome == "not_found" or reply.answer != checked.answer:
            agent.draft.restart()
        if reply.outcome == "not_found":
            return await _from_data_instead(reply, draft, data) if data else reply
        return _with_table(reply, brief.sources)

    async def _without_model(self, brief: Brief, failure: str | None) -> Reply:
        quote, data = brief.quote, brief.data
        reply = await (data.instead(quote) if data else quote())
        if data and data.notice and reply.outcome != "failed":
            return replace(reply, notice=data.notice)
        if failure is None:
            return reply
        way = say("read_plainly") if reply.table or reply.choices else say("quoted_instead")
        way = say("rows_instead") if data and data.rows else way
        return replace(reply, notice=say("cause_and_way", cause=failure, way=way))

    async def _agent(self, brief: Brief, steps: Sequence[Step]) -> Agent:
        model, settings = brief.model, brief.settings
        # At some three characters a token, a part takes a sixth of the context.
        part_length = min(model.context_tokens // 2, MAX_RESULT_LENGTH // 2)
        present = partial(_present, brief.sources)
        named = brief.sources.documents
        tools = KnowledgeTools(
            self._retriever, self._parts, brief.asked.scope, settings, present, part_length, named
        ).all()
        if data := brief.data:
            tools = [data.tool()] if data.is_data_only else [*tools, data.tool()]
        opening = partial(
            prompts.opening,
            sources=brief.sources,
            allow_general=settings.allow_general_knowledge,
            acts=bool(brief.tools),
            wishes=brief.asked.channel.instructions,
        )
        return Agent(
            model,
            await brief.executor([*tools, *within_room(brief.tools, model.context_tokens)]),
            brief.sources,
            settings=settings,
            budget=brief.budget,
            meter=self._meters[model.name],
            emit=brief.emit,
            may_show=_preview_rule(brief),
            opening=opening,
            steps=steps,
        )

    async def _checked(self, draft: str, brief: Brief) -> Reply:
        if not _may_answer(brief):
            return not_found(say("not_found"), nearest_in(brief.evidence))
        sources = as_the_model_saw(brief.sources, brief.settings)
        reply = await self.checker.check(
            draft,
            await asyncio.to_thread(readable, sources),
            question=brief.evidence.query.text,
            allow_general=brief.settings.allow_general_knowledge,
            # The verdicts wait, since they would show a total that is then refused.
            emit=lambda event: None if isinstance(event, CheckEvent) else brief.emit(event),
        )
        reply = as_returned(reply, sources)
        if reply.outcome == "not_found":
            return reply if reply.nearest else not_found(reply.answer, nearest_in(brief.evidence))
        if _rests_on_some_rows(reply, brief):
            return not_found(say("needs_every_row"), nearest_in(brief.evidence))
        return reply


async def _gate(brief: Brief) -> bool:
    """Whether the model has anything to work with. If so, what it starts from becomes its first sources."""
    channel, data, given = brief.asked.channel, brief.data, brief.asked.given
    admission = admit_for_model(brief.evidence, brief.settings)
    is_unknown_code = admission.unknown_code and not brief.seen
    if data:
        await data.prepare(has_passages=bool(admission.hits))
    has_rows, is_data_only = bool(data and data.rows), bool(data and data.is_data_only)
    may_query = data is not None and brief.model.calls_tools and not is_data_only
    has_more = not is_data_only and (brief.tools or channel.page_context or channel.client_results or given)
    has_prospects = admission.hits or brief.model.calls_tools or _may_answer(brief)
    if not (has_rows or may_query or has_more) and (is_data_only or is_unknown_code or not has_prospects):
        return False
    # First, because a small context loses the last sources.
    if given:
        await asyncio.to_thread(add_given, brief.sources, brief.asked.question, given, brief.model.context_tokens)
    if not is_data_only:
        with stage(brief.emit, "gate") as gate:
            gate.count = len([brief.sources.add_passage(hit) for hit in admission.hits])
    if channel.page_context:
        brief.sources.add_text(say("this_page"), channel.page_context)
    return True


async def _write(agent: Agent, brief: Brief) -> str | Paused:
    with stage(brief.emit, "write"):
        try:
            return await agent.answer(brief.asked.question, brief.history.messages, brief.just_settled)
        except InputNeededError as needed:
            return Paused(needed.requests, Progress(list(brief.sources), agent.steps, brief.budget.seconds_left))


def _with_table(reply: Reply, sources: Sources) -> Reply:
    cited = [source.rows for each in reply.citations if (source := sources.get(each.number)) and source.rows]
    return replace(reply, table=cited[-1].table if cited else None)


def _is_refusal(draft: str) -> bool:
    return draft.lstrip(_WRAPPING).startswith(NOT_FOUND) or not without_refusal(draft)


async def _from_data_instead(nothing: Reply, draft: str, data: Querying) -> Reply:
    """Rows that the model looked at and found no answer in are not passed off as one, unless only data was asked."""

    async def as_it_is() -> Reply:
        return nothing

    is_refusal = _is_refusal(draft)
    if data.rows and is_refusal and not data.is_data_only:
        return nothing
    reply = await data.instead(as_it_is)
    cause = say("model_found_nothing") if is_refusal else say("model_did_not_hold")
    way = say("rows_instead") if data.rows else say("read_plainly")
    return replace(reply, notice=say("cause_and_way", cause=cause, way=way)) if reply.table else reply


def _present(sources: Sources, hits: Sequence[Hit]) -> str:
    return prompts.listed([sources.add_passage(hit) for hit in hits])


def _may_answer(brief: Brief) -> bool:
    return bool(brief.sources) or brief.settings.allow_general_knowledge


def _preview_rule(brief: Brief) -> Callable[[str], bool]:
    """A draft that is likely to be refused waits for the check."""

    @cache
    def is_promising(_source_count: int) -> bool:
        is_doubtful = any(not source.ok for source in brief.sources)
        return _may_answer(brief) and not is_doubtful and not _asks_about_every_row(brief)

    def may_show(draft: str) -> bool:
        is_refusal = NOT_FOUND.startswith(draft.lstrip(_WRAPPING)[: len(NOT_FOUND)])
        return not is_refusal and is_promising(len(brief.sources))

    return may_show


def _asks_about_every_row(brief: Brief) -> bool:
    if any(source.rows for source in brief.sources):
        return False
    passages = [source.text for source in brief.sources]
    return stands_for_many(brief.asked.question, "\n".join(passages), passages)


def _rests_on_some_rows(reply: Reply, brief: Brief) -> bool:
    """Whether a total or an extreme is taken from a row, or worked out by the model."""
    if any(source.rows for citation in reply.citations if (source := brief.sources.get(citation.number))):
        return False
    passages = [source.text for source in brief.sources if not source.rows]
    has_own_figure = any(check.verdict != "supported" and re.search(r"\d", check.text) for check in reply.checks)
    is_one_of_many = any(
        stands_for_many(brief.asked.question, citation.quote, passages) for citation in reply.citations
    )
    return is_one_of_many or (has_own_figure and _asks_about_every_row(brief))
