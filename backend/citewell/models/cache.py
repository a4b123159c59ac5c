"""Have each model exported once, however many processes ask for it at the same time."""

import asyncio
import json
import shutil
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from pathlib import Path

from filelock import FileLock, Timeout

from citewell.core.errors import SetupError
from citewell.models.manifest import Task, export_folder, is_exported


class Exports:
    """Models that are asked for together share one exporter, since importing torch takes as long as an export."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._lock: FileLock | None = None
        self._exporter: Process | None = None

    async def ensure(self, task: Task, name: str) -> Path:
        folder = export_folder(self._cache, task, name)
        if is_exported(self._cache, task, name):
            return folder
        self._waiting += 1
        try:
            async with self._turn:
                self._lock = self._lock or await _locked(folder.parent)
                if not is_exported(self._cache, task, name):
                    await self._export(task, name, folder)
        except OSError as error:
            raise SetupError(
                f"The model {name} could not be saved in {folder.parent}: {error.strerror}. "
                "Set CITEWELL_CACHE to a folder that you can write to, with 2 GB free."
            ) from error
        finally:
            self._waiting -= 1
            if not self._waiting and self._lock:
                self._lock.release()
                self._lock = None
                await self._end_exporter()
        return folder

    async def _export(self, task: Task, name: str, folder: Path) -> None:
        for abandoned in folder.parent.glob("partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        partial = Path(tempfile.mkdtemp(prefix="partial-", dir=folder.parent))
        print(f"Fetching the {task} {name}. This happens once.", file=sys.stderr, flush=True)
        try:
            if reason := await self._ask_exporter(task, name, partial):
                raise _failed(task, name, reason, folder.parent)
            _put_in_place(partial, folder)
        except BaseException:
            await self._end_exporter()
            raise
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    async def _ask_exporter(self, task: Task, name: str, folder: Path) -> str:
        """Why it failed, or nothing."""
        command = sys.executable, "-P", "-m", "citewell.models.export"
        self._exporter = self._exporter or await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
        assert self._exporter.stdin
        assert self._exporter.stdout
        self._exporter.stdin.write(json.dumps([task, name, str(folder)]).encode() + b"\n")
        if line := await self._exporter.stdout.readline():
            return line.decode(errors="replace").strip()
        return f"its conversion ended with status {await self._exporter.wait()}"

    async def _end_exporter(self) -> None:
        exporter, self._exporter = self._exporter, None
        if exporter and exporter.returncode is None:
            exporter.kill()
            await exporter.wait()


async def _locked(folder: Path) -> FileLock:
    folder.mkdir(parents=True, exist_ok=True)  # noqa: ASYNC240
    # One lock for all models, because an export takes a gigabyte or two of memory.
    lock = FileLock(folder / "export.lock", thread_local=False)
    while True:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await asyncio.sleep(0.2)
        else:
            return lock


def _put_in_place(partial: Path, folder: Path) -> None:
    partial.chmod(0o755)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def _failed(task: Task, name: str, reason: str, models: Path) -> SetupError:
    return SetupError(
        f"The {task} {name} could not be prepared: {reason.rstrip('.')}. "
        "Check the name, that huggingface.co can be reached (or set HF_ENDPOINT to a mirror), and that 2 GB of "
        f"memory and of disk are free, then try again. With no network, copy {models} from a machine that "
        "has run Citewell."
    )
