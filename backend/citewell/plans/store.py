"""Reading plans: which of them a caller may run, and what a version says."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, Select, or_, select, true

from citewell.core.errors import NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Visibility
from citewell.db.paging import Window, fetch_page
from citewell.db.plan_tables import Plan, PlanVersion
from citewell.knowledge.access import AccessScope
from citewell.plans.definition import DEFAULT_GROUP, Parameter, PlanDefinition
from citewell.plans.parameters import schema_of
from citewell.runs.callers import Caller


@dataclass(frozen=True)
class SavedPlan:
    """At its latest version."""

    id: UUID
    version: int
    definition: PlanDefinition
    published: bool
    as_tool: bool
    visibility: Visibility = "signed-in"
    group_ids: Sequence[UUID] = ()


class RunnablePlan(Shape, frozen=True):
    """What those who run a plan may know of it."""

    id: UUID
    version: int
    name: str
    tool_name: str
    service_group: str
    description: str
    parameters: list[Parameter]
    schema: dict[str, Any]
    """Of the parameters."""
    published: bool


class Plans:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, caller: Caller, tool_name: str, service_group: str | None = None) -> SavedPlan:
        """By its tool name or its name, in any case. An admin also finds one that is not published."""
        name, group = folded(tool_name), folded(service_group or "") or DEFAULT_GROUP
        is_named = or_(Plan.folded_tool_name == name, Plan.folded_name == name)
        if found := await self._saved(latest().where(_may_run(caller.scope), Plan.folded_group == group, is_named)):
            return found[0]
        raise NotFoundError(
            f"There is no plan “{tool_name[:100]}” in the service group “{group[:100]}” that you may run. "
            "Check both names, and that it is published for you."
        )

    async def get(self, caller: Caller, plan_id: UUID) -> SavedPlan:
        if found := await self._saved(latest().where(_may_run(caller.scope), Plan.id == plan_id)):
            return found[0]
        raise NotFoundError("There is no such plan that you may run. It may have been withdrawn or deleted.")

    async def offered(self, caller: Caller | None) -> list[SavedPlan]:
        """Those that are published as tools, oldest first: for this caller, or with None for anyone."""
        query = latest().where(Plan.published, Plan.as_tool, _may_run(caller.scope) if caller else true())
        return await self._saved(query.order_by(Plan.created_at, Plan.id))

    async def published(self, caller: Caller) -> list[SavedPlan]:
        return await self._saved(listed(None).where(Plan.published, _may_run(caller.scope)))

    async def all(self) -> list[SavedPlan]:
        """Whoever they are for."""
        return await self._saved(latest().order_by(Plan.created_at, Plan.id))

    async def page(self, caller: Caller, window: Window, *, search: str | None = None) -> Page[RunnablePlan]:
        query = listed(search).where(Plan.published, _may_run(caller.scope))
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([runnable(saved(*row)) for row in rows], total)

    async def version(self, plan_id: UUID, number: int) -> PlanDefinition:
        """Of a deleted plan too, since its runs go on and stay readable."""
        async with self._database.session() as session:
            version = await session.get(PlanVersion, (plan_id, number))
        if version is None:
            raise NotFoundError(f"The plan has no version {number}.")
        return definition_of(version)

    async def _saved(self, query: Select[Plan, PlanVersion]) -> list[SavedPlan]:
        async with self._database.session() as session:
            return [saved(*row) for row in await session.execute(query)]


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", storable(name)).casefold().split())


def latest() -> Select[Plan, PlanVersion]:
    is_latest = (PlanVersion.plan_id == Plan.id) & (PlanVersion.number == Plan.version)
    return select(Plan, PlanVersion).join(PlanVersion, is_latest).where(Plan.deleted_at.is_(None))


def listed(search: str | None) -> Select[Plan, PlanVersion]:
    names = (Plan.folded_name, Plan.folded_tool_name, Plan.folded_group)
    fits = or_(*(name.contains(folded(search), autoescape=True) for name in names)) if search else true()
    return latest().where(fits).order_by(Plan.folded_name, Plan.folded_group)


def definition_of(version: PlanVersion) -> PlanDefinition:
    return msgspec.json.decode(version.definition, type=PlanDefinition)


def saved(plan: Plan, version: PlanVersion) -> SavedPlan:
    publication = plan.published, plan.as_tool, plan.visibility, plan.group_ids
    return SavedPlan(plan.id, version.number, definition_of(version), *publication)


def runnable(plan: SavedPlan) -> RunnablePlan:
    said = plan.definition
    return RunnablePlan(
        plan.id,
        plan.version,
        said.name,
        said.tool_name,
        said.service_group,
        said.description,
        said.parameters,
        schema_of(said.parameters),
        plan.published,
    )


def _may_run(scope: AccessScope) -> ColumnElement[bool]:
    is_in_group = Plan.group_ids.bool_op("&&")(list(scope.group_ids))
    admits = true() if scope.sees_private else Plan.published & scope.admits(Plan.visibility, is_in_group)
    if scope.grant:
        return admits & Plan.published & Plan.folded_tool_name.in_([folded(name) for name in scope.grant.tools])
    return admits
