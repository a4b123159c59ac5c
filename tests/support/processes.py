"""The installed command, in processes of its own. Keywords such as `REDIS_URL=` become `CITEWELL_*` variables."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.waiting import eventually

CITEWELL = Path(sys.executable).with_name("citewell")

_ROOT = Path(__file__).parents[2]
_START_SECONDS = 600  # A bare cache is filled first.


def citewell(*arguments, home, **variables):
    """Run a command to its end."""
    command = [CITEWELL, *arguments, "--home", home]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, env=_environment(variables))


def on(urls):
    """The variables that name a database and a Redis."""
    return {"DATABASE_URL": urls.database_url, "REDIS_URL": urls.redis_url}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Command:
    """A command that stays, such as `serve` or `worker`. Once it has ended, it can be started again."""

    def __init__(self, arguments, variables, logs, through=()):
        self._command, self._environment = [*through, CITEWELL, *map(str, arguments)], _environment(variables)
        self._out, self._err = logs / "out", logs / "err"
        self.start()

    def start(self):
        with self._out.open("wb") as out, self._err.open("ab") as err:
            self._process = subprocess.Popen(self._command, stdout=out, stderr=err, env=self._environment)

    @property
    def pid(self):
        return self._process.pid

    @property
    def status(self):
        """None while it runs."""
        return self._process.poll()

    @property
    def said(self):
        """Standard output, since the last start."""
        return self._out.read_text(errors="replace")

    @property
    def logged(self):
        """Standard error, since the first start."""
        return self._err.read_text(errors="replace")

    @property
    def url(self):
        return re.search(r'http://[^\s"]+', self.said)[0]

    async def ready(self):
        await eventually(lambda: self.status is not None or "is ready" in self.said, timeout=_START_SECONDS)
        assert self.status is None, self.logged

    def signal(self, number):
        self._process.send_signal(number)

    async def ended(self, timeout=120):
        """Its exit status."""
        return await asyncio.to_thread(self._process.wait, timeout)

    async def kill(self):
        self._process.kill()
        await self.ended()

    async def stop(self):
        self._process.terminate()
        try:
            return await self.ended()
        finally:
            self._process.kill()


@asynccontextmanager
async def running(*arguments, home, wait=True, through=(), **variables):
    """Ready unless `wait` is off, and stopped on leaving. `through` is a command that runs it, such as nsenter."""
    with TemporaryDirectory(prefix="citewell-logs-") as logs:
        command = Command([*arguments, "--home", home], variables, Path(logs), through)
        try:
            if wait:
                await command.ready()
            yield command
        finally:
            await command.stop()
            # pytest shows it if the test fails.
            print(command.logged, end="", file=sys.stderr)


def embedded_processes(home, name=""):
    """Those of this home's `postgres`, its `valkey`, or both. The oldest comes first."""
    folder = Path(home).resolve() / "services" / name
    found = [
        process
        for process in psutil.process_iter(["cwd", "create_time"])
        if process.info["cwd"] and Path(process.info["cwd"]).is_relative_to(folder)
    ]
    return sorted(found, key=lambda process: (process.info["create_time"], process.pid))


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _environment(variables):
    """Only the cache is shared with a real installation. Modules of the tests can be named as tools."""
    kept = {name: value for name, value in os.environ.items() if not re.match("CITEWELL_(?!CACHE$)", name)}
    path = os.pathsep.join(filter(None, [kept.get("PYTHONPATH"), str(_ROOT)]))
    return kept | {"PYTHONPATH": path} | {f"CITEWELL_{name}": str(value) for name, value in variables.items()}
