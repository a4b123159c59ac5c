"""Have each model exported once, however many processes ask for it at the same time."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock, Timeout

from citewell.core.errors import SetupError
from citewell.models.manifest import Task, export_folder, is_exported


async def ensure_exported(cache: Path, task: Task, name: str) -> Path:
    folder = export_folder(cache, task, name)
    if is_exported(cache, task, name):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # One lock for all models, because an export takes a gigabyte or two of memory.
        lock = FileLock(folder.parent / "export.lock", thread_local=False)
        await _acquire(lock)
        try:
            if not is_exported(cache, task, name):
                await _export(task, name, folder)
        finally:
            lock.release()
    except OSError as error:
        raise SetupError(
            f"The model {name} could not be saved in {folder.parent}: {error.strerror}. "
            "Set CITEWELL_CACHE to a folder that you can write to, with 2 GB free."
        ) from error
    return folder


async def _acquire(lock: FileLock) -> None:
    while True:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await asyncio.sleep(0.2)
        else:
            return


async def _export(task: Task, name: str, folder: Path) -> None:
    for abandoned in folder.parent.glob("partial-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    partial = Path(tempfile.mkdtemp(prefix="partial-", dir=folder.parent))
    print(f"Fetching the {task} {name}. This happens once.", file=sys.stderr, flush=True)
    try:
        await _run_exporter(task, name, partial)
        _put_in_place(partial, folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _put_in_place(partial: Path, folder: Path) -> None:
    partial.chmod(0o755)
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


async def _run_exporter(task: Task, name: str, folder: Path) -> None:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "citewell.models.export", task, name, str(folder)),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        lines = output.decode(errors="replace").strip().splitlines()
        reason = lines[-1] if lines else f"its conversion ended with status {process.returncode}"
        raise SetupError(
            f"The {task} {name} could not be prepared: {reason.rstrip('.')}. "
            "Check the name, that huggingface.co can be reached (or set HF_ENDPOINT to a mirror), and that 2 GB of "
            f"memory and of disk are free, then try again. With no network, copy {folder.parent} from a machine that "
            "has run Citewell."
        )
