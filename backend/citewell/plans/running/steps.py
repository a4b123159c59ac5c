"""The work of one step, under the caller's permissions as they are now and within the time that is left."""

import asyncio
import json
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from citewell.core.answers import Reply
from citewell.core.errors import ForbiddenError
from citewell.core.sayings import say
from citewell.core.secrets import SecretBox
from citewell.db.plan_run_tables import PlanRun
from citewell.db.settings_store import SettingsStore
from citewell.plans import placeholders
from citewell.plans.definition import PlanStep
from citewell.plans.parameters import validated
from citewell.plans.running.asking import Asking
from citewell.plans.running.forms import show_form, take_form
from citewell.plans.running.lifecycle import check_depth
from citewell.plans.running.results import Results
from citewell.plans.running.state import RESULT, PlanState
from citewell.plans.running.texts import plain_text
from citewell.plans.running.tool_steps import ToolSteps
from citewell.plans.running.work import StepContext, StepOutput
from citewell.plans.store import Plans, SavedPlan
from citewell.plans.uploads import Uploads
from citewell.runs.channels import Channel
from citewell.runs.live import LiveRun
from citewell.runs.records import Records
from citewell.runs.saved_callers import SavedCallers

STEPS_IN_A_WORKER = 16
"""At each depth, so that steps which wait for the plans they called cannot keep those from running."""
_FILES = "files"
_SHOWN_LENGTH = 4000
_OUT_OF_TIME = "The run used up its time. Retry it, or have an admin raise the time budget of plans."


@dataclass(frozen=True, kw_only=True)
class Steps:
    settings: SettingsStore
    secrets: SecretBox
    callers: SavedCallers
    records: Records
    plans: Plans
    uploads: Uploads
    asking: Asking
    tools: ToolSteps
    results: Results
    _places: defaultdict[int, asyncio.Semaphore] = field(
        default_factory=lambda: defaultdict(lambda: asyncio.Semaphore(STEPS_IN_A_WORKER))
    )

    async def input_of(self, state: PlanState, step: PlanStep) -> Any:
        if step is RESULT:
            return None
        known = await self._known(state, step)
        if step.kind in {"tool", "plan"}:
            return placeholders.fill_arguments(step.arguments or step.parameters, known)
        return placeholders.fill_text(step.ask or step.form or "", known)[:_SHOWN_LENGTH]

    async def sub_plan(
        self, state: PlanState, step: PlanStep, given: dict[str, Any], seconds_left: float
    ) -> tuple[SavedPlan, PlanRun]:
        caller, above = await self.callers.restore(state.caller), state.plan
        saved = await self.plans.find(caller, step.plan or "", step.service_group or state.definition.service_group)
        check_depth(above.depth + 1, saved, await self.settings.read())
        shared = {name: getattr(above, name) for name in ("upload_key", "caller", "asker", "holder", "sealed")}
        parameters = validated(saved.definition.parameters, given)
        return saved, PlanRun(parameters=parameters, depth=above.depth + 1, budget_seconds=seconds_left, **shared)

    async def perform(
        self, state: PlanState, step: PlanStep, seconds_left: float, checkpoint: str | None, run: LiveRun
    ) -> Reply:
        """`seconds_left` is as it was when the step first began."""
        if refused := [each for each in run.just_settled if each.state != "given"]:
            return Reply("failed", _refusal(refused[0].request.kind, refused[0].state, refused[0].value), [], [])
        queued = time.monotonic()
        async with self._places[run.depth]:
            run.began += time.monotonic() - queued
            run.deadline = run.began + seconds_left
            try:
                async with asyncio.timeout(run.deadline - time.monotonic()) as budget:
                    return await self._work(state, step, checkpoint, run)
            except TimeoutError:
                if not budget.expired():
                    raise
        return Reply("failed", _OUT_OF_TIME, [], [])

    async def _work(self, state: PlanState, step: PlanStep, checkpoint: str | None, run: LiveRun) -> Reply:
        caller, plan = await self.callers.restore(state.caller), state.plan
        if (run.documents or run.data.touched) and await self.records.has_lost_grounds(caller, run):
            raise ForbiddenError(say("grounds_lost"))
        headers, cookies = json.loads(self.secrets.open(plan.sealed, remember=False)) if plan.sealed else ({}, {})
        channel = Channel(can_wait=True, earlier=[], listed=False, headers=headers, cookies=cookies)
        context = StepContext(caller=caller, channel=channel, upload_key=plan.upload_key, checkpoint=checkpoint)
        if step is RESULT:
            return await self._result(state, context, run)
        if step.tool is not None:
            arguments = state.rows[step.id].input
            return await self.tools.call(step.tool, arguments, caller, channel, await self.settings.read(), run)
        if step.form is not None:
            if checkpoint:
                return take_form(step, run)
            return show_form(step, await self._known(state, step), caller, await self.settings.read(), run)
        reply = await self.asking.ask(step, state.definition, await self._known(state, step), context, run)
        if reply.table:
            run.value = {"columns": reply.table.columns, "rows": reply.table.rows}
        return reply

    async def _result(self, state: PlanState, context: StepContext, run: LiveRun) -> Reply:
        template = state.definition.result
        given = await self._given(state, placeholders.find([template.text, template.value] if template else None))
        outputs = {step_id: StepOutput(each.reply, each.value) for step_id, each in state.completed.items()}
        result = await self.results.build(state.definition, given, outputs, context, run)
        run.value = result.value
        is_empty = all(each.reply.outcome == "not_found" for each in outputs.values())
        return Reply("not_found" if is_empty else "answered", result.text, result.citations, [], table=result.table)

    async def _known(self, state: PlanState, step: PlanStep) -> placeholders.Known:
        known, completed = await self._given(state, placeholders.in_step(step)), state.completed
        for earlier in (each for each in state.definition.steps if each.id in state.needs[step.id]):
            attempt = completed[earlier.id]
            text = attempt.reply.answer if earlier.kind == "tool" else plain_text(attempt.reply)
            known[earlier.id] = placeholders.StepOutput(text, attempt.value)
        return known

    async def _given(self, state: PlanState, named: list[placeholders.Placeholder]) -> dict[str, Any]:
        given = dict(state.plan.parameters)
        if _FILES not in given and any(each.name == _FILES for each in named):
            given[_FILES] = await self.uploads.texts(state.plan.upload_key)
        return given


def _refusal(kind: str, state: str, reason: object) -> str:
    """A notice follows that says what came of each call."""
    what = "The form" if kind == "form" else "The request"
    told = f"{what} was declined." if state == "declined" else f"{what} expired."
    return f"{told} The reason given: {reason.rstrip('.')}." if isinstance(reason, str) else told
