"""The step that calls one tool, through the executor that chat uses."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from citewell.assistant.checkpoints import pending_for
from citewell.assistant.details import without_details
from citewell.assistant.executors import Executors
from citewell.assistant.sources import Sources
from citewell.assistant.tool_trials import KnowledgeTrials
from citewell.core.answers import Reply
from citewell.core.errors import NotFoundError
from citewell.core.settings import Settings
from citewell.models.chat import ToolCall
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel
from citewell.runs.live import LiveRun, Pause
from citewell.tools.built_in import BUILT_IN
from citewell.tools.executor import Track
from citewell.tools.tool import Tool
from citewell.tools.toolbox import Toolbox


class ToolSteps:
    def __init__(self, toolbox: Toolbox, knowledge: KnowledgeTrials, executors: Executors, track: Track) -> None:
        self._toolbox = toolbox
        self._knowledge = knowledge
        self._executors = executors
        self._track = track

    async def call(
        self, name: str, arguments: dict[str, Any], caller: Caller, channel: Channel, settings: Settings, run: LiveRun
    ) -> Reply:
        sources = Sources(run.documents)
        tool = await self._tool(name, caller, sources)
        emit = run.emit if settings.show_details or caller.is_admin else without_details(run.emit)
        executor = await self._executors.for_caller(
            caller, [tool], channel=channel, emit=emit, track=self._track, settings=settings
        )
        call = ToolCall(f"call_{run.id.hex[:12]}", name, json.dumps(arguments, ensure_ascii=False))
        settlement = run.just_settled[0] if run.just_settled else None
        if settlement is None and (request := executor.request_for(call)):
            run.pause = Pause("tool", caller.label)
            return Reply("needs_input", "", [], [], pending=[pending_for(request, settings)])
        result = await executor.run(call, settlement)
        if not result.ok:
            return Reply("failed", result.text.removeprefix("Error: "), [], [])
        with suppress(msgspec.DecodeError, RecursionError):
            run.value = msgspec.json.decode(result.text)
        citations = [source.citation for source in sources]
        return Reply("not_found" if tool.retrieves and not citations else "answered", result.text, citations, [])

    async def _tool(self, name: str, caller: Caller, sources: Sources) -> Tool:
        if name in BUILT_IN:
            if tool := await self._knowledge.tool(name, caller.scope, sources):
                return tool
            raise NotFoundError(f"{name} cannot be a step. Use a step that asks, and name its data source.")
        if tool := await self._toolbox.named(caller, name):
            return tool
        raise NotFoundError(f"There is no tool named {name} that you may use. An admin can switch it on for you.")
