"""What exists for a plan to use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from citewell.db.connection import Database
from citewell.db.data_source_tables import DataSource
from citewell.db.knowledge_tables import Collection
from citewell.plans.definition import PlanDefinition
from citewell.plans.store import folded
from citewell.tools.built_in import BUILT_IN
from citewell.tools.toolbox import Switched, Toolbox


@dataclass(frozen=True)
class Surroundings:
    tools: Mapping[str, Switched] = field(default_factory=dict)
    collections: Sequence[str] = ()
    data_sources: Sequence[str] = ()
    plans: Sequence[PlanDefinition] = ()
    """All but the one in hand."""


async def read_surroundings(database: Database, toolbox: Toolbox) -> Surroundings:
    """Without the plans, which a save must read under its lock."""
    tools, _ = await toolbox.everything()
    async with database.session() as session:
        collections = list(await session.scalars(select(Collection.name).order_by(Collection.name)))
        data_sources = list(await session.scalars(select(DataSource.name).order_by(DataSource.name)))
    built_in = {name: Switched(offer, None) for name, offer in BUILT_IN.items()}
    return Surroundings(built_in | tools, collections, data_sources)


Address = tuple[str, str]
"""A service group, and a plan's name or tool name there."""


def addresses(plan: PlanDefinition) -> set[Address]:
    return {(folded(plan.service_group), folded(name)) for name in (plan.tool_name, plan.name)}


def calls(plan: PlanDefinition) -> dict[str, Address]:
    """The plans that it runs, by the id of the step."""
    return {
        step.id: (folded(step.service_group or plan.service_group), folded(step.plan))
        for step in plan.steps
        if step.plan
    }
