"""Published plans as tools, for the assistant and for MCP clients."""

import asyncio
import hashlib
import json
import re
from collections.abc import Callable, Container
from functools import partial
from typing import Any

from citewell.core.errors import CitewellError
from citewell.models.chat import ToolCall, ToolSpec
from citewell.plans.definition import DEFAULT_GROUP, PlanDefinition
from citewell.plans.parameters import schema_of
from citewell.plans.reports import report_of
from citewell.plans.running.runs import PlanRuns
from citewell.plans.running.shapes import PlanRunRecord
from citewell.plans.store import Plans, SavedPlan, folded
from citewell.runs.callers import Caller
from citewell.tools.context import ToolContext
from citewell.tools.errands import Errand, Principal
from citewell.tools.offers import Audience, Offer, Provided
from citewell.tools.tool import Tool

_LONGEST_NAME = 64
_PLAIN_GROUP = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*")
# The plan's own budget ends it. This only keeps the executor's shorter limit from doing so first.
_TIMEOUT_SECONDS = 86_400


class PlanTools:
    def __init__(self, plans: Plans, runs: Callable[[], PlanRuns]) -> None:
        """The runs come late, because their steps need the toolbox that holds these tools."""
        self._plans = plans
        self._runs = runs

    async def provide(self, _: Container[str] | None, caller: Caller | None) -> Provided:
        # A widget's visitor has no page on which to answer a plan's form, or to read its record.
        if caller and caller.visitor:
            return Provided()
        return Provided([*map(self._offer, await self._plans.offered(caller))])

    def _offer(self, plan: SavedPlan) -> Offer:
        said = plan.definition
        description = f"Runs the plan “{said.name}”. {said.description}".strip()
        spec = ToolSpec(name_as_tool(said), description, schema_of(said.parameters))
        tool = Tool(spec, partial(self._run, said), retrieves=True, timeout=_TIMEOUT_SECONDS, delegates=True)
        return Offer(tool, "plan", said.name, audience=Audience(plan.visibility, plan.group_ids), plan_id=plan.id)

    async def _run(self, plan: PlanDefinition, arguments: dict[str, Any], context: ToolContext) -> str:
        errand = context._errand
        assert errand
        principal = errand.principal
        if principal and principal.leaves_it_running:
            record = await self._begin_and_wait(plan, arguments, errand, principal)
        else:
            record = await self._call(plan, arguments, errand)
        report = report_of(record, errand.channel.site, errand.caller.language)
        call = ToolCall(context.call_id, name_as_tool(plan), json.dumps(arguments, ensure_ascii=False))
        text = principal.take(call, report) if principal else report.text or report.standing
        # With no principal to tell them apart, a run that has not finished would pass for one that has.
        if report.has_failed or (principal is None and report.status != "completed"):
            raise CitewellError(text)
        return text

    async def _call(self, plan: PlanDefinition, arguments: dict[str, Any], errand: Errand) -> PlanRunRecord:
        runs, principal = self._runs(), errand.principal
        seconds = principal.seconds if principal else None
        record = await runs.call(
            errand.caller, plan.tool_name, plan.service_group, arguments, channel=errand.channel, seconds=seconds
        )
        if principal and record.status == "waiting":
            await principal.began(record.id, partial(runs.cancel, errand.caller, record.id))
        return record

    async def _begin_and_wait(
        self, plan: PlanDefinition, arguments: dict[str, Any], errand: Errand, principal: Principal
    ) -> PlanRunRecord:
        runs, caller = self._runs(), errand.caller
        run_id = await runs.begin(caller, plan.tool_name, plan.service_group, arguments, channel=errand.channel)
        cancel = partial(runs.cancel, caller, run_id)
        try:
            await principal.began(run_id, cancel)
            return await runs.settled(caller, run_id, principal.seconds)
        except asyncio.CancelledError:
            await cancel()
            raise


def name_as_tool(plan: PlanDefinition) -> str:
    """It depends on no other plan, so that publishing one never renames another."""
    group = folded(plan.service_group)
    if group == DEFAULT_GROUP:
        return plan.tool_name
    name = f"{group}__{plan.tool_name}"
    if _PLAIN_GROUP.fullmatch(group) and len(name) <= _LONGEST_NAME:
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:6]
    return f"{plan.tool_name[: _LONGEST_NAME - 8]}__{digest}"
