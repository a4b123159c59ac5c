"""The tools as the console lists them, and the admin's switches."""

from typing import Annotated, Any
from uuid import UUID

import msgspec
from msgspec import Meta
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from citewell.core.errors import InvalidInputError, NotFoundError
from citewell.core.shapes import Shape
from citewell.core.waiting import Risk
from citewell.db.account_tables import Group
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Visibility
from citewell.db.tool_tables import Review, ToolEntry
from citewell.knowledge.audiences import check_audience, existing_groups
from citewell.tools.built_in import BUILT_IN
from citewell.tools.offers import Offer, Origin, ToolProblem
from citewell.tools.services.calling import operation_of
from citewell.tools.services.http_definition import HttpDefinition
from citewell.tools.services.store import ServiceInfo, Services
from citewell.tools.toolbox import MOST_OFFERED, RISKS, Switched, Toolbox
from citewell.tools.usage import ToolUsage, usage_of


class ToolInfo(Shape, frozen=True, kw_only=True):
    name: str
    description: str
    parameters: dict[str, Any]
    origin: Origin
    source: str
    """The name of its service, server or module."""
    service_id: UUID | None
    plan_id: UUID | None
    request: str | None
    """An HTTP tool's method and path."""
    definition: HttpDefinition | None
    """Of an HTTP tool that was defined by hand."""
    enabled: bool
    review: Review | None
    """A remote tool that is new or has changed is off until an admin switches it."""
    risk: Risk
    least_risk: Risk
    visibility: Visibility
    groups: list[str]
    exposed: bool
    """Over MCP, while its risk is low."""
    usage: ToolUsage


class ToolList(Shape, frozen=True):
    items: list[ToolInfo]
    total: int
    problems: list[ToolProblem]


