"""Settings and models that an admin is thinking of."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any, Literal

import msgspec

from citewell.core.errors import InvalidInputError
from citewell.core.settings import Settings
from citewell.db.connection import Database
from citewell.db.model_tables import Role
from citewell.db.settings_store import changed
from citewell.evaluation.scratch_index import catch_up, scratch_space
from citewell.evaluation.shapes import ProposalForm, Proposed, ProposedModel
from citewell.models.choices import DEFAULT_EMBEDDING, Choice, first_gate_threshold, own_first
from citewell.models.registry import Models
from citewell.models.stand_ins import StandIns, standing_in
from citewell.models.trials import try_chat, try_reranker

ProposedRole = Literal["chat", "rerank", "embedding"]
ROLES: tuple[ProposedRole, ...] = ("chat", "rerank", "embedding")


class Proposal(msgspec.Struct, frozen=True):
    settings: dict[str, Any]
    models: dict[ProposedRole, Choice | None]
    """None is the role's default."""

    def applied_to(self, settings: Settings) -> Settings:
        settings = changed(settings, self.settings)
        if (reranker := self.models.get("rerank")) is None:
            return settings
        thresholds = {reranker.model: first_gate_threshold(reranker), **settings.gate_thresholds}
        return msgspec.structs.replace(settings, gate_thresholds=thresholds)

    def without_keys(self) -> "Proposal":
        models = {role: choice and replace(choice, sealed_key=None) for role, choice in self.models.items()}
        return Proposal(self.settings, models)

    def shown(self) -> Proposed:
        models = [
            ProposedModel(role, choice.provider, choice.model) if choice else ProposedModel(role, None, None)
            for role, choice in self.models.items()
        ]
        return Proposed(self.settings, models)


async def proposal_from(form: ProposalForm, models: Models) -> Proposal:
    """Checked as the real change would be. A masked key stands for a saved one."""
    values = msgspec.to_builtins(changed(Settings(), form.settings))
    chosen = await models.choices.read_all()
    choices: dict[ProposedRole, Choice | None] = {}
    for role in ROLES:
        if (wanted := getattr(form, role)) is not msgspec.UNSET:
            choices[role] = wanted and models.choices.from_form(role, wanted, own_first(chosen, role))
    if not (form.settings or choices):
        raise InvalidInputError("The proposal changes nothing. Give a setting or a model, or leave it out.")
    return Proposal({key: values[key] for key in form.settings}, choices)


@asynccontextmanager
async def standing_ready(
    database: Database, models: Models, proposal: Proposal
) -> AsyncIterator[Callable[[], Awaitable[StandIns]]]:
    """Call what it gives before each question, so that a proposed embedder knows the documents that came meanwhile."""
    await _try(models, proposal)
    choices: dict[Role, Choice | None] = {role: proposal.models[role] for role in ROLES if role in proposal.models}
    async with AsyncExitStack() as stack:
        space = None
        if "embedding" in choices:
            scratch = scratch_space(database, models, choices["embedding"] or DEFAULT_EMBEDDING)
            space = await stack.enter_async_context(scratch)

        async def stand_ins() -> StandIns:
            if space is None:
                return StandIns(choices)
            await catch_up(database, space)
            return StandIns(choices, (space.generation.id, space.embedder))

        yield stand_ins


async def _try(models: Models, proposal: Proposal) -> None:
    """The pipeline goes on without a model that fails, and the preview would then pass for that model's."""
    with standing_in(StandIns()):
        if reranker := proposal.models.get("rerank"):
            await try_reranker(models, reranker)
        if chat := proposal.models.get("chat"):
            await try_chat(models, "chat", chat)
            await models.entailer()
