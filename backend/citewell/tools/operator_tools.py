"""The provider of what the operator set up: Python tools, shell tools and MCP servers on stdio."""

import asyncio
import time
from contextlib import suppress

from citewell.core.config import Config
from citewell.tools.offers import Offer, Provided, ToolProblem
from citewell.tools.operator_file import load_operator_file
from citewell.tools.python_loading import load_python_tools
from citewell.tools.services.mcp.stdio import StdioServers
from citewell.tools.shell import shell_tools

_STARTING_SECONDS = 15


class OperatorTools:
    def __init__(self, config: Config) -> None:
        self._file = load_operator_file(config)
        self._fixed = [
            Offer(each.tool, "python", each.origin.partition(":")[0], each.enabled, least_risk=each.tool.risk)
            for each in load_python_tools(config.tools)
        ]
        self._fixed += [Offer(tool, "shell", least_risk=tool.risk) for tool in shell_tools(self._file.shell)]
        self._servers = StdioServers(self._file.mcp)
        self._patient_until = 0.0

    def start(self) -> None:
        self._servers.start()
        self._patient_until = time.monotonic() + _STARTING_SECONDS

    async def provide(self) -> Provided:
        """Just after a start it waits for the servers' lists, or a run that resumes would miss its tool."""
        if (seconds := self._patient_until - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._servers.listed(), seconds)
        listed = [
            Offer(tool, "stdio", server, enabled=False, least_risk=self._file.mcp[server].risk or "low")
            for server, tool in self._servers.tools()
        ]
        problems = [ToolProblem("stdio", each.name, each.reason) for each in self._servers.problems()]
        return Provided([*self._fixed, *listed], problems)

    async def close(self) -> None:
        await self._servers.close()
