"""The tools of an MCP server that the operator's file names by its command.

A process lives for one listing or one call, so nothing passes from one caller to the next.
"""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from functools import partial
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, TypeVar

import anyio

from citewell.core.errors import CitewellError, UnavailableError
from citewell.models.chat import ToolSpec
from citewell.tools.context import ToolContext
from citewell.tools.offers import Offer, Provided, ToolProblem
from citewell.tools.operator_file import StdioServer
from citewell.tools.services.mcp.listing import discovery_of
from citewell.tools.services.mcp.sdk import load_sdk
from citewell.tools.services.service import Operation
from citewell.tools.tool import Tool

if TYPE_CHECKING:
    from mcp.client import Transport

Result = TypeVar("Result")

_LISTING_SECONDS = 30
_RETRY_SECONDS = 60
_PROCESSES_AT_ONCE = 8
_LOGGED_BYTES = 2000

logger = logging.getLogger(__name__)


class StdioTools:
    def __init__(self, name: str, command: StdioServer) -> None:
        self._name = name
        self._offers: list[Offer] = []
        self._problems = [ToolProblem("stdio", name, "It is starting, and has not listed its tools yet.")]
        self._listing: asyncio.Task[None] | None = None
        self._command = command
        self._due: float | None = 0
        self._room = asyncio.Semaphore(_PROCESSES_AT_ONCE)
        self._processes: dict[asyncio.Task[Any], anyio.CancelScope] = {}

    def start(self) -> None:
        """Lists its tools in the background, unless that is done, under way, or has just failed."""
        if self._due is not None and self._due <= time.monotonic():
            self._due = None
            self._listing = asyncio.create_task(self._list())

    async def provide(self) -> Provided:
        """What is known so far, without waiting."""
        self.start()
        return Provided(self._offers, self._problems)

    async def listed(self) -> None:
        self.start()
        if self._listing:
            await asyncio.wait([self._listing])

    async def close(self) -> None:
        self._due = None
        if self._listing:
            self._listing.cancel()
        for scope in self._processes.values():
            scope.cancel()
        await asyncio.gather(*self._processes, *filter(None, [self._listing]), return_exceptions=True)

    async def _list(self) -> None:
        await load_sdk()
        from citewell.tools.services.mcp.session import list_tools

        seconds = self._command.timeout or _LISTING_SECONDS
        try:
            async with asyncio.timeout(seconds):
                listed = await self._in_process(list_tools)
            found = await asyncio.to_thread(discovery_of, listed, source=self._name)
        except TimeoutError:
            problem = f"The MCP server did not list its tools within {seconds:g} s. Check that it speaks MCP on stdio."
        except CitewellError as error:
            problem = str(error)
        except Exception as error:
            logger.exception("The MCP server %r failed", self._name)
            problem = f"Listing its tools failed with {type(error).__name__}. The system log has the cause."
        else:
            self._offers = [self._offer(operation) for operation in found.operations]
            self._problems = [ToolProblem("stdio", self._name, each.reason, each.name) for each in found.skipped]
            return
        logger.warning("The MCP server %r offers no tools. %s", self._name, problem)
        self._problems = [ToolProblem("stdio", self._name, problem)]
        self._due = time.monotonic() + _RETRY_SECONDS

    def _offer(self, operation: Operation) -> Offer:
        spec = ToolSpec(operation.name, operation.description, operation.parameters)
        risk = self._command.risk or operation.risk
        tool = Tool(spec, partial(self._call, operation), risk=risk, timeout=self._command.timeout)
        return Offer(tool, "stdio", self._name, enabled=False)

    async def _call(self, operation: Operation, arguments: dict[str, Any], context: ToolContext) -> str:
        from citewell.tools.services.mcp.session import call_tool

        name = operation.binding["name"]
        return await self._in_process(partial(call_tool, name=name, arguments=arguments, show=context.progress))

    async def _in_process(self, work: Callable[["Transport"], Awaitable[Result]]) -> Result:
        # The SDK's ending of a process withstands a cancel scope, but not asyncio's own cancelling.
        scope = anyio.CancelScope()
        task = asyncio.create_task(self._run(work, scope))
        self._processes[task] = scope
        task.add_done_callback(self._processes.pop)
        try:
            return await asyncio.shield(task)
        finally:
            scope.cancel()

    async def _run(self, work: Callable[["Transport"], Awaitable[Result]], scope: anyio.CancelScope) -> Result:
        from mcp import StdioServerParameters, stdio_client

        program, *arguments = self._command.command
        parameters = StdioServerParameters(
            command=program, args=arguments, env=self._command.env, cwd=self._command.cwd
        )
        with scope, TemporaryFile("w+") as errors:
            try:
                async with self._room:
                    return await work(stdio_client(parameters, errlog=errors))
            except UnavailableError:
                start = max(os.fstat(errors.fileno()).st_size - _LOGGED_BYTES, 0)
                if said := os.pread(errors.fileno(), _LOGGED_BYTES, start).decode(errors="replace").strip():
                    logger.warning("The MCP server %r wrote: %s", self._name, said)
                raise
        raise UnavailableError("The MCP server was stopped before it answered.")
