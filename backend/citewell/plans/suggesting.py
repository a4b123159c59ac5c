"""Where no model can call a plan, a message that names one is pointed to its run form."""

import regex
from msgspec.structs import replace

from citewell.assistant.asked import Asked
from citewell.assistant.data.replies import as_text
from citewell.assistant.pipeline import LookUp
from citewell.core.answers import Reply
from citewell.core.sayings import say
from citewell.plans.reports import link
from citewell.plans.store import Plans, SavedPlan, folded

_MOST_OFFERED = 5
_LONGEST_MESSAGE = 300
_ORDER = regex.compile(
    r"(?:(?:please|(?:can|could) you|i want to|bitte) )*"
    r"(?:run|start|launch|execute|starte|lance[rz]?|ejecutar?|iniciar?|запусти(?:те|ть)?) (?P<name>.+)"
)
_NAME = regex.compile(r"(?:(?:the|an?|den|el|le) )?(?:plan )?(?P<name>.+?)(?: (?:plan|now|please|for me))*")


class Suggesting:
    def __init__(self, plans: Plans) -> None:
        self._plans = plans

    async def answer(self, asked: Asked, look_up: LookUp) -> Reply:
        """Only an order to run a plan skips the search. Its bare name may be a topic that a document covers."""
        channel = asked.channel
        if not (channel.listed and channel.site) or asked.caller.visitor or len(asked.question) > _LONGEST_MESSAGE:
            return await look_up()
        words = _words(asked.question)
        if (order := _ORDER.fullmatch(words)) and (offers := await self._offers(asked, order["name"])):
            return Reply("answered", offers, [], [])
        reply = await look_up()
        if reply.outcome == "not_found" and (offers := await self._offers(asked, words)):
            return replace(reply, outcome="answered", answer=offers, nearest=[])
        return reply

    async def _offers(self, asked: Asked, words: str) -> str:
        bare = _NAME.fullmatch(words)
        names = {words, bare["name"] if bare else words} - {""}
        plans = [plan for plan in await self._plans.published(asked.caller) if names & _names_of(plan)]
        return "\n\n".join(
            _offer(plan, asked.channel.site, has_namesake=len(plans) > 1) for plan in plans[:_MOST_OFFERED]
        )


def _offer(plan: SavedPlan, site: str, *, has_namesake: bool) -> str:
    said = plan.definition
    name = f"{said.name} ({said.service_group})" if has_namesake else said.name
    return f"{say('plan_offered', name=as_text(name))} {link(say('plan_open_form'), f'{site}/plans/{plan.id}')}"


def _names_of(plan: SavedPlan) -> set[str]:
    return {_words(plan.definition.name), _words(plan.definition.tool_name)}


def _words(text: str) -> str:
    return " ".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", folded(text)))
