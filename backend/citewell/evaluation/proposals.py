"""Settings and models that an admin is thinking of."""

from dataclasses import replace
from typing import Any, Literal

import msgspec

from citewell.core.errors import InvalidInputError
from citewell.core.settings import Settings
from citewell.db.settings_store import changed
from citewell.evaluation.shapes import ProposalForm, Proposed, ProposedModel
from citewell.models.choices import Choice, first_gate_threshold, own_first
from citewell.models.registry import Models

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
