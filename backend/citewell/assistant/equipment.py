"""The tools that a question gets besides the built-in ones, and the executor that runs them all."""

from collections.abc import Sequence

from citewell.assistant.executors import Executors
from citewell.core.events import Emit
from citewell.core.settings import Settings
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel
from citewell.tools.built_in import BUILT_IN
from citewell.tools.errands import Principal
from citewell.tools.executor import Executor, Track
from citewell.tools.tool import Tool
from citewell.tools.toolbox import Toolbox


class Equipment:
    def __init__(self, toolbox: Toolbox, executors: Executors, track: Track) -> None:
        self._toolbox = toolbox
        self._executors = executors
        self._track = track

    async def server_names(self, caller: Caller, channel: Channel) -> set[str]:
        return {*BUILT_IN, *(tool.spec.name for tool in await self._offered(caller, channel))}

    async def tools(self, caller: Caller, channel: Channel) -> list[Tool]:
        """A tool that the server has gained since the question was asked comes before the client's."""
        own = await self._offered(caller, channel)
        if channel.assignment:
            own = [tool for tool in own if tool.spec.name in channel.assignment.tools]
        taken = {*BUILT_IN, *(tool.spec.name for tool in own)}
        return [*own, *(Tool(spec, None) for spec in channel.client_tools if spec.name not in taken)]

    async def executor(
        self, caller: Caller, channel: Channel, emit: Emit, tools: Sequence[Tool], principal: Principal | None = None
    ) -> Executor:
        return await self._executors.for_caller(
            caller, tools, channel=channel, emit=emit, track=self._track, principal=principal
        )

    async def unrecorded_executor(self, caller: Caller, settings: Settings, tools: Sequence[Tool]) -> Executor:
        """For a rehearsal, which has only the built-in tools."""
        return await self._executors.for_caller(caller, tools, settings=settings, is_audited=False)

    async def _offered(self, caller: Caller, channel: Channel) -> list[Tool]:
        return [tool for tool in await self._toolbox.for_caller(caller) if channel.can_wait or tool.risk == "low"]
