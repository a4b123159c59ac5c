"""Parts of a question that plans took on. What they cite becomes its sources."""

import asyncio
import json
import logging
import re
from collections.abc import Iterator
from uuid import UUID

from msgspec.structs import replace

from citewell.assistant.agent import prompts
from citewell.assistant.agent.guards import Budget
from citewell.assistant.flags import every_flag
from citewell.assistant.sources import Handover, Source, Sources
from citewell.core.answers import Citation, Reply
from citewell.core.sentences import sentence_spans
from citewell.models.chat import ToolCall
from citewell.tools.errands import Cancel, Report

_MARKER = re.compile(r"(?<!\\)\[(\d{1,3})\]")
_LONGEST_PART = 8000
_ROWS_LENGTH = 4000
_SHARE_OF_TIME = 0.85

logger = logging.getLogger(__name__)


class Delegation:
    """For one question."""

    leaves_it_running = False

    def __init__(self, sources: Sources, budget: Budget) -> None:
        self._sources = sources
        self._budget = budget
        self._cancels: list[Cancel] = []

    @property
    def seconds(self) -> float:
        """Less than the question has, so that a plan which runs out of time is still heard."""
        return (self._budget.seconds_left - self._budget.reserve) * _SHARE_OF_TIME

    async def began(self, run_id: UUID, cancel: Cancel) -> None:
        self._cancels.append(cancel)

    async def cancel(self) -> None:
        """Those that wait for a person. The others end with their calls."""
        for result in await asyncio.gather(*(each() for each in self._cancels), return_exceptions=True):
            if isinstance(result, Exception):
                logger.warning("A plan of a stopped question could not be cancelled: %r", result)

    def take(self, call: ToolCall, report: Report) -> str:
        if report.status != "completed":
            handover = Handover(report.standing)
            return prompts.listed([self._sources.add_result(call, report.standing, ok=False, handover=handover)])
        cited = {each.number: self._source_for(each, report) for each in report.citations}
        text = _MARKER.sub(lambda m: f"[{cited[int(m[1])].number}]" if int(m[1]) in cited else m[0], report.text)
        handover = Handover(report.standing, text, tuple(source.number for source in cited.values()))
        rest = "\n".join(_own_sentences(report))[:_LONGEST_PART]
        own = [self._sources.add_result(call, rest or report.standing, handover=handover)]
        if report.value is not None:
            own.append(self._sources.add_result(call, json.dumps(report.value, ensure_ascii=False)[:_LONGEST_PART]))
        listed = prompts.listed([*{source.number: source for source in cited.values()}.values(), *own])
        return f"{text[:_LONGEST_PART]}\n\n{listed}" if cited else listed

    def _source_for(self, citation: Citation, report: Report) -> Source:
        if (table := report.table) and citation.document_id is None and citation.quote == table.sql:
            return self._sources.add_rows(report.text[:_ROWS_LENGTH], table, length=_ROWS_LENGTH)
        return self._sources.add_excerpt(citation)


def _own_sentences(report: Report) -> Iterator[str]:
    """What a real source holds is left out, so that an answer cites that source. So is what failed a check."""
    marks = "|".join([_MARKER.pattern, *map(re.escape, every_flag())])
    # Marks that follow a full stop belong to the sentence before it.
    text = re.sub(rf"(?<![.!?。！？])([.!?。！？]+)((?: ?(?:{marks}))+)", r"\2\1", report.text)
    passages = {each.number for each in report.citations if each.document_id or each.page}
    passages |= {each.number for each in report.citations if report.table and each.quote == report.table.sql}
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        numbers = set(map(int, _MARKER.findall(sentence)))
        if not (numbers and numbers <= passages) and not any(mark in sentence for mark in every_flag()):
            yield re.sub(f" ?{_MARKER.pattern}", "", sentence)


def handed_over(sources: Sources) -> list[tuple[Source, Handover]]:
    return [(source, source.handover) for source in sources if source.handover]


def as_they_came(sources: Sources) -> Reply:
    """The plans' own results, for when the model's answer cannot be used."""
    handovers = [handover for _, handover in handed_over(sources)]
    numbers = sorted({number for each in handovers for number in each.cited})
    cited = [source for number in numbers if (source := sources.get(number))]
    answer = "\n\n".join(filter(None, (part for each in handovers for part in (each.text, each.standing))))
    table = next((source.rows.table for source in reversed(cited) if source.rows), None)
    return Reply("answered", answer, [source.citation for source in cited], [], table=table)


def with_standings(reply: Reply, sources: Sources, *, is_refusal: bool) -> Reply:
    """That a plan has not finished is never left to a model to say."""
    handed = handed_over(sources)
    unfinished = {source.number: handover.standing for source, handover in handed if not source.ok}
    if reply.outcome == "answered" and not unfinished:
        return reply
    if reply.outcome != "answered" and is_refusal and not unfinished:
        return replace(reply, answer="\n\n".join([reply.answer, *(handover.standing for _, handover in handed)]))
    is_sound = reply.is_grounded and not any(each.number in unfinished for each in reply.citations)
    if reply.outcome == "answered" and is_sound:
        return replace(reply, answer="\n\n".join([reply.answer, *unfinished.values()]))
    return replace(as_they_came(sources), notice=reply.notice)
