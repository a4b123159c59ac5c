"""One local server, shared by every command that uses the same home.

Three locks lie beside its folder. Each command that needs the server shares `users`; whoever starts or stops it takes
`control`; and the server's own processes inherit `alive`, which is therefore free only when the last has gone.
"""

import fcntl
import logging
import signal
import socket
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

import psutil

from citewell.core.disk import is_nearly_full
from citewell.core.errors import SetupError
from citewell.embedded.account import Account
from citewell.embedded.locks import exclusive, is_held, try_exclusive

logger = logging.getLogger(__name__)

_START_SECONDS = 180  # PostgreSQL may have a crash's log to replay.
_STOP_SECONDS = 30
_WATCH_SECONDS = 0.5
_POLL_SECONDS = 0.02
_LOG_BYTES = 5_000_000


class LocalServer(ABC):
    name: ClassVar[str]
    program: ClassVar[str]
    stop_signal: ClassVar[signal.Signals]

    def __init__(self, folder: Path, *, programs: Path, reached_at: Path) -> None:
        """`reached_at` is `folder` by a path that is fit for a socket's address."""
        self.folder = folder
        self.programs = programs
        self.reached_at = reached_at
        self.log = folder.with_suffix(".log")
        self.account = Account()
        self._child: subprocess.Popen[bytes] | None = None
        self._leader: psutil.Process | None = None

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def prepare(self) -> None:
        """Make the folder fit to start in. None of the server's processes is running."""

    @abstractmethod
    def command(self) -> list[str | Path]:
        """It must put `label` into the title of every process of the server."""

    @abstractmethod
    def is_ready(self) -> bool: ...

    def environment(self) -> dict[str, str]:
        return {}

    def is_leader(self, title: str) -> bool:
        return True

    @property
    def label(self) -> str:
        """Processes are found by this, since a recorded process id may by now be a stranger's."""
        status = self.folder.stat()
        return f"citewell-{status.st_dev:x}-{status.st_ino:x}-{self.folder.name}"

    def accepts_connections(self, socket_name: str) -> bool:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            return connection.connect_ex(str(self.reached_at / socket_name)) == 0

    def failure(self, what: str) -> SetupError:
        # On a full disk, its log could not say so.
        if is_nearly_full(self.log.parent):
            what += ", and its disk is full or nearly so"
        last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-8:])
        return SetupError(f"{self.name} {what}. Mend what the end of {self.log} reports, then try again:\n{last_lines}")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Start the server or join it, keep it running, and stop it on leaving unless another command still uses it."""
        leaving = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(leaving,), name=f"watch {self.name}", daemon=True)
        with self._lock("users").open("ab") as users:
            try:
                with exclusive(self._lock("control")):
                    fcntl.flock(users, fcntl.LOCK_SH)
                    self._ensure_running()
                watcher.start()
                yield
            finally:
                leaving.set()
                with exclusive(self._lock("control")):
                    fcntl.flock(users, fcntl.LOCK_UN)
                    if try_exclusive(users):
                        self._stop()
                        fcntl.flock(users, fcntl.LOCK_UN)

    def wait_for_restart(self) -> None:
        """Only while the server is held."""
        if not self._leader_lives():
            with exclusive(self._lock("control")):
                self._ensure_running()

    def _lock(self, role: str) -> Path:
        return self.folder.with_suffix(f".{role}.lock")

    def _watch(self, leaving: threading.Event) -> None:
        pause = _WATCH_SECONDS
        while not leaving.wait(pause):
            if self._leader_lives():
                continue
            try:
                with exclusive(self._lock("control")):
                    if not leaving.is_set():
                        self._ensure_running()
                pause = _WATCH_SECONDS
            except (SetupError, OSError) as error:
                logger.error("%s has stopped and cannot be restarted: %s", self.name, error)
                pause = min(pause * 2, 10)

    def _leader_lives(self) -> bool:
        try:
            leader = self._leader
            return leader is not None and leader.is_running() and leader.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def _ensure_running(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        started = False
        while not self.is_ready():
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {_START_SECONDS} seconds")
            if not is_held(self._lock("alive")):
                if started:
                    raise self.failure("could not start")
                self._start()
                started = True
            elif not started:
                self._kill_orphans()
            time.sleep(_POLL_SECONDS)
        self._leader = self._find_leader()

    def _start(self) -> None:
        if self._leader is not None:
            logger.warning("%s has stopped; starting it again. Its log is %s", self.name, self.log)
        self._reap()
        if self.log.exists() and self.log.stat().st_size > _LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old.log"))
        self.prepare()
        with self._lock("alive").open("ab") as alive:
            fcntl.flock(alive, fcntl.LOCK_EX)
            self._child = self.account.start(
                self.command(),
                folder=self.folder,
                log=self.log,
                keep_open=[alive.fileno()],
                environment=self.environment(),
            )

    def _stop(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        asked = False
        while is_held(self._lock("alive")):
            if time.monotonic() > deadline:
                logger.warning("%s did not stop within %d seconds; killing it", self.name, _STOP_SECONDS)
                for process in self._processes():
                    _send(process, signal.SIGKILL)
                break
            if not asked and (leader := self._find_leader()):
                _send(leader, self.stop_signal)
                asked = True
            self._kill_orphans()
            time.sleep(_POLL_SECONDS)
        self._reap()

    def _reap(self) -> None:
        if self._child is not None:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(timeout=1)

    def _kill_orphans(self) -> None:
        """A busy process does not notice that its leader was killed, and would hold up the next start."""
        processes = self._processes()
        if not any(self.is_leader(title) for title in processes.values()):
            for process in processes:
                _send(process, signal.SIGKILL)

    def _find_leader(self) -> psutil.Process | None:
        # A process that was forked a moment ago still has its parent's title.
        leaders = {process.pid: process for process, title in self._processes().items() if self.is_leader(title)}
        for process in leaders.values():
            with suppress(psutil.NoSuchProcess):
                if process.ppid() not in leaders:
                    return process
        return None

    def _processes(self) -> dict[psutil.Process, str]:
        if not self.folder.exists():
            return {}
        label = self.label
        found = {}
        for process_id in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(process_id)
                if process.uids().effective == self.account.user_id:
                    title = " ".join(process.cmdline())
                    if label in title and process.name() == self.program:
                        found[process] = title
        return found


def _send(process: psutil.Process, number: signal.Signals) -> None:
    with suppress(psutil.NoSuchProcess):
        process.send_signal(number)
