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

from citewell.core.errors import UnavailableError, UnreadableDocumentError
from citewell.ingestion.parser_messages import UPLOAD_FILE, Parsed, Refused, Reply, Request, Unable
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
    idle_seconds: float = 3


class ParserCrashedError(Exception):
    """The process died, through the file's fault or not."""


class Parsers:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._idle: dict[Process, asyncio.TimerHandle] = {}
        self._ending: set[asyncio.Task[int]] = set()

    async def parse(self, name: str, folder: Path, budget: TokenBudget) -> Parsed:
        """Reads UPLOAD_FILE in the folder, and writes CHUNKS_FILE beside it."""
        megabytes = (folder / UPLOAD_FILE).stat().st_size / _MEGABYTE
        seconds = self._limits.cpu_seconds + self._limits.cpu_seconds_per_megabyte * megabytes
        request = Request(
            name, str(folder), str(budget.tokenizer_file), budget.max_tokens, seconds, self._limits.memory_bytes
        )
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
            case Parsed():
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


async def _exchange(process: Process, request: Request) -> Reply:
    assert process.stdin
    assert process.stdout
    with suppress(TimeoutError):
        async with asyncio.timeout(request.cpu_seconds * _CLOCK_SECONDS_PER_CPU_SECOND):
            process.stdin.write(msgspec.json.encode(request) + b"\n")
            if (line := await process.stdout.readline()).endswith(b"\n"):
                reply: Reply = msgspec.json.decode(line, type=Reply)
                return reply
            if await process.wait() != -signal.SIGPROF:
                raise ParserCrashedError(f"The parser ended with status {process.returncode} on {request.name!r}.")
    raise UnreadableDocumentError(
        f"{request.name} takes too long to read. Split it, or save it again, and upload that."
    )
