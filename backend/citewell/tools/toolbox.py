"""Every tool that the operator or an admin added, and who may use which."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from sqlalchemy import ColumnElement, or_, select, true

from citewell.core.waiting import Risk
from citewell.db.connection import Database
from citewell.db.tool_tables import Review, ToolEntry, ToolService
from citewell.knowledge.access import AccessScope
from citewell.runs.callers import Caller
from citewell.tools.built_in import BUILT_IN
from citewell.tools.offers import Audience, Offer, Provided, Provider, ToolProblem
from citewell.tools.services.calling import Calling
from citewell.tools.tool import Tool

RISKS: tuple[Risk, ...] = get_args(Risk)
MOST_OFFERED = 120
"""OpenAI refuses a request with more than 128 tools, and the built-in ones count."""


@dataclass(frozen=True)
class Switched:
    """An offer under the admin's switches."""

    offer: Offer
    entry: ToolEntry | None

    @property
    def review(self) -> Review | None:
        digest, reviewed = self.offer.digest, self.entry.reviewed if self.entry else None
        if digest is None or digest == reviewed:
            return None
        return "changed" if reviewed else "new"

    @property
    def enabled(self) -> bool:
        chosen = self.entry.enabled if self.entry else None
        return (self.offer.enabled if chosen is None else chosen) and not self.review

    @property
    def audience(self) -> Audience:
        if self.entry:
            return Audience(self.entry.visibility, self.entry.group_ids)
        return self.offer.audience or Audience("public" if self.offer.origin == "built-in" else "private", [])

    @property
    def exposed(self) -> bool:
        return self.entry.exposed if self.entry else self.offer.audience is not None

    @property
    def tool(self) -> Tool:
        chosen = (self.entry.risk if self.entry else None) or self.offer.tool.risk
        return replace(self.offer.tool, risk=max(chosen, self.offer.least_risk, key=RISKS.index))


class Toolbox:
    """Where names clash, the built-in tools come first, then the providers in their order, the services and plans."""

    def __init__(self, database: Database, calling: Calling, providers: Sequence[Provider], plans: Provider) -> None:
        self._database = database
        self._calling = calling
        self._providers = providers
        self._plans = plans

    async def for_caller(self, caller: Caller) -> list[Tool]:
        """Of every risk, and without the built-in ones."""
        return [each.tool for each in (await self._usable(caller))[:MOST_OFFERED]]

    async def named(self, caller: Caller, name: str) -> Tool | None:
        """However many tools there are, and never a plan."""
        return next((each.tool for each in await self._usable(caller, plans=False) if each.offer.name == name), None)

    async def exposed(self, caller: Caller) -> list[Tool]:
        """Those of the caller's tools that the admin offers over MCP, where nobody can be asked first."""
        tools = [each.tool for each in await self._usable(caller) if each.exposed]
        return [tool for tool in tools if tool.risk == "low"]

    async def everything(self) -> tuple[dict[str, Switched], list[ToolProblem]]:
        return await self._gather(None)

    async def reserved_names(self) -> set[str]:
        """Those that no service can have."""
        return {*BUILT_IN, *(offer.name for offer in (await self._provided(None, None)).offers)}

    async def _usable(self, caller: Caller, *, plans: bool = True) -> list[Switched]:
        tools, _ = await self._gather(caller, plans=plans)
        # Until it has an entry that says otherwise, a tool is for admins.
        is_admin = caller.scope.sees_private
        return [each for each in tools.values() if each.enabled and (each.entry or each.offer.audience or is_admin)]

    async def _gather(
        self, caller: Caller | None, *, plans: bool = True
    ) -> tuple[dict[str, Switched], list[ToolProblem]]:
        query = select(ToolEntry, ToolService).outerjoin(ToolService).order_by(ToolEntry.name)
        if caller:
            query = query.where(_admits(caller.scope), or_(ToolEntry.service_id.is_(None), ToolEntry.enabled.is_(True)))
        async with self._database.session() as session:
            rows = (await session.execute(query)).all()
        in_use = {entry.owner for entry, _ in rows if entry.enabled} if caller else None
        provided = await self._provided(in_use, caller, plans=plans)
        from_widget = caller is not None and caller.visitor is not None
        entries = {(entry.owner, entry.name): entry for entry, _ in rows}
        tools: dict[str, Switched] = {}
        problems = list(provided.problems)
        stored = [self._calling.offer(service, entry, from_widget=from_widget) for entry, service in rows if service]
        # Publishing a plan must not take the name from a tool that is in use.
        for offer in sorted((*provided.offers, *stored), key=lambda each: each.origin == "plan"):
            if first := tools[offer.name].offer if offer.name in tools else BUILT_IN.get(offer.name):
                reason = f"Another tool ({first.origin}) has the same name, and comes first. Rename one of them."
                problems.append(ToolProblem(offer.origin, offer.source, reason, offer.name, offer.service_id))
            else:
                tools[offer.name] = Switched(offer, entries.get((offer.owner, offer.name)))
        return tools, problems

    async def _provided(self, in_use: Container[str] | None, caller: Caller | None, *, plans: bool = True) -> Provided:
        providers = [*self._providers, self._plans] if plans else self._providers
        parts = [await provider(in_use, caller) for provider in providers]
        return Provided(
            [offer for part in parts for offer in part.offers], [each for part in parts for each in part.problems]
        )


def _admits(scope: AccessScope) -> ColumnElement[bool]:
    is_in_group = ToolEntry.group_ids.bool_op("&&")(list(scope.group_ids))
    admits = true() if scope.sees_private else scope.admits(ToolEntry.visibility, is_in_group)
    return admits & ToolEntry.name.in_(scope.grant.tools) if scope.grant else admits