class ToolChange(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What is left out stays."""

    enabled: bool | None = None
    risk: Risk | None = None
    visibility: Visibility | None = None
    groups: Annotated[list[str], Meta(max_length=1000)] | None = None
    exposed: bool | None = None


class ToolCatalog:
    def __init__(self, database: Database, toolbox: Toolbox, services: Services) -> None:
        self._database = database
        self._toolbox = toolbox
        self._services = services

    async def listing(self) -> ToolList:
        tools, problems = await self._everything()
        problems += [problem for service in await self._services.all() for problem in _problems_of(service)]
        problems += _crowding([each.offer for each in tools.values() if each.enabled and each.offer.tool.run])
        return ToolList(await self._described(list(tools.values())), len(tools), problems)

    async def find(self, names: list[str]) -> list[Switched]:
        tools, _ = await self._everything()
        if unknown := [name for name in names if name not in tools]:
            raise NotFoundError(f"There is no tool named “{unknown[0][:100]}”. It may have been removed.")
        return [tools[name] for name in dict.fromkeys(names)]

    async def describe(self, names: list[str]) -> list[ToolInfo]:
        return await self._described(await self.find(names))

    async def change(self, names: list[str], change: ToolChange) -> None:
        """All of them or none."""
        offers = [each.offer for each in await self.find(names)]
        if fixed := [offer.name for offer in offers if offer.origin == "built-in"]:
            raise InvalidInputError(f"{fixed[0]} is built in, and has no switches. It reaches what the asker may see.")
        if planned := [offer.name for offer in offers if offer.origin == "plan"]:
            raise InvalidInputError(f"{planned[0]} is a plan. Choose who may run it where you publish it, under Plans.")
        unstored = sorted((offer.owner, offer.name) for offer in offers if offer.service_id is None)
        # Sorted, so that concurrent changes lock rows in one order.
        named = select(ToolEntry).where(ToolEntry.name.in_(names)).order_by(ToolEntry.owner, ToolEntry.name)
        async with self._database.begin() as session:
            group_ids = None if change.groups is None else await existing_groups(session, change.groups)
            if rows := [{"owner": owner, "name": name} for owner, name in unstored]:
                await session.execute(insert(ToolEntry).on_conflict_do_nothing(), rows)
            entries = {(entry.owner, entry.name): entry for entry in await session.scalars(named.with_for_update())}
            for offer in offers:
                if (entry := entries.get((offer.owner, offer.name))) is None:
                    raise NotFoundError(f"The tool “{offer.name}” has just been removed. Nothing was changed.")
                _switch(offer, entry, change, group_ids)

    async def _everything(self) -> tuple[dict[str, Switched], list[ToolProblem]]:
        tools, problems = await self._toolbox.everything()
        return {name: Switched(offer, None) for name, offer in BUILT_IN.items()} | tools, problems

    async def _described(self, tools: list[Switched]) -> list[ToolInfo]:
        ids = list({group_id for each in tools for group_id in each.audience.group_ids})
        async with self._database.session() as session:
            groups = dict((await session.execute(select(Group.id, Group.name).where(among(Group.id, ids)))).all())
            usage = await usage_of(session, [each.offer.name for each in tools])
        return [_describe(each, groups, usage.get(each.offer.name, ToolUsage())) for each in tools]


def _switch(offer: Offer, entry: ToolEntry, change: ToolChange, group_ids: list[UUID] | None) -> None:
    if change.enabled is not None:
        entry.enabled, entry.reviewed = change.enabled, offer.digest
    if change.risk:
        if RISKS.index(change.risk) < RISKS.index(offer.least_risk):
            raise InvalidInputError(
                f"The operator set the risk of {offer.name} to {offer.least_risk}. It can be raised here, "
                "and lowered only where the tool is defined."
            )
        entry.risk = change.risk
    entry.visibility = change.visibility or entry.visibility
    check_audience(entry.visibility, change.groups or [])
    if group_ids is not None or entry.visibility != "private":
        entry.group_ids = group_ids or []
    if change.exposed and not entry.exposed and Switched(offer, entry).tool.risk != "low":
        raise InvalidInputError(
            f"{offer.name} needs someone's consent, which the MCP server cannot ask for. Expose only low-risk tools."
        )
    if change.exposed is not None:
        entry.exposed = change.exposed


def _describe(switched: Switched, groups: dict[UUID, str], usage: ToolUsage) -> ToolInfo:
    offer, entry = switched.offer, switched.entry
    binding = operation_of(entry).binding if entry and offer.origin == "http" else None
    return ToolInfo(
        name=offer.name,
        description=offer.tool.spec.description,
        parameters=offer.tool.spec.parameters,
        origin=offer.origin,
        source=offer.source,
        service_id=offer.service_id,
        plan_id=offer.plan_id,
        request=f"{binding['method']} {binding['path'] or '/'}" if binding else None,
        definition=msgspec.json.decode(entry.definition, type=HttpDefinition) if entry and entry.definition else None,
        enabled=switched.enabled,
        review=switched.review,
        risk=switched.tool.risk,
        least_risk=offer.least_risk,
        visibility=switched.audience.visibility,
        groups=sorted((groups[each] for each in switched.audience.group_ids if each in groups), key=str.casefold),
        exposed=switched.exposed,
        usage=usage,
    )


def _crowding(enabled: list[Offer]) -> list[ToolProblem]:
    if len(enabled) <= MOST_OFFERED:
        return []
    first = enabled[MOST_OFFERED]
    reason = (
        f"{len(enabled):,} tools are on, and a question is offered {MOST_OFFERED}. Whoever may use them all, "
        "as admins do, lacks this one and those after it. Switch some off."
    )
    return [ToolProblem(first.origin, first.source, reason, first.name, first.service_id)]


def _problems_of(service: ServiceInfo) -> list[ToolProblem]:
    barred = f"Tools may not reach {service.host}. Add it to the allowed hosts in the settings."
    reason = service.error if service.host_allowed else barred
    whole = [ToolProblem(service.kind, service.name, reason, None, service.id)] if reason else []
    return whole + [
        ToolProblem(service.kind, service.name, each.reason, each.name, service.id) for each in service.skipped
    ]
