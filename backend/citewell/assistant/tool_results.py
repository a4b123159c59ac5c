"""Tools' results as evidence, and what an answer must say of the calls that someone was asked about."""

from collections.abc import Sequence

from msgspec.structs import replace

from citewell.assistant.agent import prompts
from citewell.assistant.agent.loop import Step
from citewell.assistant.data.replies import as_text
from citewell.assistant.sources import Source, Sources
from citewell.assistant.tool_evidence import QUOTE_LENGTH
from citewell.core.answers import Citation, Reply
from citewell.core.text import storable
from citewell.core.waiting import InputRequest, Settlement
from citewell.models.chat import ToolMessage
from citewell.runs.actions import what_came_of, with_actions
from citewell.tools.arguments import identity
from citewell.tools.executor import agreed_call, capped

_SAID_LENGTH = 300


def replayed(results: Sequence[ToolMessage], sources: Sources) -> list[Step]:
    """A client's results, as one step however many it took, since the step limit is for one request."""
    added = [sources.add_result(each.call, capped(each.text)) for each in results]
    texts = [prompts.as_data(prompts.listed([source])) for source in added]
    return [Step("", tuple(each.call for each in results), texts)] if results else []


def as_settled(results: Sequence[ToolMessage]) -> list[Settlement]:
    calls = (each.call for each in results)
    return [Settlement(InputRequest("client", c.name, "", c.id, c.arguments), "given", outcome="ok") for c in calls]


def account_of(settlements: Sequence[Settlement], sources: Sources) -> Reply:
    """The answer when the model's own cannot be used."""
    lines, citations = [], list[Citation]()
    for each in settlements:
        lines.append(what_came_of(each, as_text(storable(each.request.name))))
        if source := _source_of(each, sources):
            lines[-1] += f" [{source.number}]"
            if each.outcome and 0 < len(source.text.strip()) <= _SAID_LENGTH and source.text != "null":
                lines.append(f"> {as_text(source.text)}")
            citations.append(replace(source.citation, quote=source.text[:QUOTE_LENGTH]))
    return Reply("answered", "\n\n".join(lines), sorted(citations, key=lambda each: each.number), [])


def accounted_for(reply: Reply, settlements: Sequence[Settlement], sources: Sources, *, is_refusal: bool) -> Reply:
    """Whatever the model wrote, the asker learns what ran. That nothing ran is never left to a model to say."""
    if is_refusal and all(each.request.kind == "client" for each in settlements):
        return reply
    cited = {source.number for each in reply.citations if (source := sources.get(each.number)) and source.ok}
    if reply.outcome != "answered" or not cited:
        return replace(account_of(settlements, sources), notice=reply.notice)
    unsaid = (each for each in settlements if not (source := _source_of(each, sources)) or source.number not in cited)
    return with_actions(reply, unsaid)


def _source_of(settlement: Settlement, sources: Sources) -> Source | None:
    wanted = identity(agreed_call(settlement.request))
    return next((source for source in sources if source.call and identity(source.call) == wanted), None)
