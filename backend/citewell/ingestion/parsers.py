"""Parser processes: started on demand, reused while files keep coming, and ended when idle."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from citewell.core.errors import NotFoundError, UnavailableError, UnreadableDocumentError
from citewell.core.notation import Notation
from citewell.ingestion.parser_messages import (
    UPLOAD_FILE,
    Parse,
    Parsed,
    Recognise,
    Recognised,
    Refused,
    Render,
    Rendered,
    Reply,
    Request,
    Tabulate,
    Tabulated,
    Task,
    Unable,
)
from citewell.models.protocols import TokenBudget

_MEGABYTE = 1024 * 1024
_REUSABLE_BYTES = 200 * _MEGABYTE
_LONGEST_REPLY = 8 * _MEGABYTE
# The clock catches only a process that hangs without working; one at low priority may wait long for its turn.
_CLOCK_SECONDS_PER_CPU_SECOND = 20


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 120
    cpu_seconds_per_megabyte: float = 30
    memory_bytes: int = 768 * _MEGABYTE
    idle_seconds: float = 30
    """Longer than a file takes to embed on a slow CPU, or each file of a batch would start a process."""


class ParserCrashedError(Exception):
    """The process died, through the file's fault or not."""


class Parsers:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._idle: dict[Process, asyncio.TimerHandle] = {}
        self._ending: set[asyncio.Task[int]] = set()

    async def parse(self, name: str, folder: Path, budget: TokenBudget) -> Parsed:
        """Reads UPLOAD_FILE in the folder, and writes CHUNKS_FILE beside it."""
        reply = await self._ask(name, folder, Parse(str(budget.tokenizer_file), budget.max_tokens))
        assert isinstance(reply, Parsed)
        return reply

    async def render(self, name: str, folder: Path, page: int, *, with_words: bool) -> Rendered:
        """Writes IMAGE_FILE beside the folder's UPLOAD_FILE."""
        reply = await self._ask(name, folder, Render(page, with_words))
        if not isinstance(reply, Rendered):
            raise NotFoundError(f"{name} has no page {page}.")
        return reply

    async def recognise(self, name: str, folder: Path) -> str:
        reply = await self._ask(name, folder, Recognise())
        assert isinstance(reply, Recognised)
        return reply.text

    async def tabulate(self, name: str, folder: Path, notation: Notation) -> list[str]:
        """Writes TABLES_FILE beside the folder's UPLOAD_FILE, and gives the warnings."""
        reply = await self._ask(name, folder, Tabulate(notation))
        assert isinstance(reply, Tabulated)
        return reply.warnings

    async def _ask(self, name: str, folder: Path, task: Task) -> Reply:
        megabytes = (folder / UPLOAD_FILE).stat().st_size / _MEGABYTE
        seconds = self._limits.cpu_seconds + self._limits.cpu_seconds_per_megabyte * megabytes
        request = Request(name, str(folder), task, seconds, self._limits.memory_bytes)
        process = await self._take()
        try:
            reply = await _exchange(process, request)
        except BaseException:
            self._end(process)
            raise
        self._put_back(process)
        match reply:
            case Refused(reason):
                raise UnreadableDocumentError(reason)
            case Unable(reason):
                raise UnavailableError(reason)
            case _:
                return reply

    async def close(self) -> None:
        for process in list(self._idle):
            self._end(process)
        await asyncio.gather(*self._ending)

    async def _take(self) -> Process:
        while self._idle:
            process, timer = self._idle.popitem()
            timer.cancel()
            if process.returncode is None:
                return process
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CITEWELL_")}
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "citewell.ingestion.parser_process"),
            stdin=PIPE,
            stdout=PIPE,
            limit=_LONGEST_REPLY,
            env=environment | {"TOKENIZERS_PARALLELISM": "false", "OPENBLAS_NUM_THREADS": "1"},
            # Out of reach of Ctrl-C, which would look like a crash.
            start_new_session=True,
        )

    def _put_back(self, process: Process) -> None:
        with suppress(psutil.Error):
            # Python seldom returns the memory that a large file took.
            if psutil.Process(process.pid).memory_info().rss < _REUSABLE_BYTES:
                loop = asyncio.get_running_loop()
                self._idle[process] = loop.call_later(self._limits.idle_seconds, self._end, process)
                return
        self._end(process)

    def _end(self, process: Process) -> None:
        if timer := self._idle.pop(process, None):
            timer.cancel()
        with suppress(ProcessLookupError):
            process.kill()
        ending = asyncio.create_task(process.wait())
        self._ending.add(ending)
        ending.add_done_callback(self._ending.discard)


def _cpu_seconds(process: Process) -> float:
    try:
        return sum(psutil.Process(process.pid).cpu_times()[:2])
    except psutil.Error:
        return 0


async def _exchange(process: Process, request: Request) -> Reply:
    assert process.stdin
    assert process.stdout
    process.stdin.write(msgspec.json.encode(request) + b"\n")
    line, worked = None, -1.0
    while line is None and worked + 1 <= (worked := _cpu_seconds(process)):
        with suppress(TimeoutError):
            async with asyncio.timeout(request.cpu_seconds * _CLOCK_SECONDS_PER_CPU_SECOND):
                line = await process.stdout.readline()
    if line and line.endswith(b"\n"):
        reply: Reply = msgspec.json.decode(line, type=Reply)
        return reply
    if line is not None and await process.wait() != -signal.SIGPROF:
        raise ParserCrashedError(f"The parser ended with status {process.returncode} on {request.name!r}.")
    raise UnreadableDocumentError(
        f"{request.name} takes too long to read. Split it, or save it again, and upload that."
    )
