"""The provider of what the operator set up: Python tools, shell tools and MCP servers on stdio."""

import asyncio
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace

from citewell.core.config import Config
from citewell.runs.callers import Caller
from citewell.tools.offers import Offer, Provided, owner_of
from citewell.tools.operator_file import load_operator_file
from citewell.tools.python_loading import load_python_tools
from citewell.tools.services.mcp.stdio import StdioTools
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
        self._servers = {name: StdioTools(name, server) for name, server in self._file.mcp.items()}
        self._patient_until = 0.0

    def start(self) -> None:
        for server in self._servers.values():
            server.start()
        self._patient_until = time.monotonic() + _STARTING_SECONDS

    async def provide(self, in_use: Container[str] | None, _: Caller | None) -> Provided:
        """Just after a start it waits for the servers that are in use, or a run that resumes would miss its tool."""
        offers, problems = list(self._fixed), []
        for name, server in self._servers.items():
            seconds = self._patient_until - time.monotonic()
            if seconds > 0 and (in_use is None or owner_of("stdio", name) in in_use):
                with suppress(TimeoutError):
                    await asyncio.wait_for(server.listed(), seconds)
            provided = await server.provide()
            offers += [replace(offer, least_risk=self._file.mcp[name].risk or "low") for offer in provided.offers]
            problems += list(provided.problems)
        return Provided(offers, problems)

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))
