"""PostgreSQL with pgvector."""

import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from citewell.core.disk import sync_folder
from citewell.core.errors import SetupError
from citewell.embedded.server import LocalServer

_MAJOR = "18"
PACKAGES = (f"postgresql {_MAJOR}.*", "pgvector >=0.8.1")

_SOCKET = ".s.PGSQL.5432"
# Written once into postgresql.conf, where an operator may change them.
_SETTINGS = {
    "shared_buffers": "256MB",  # Taken only as the database grows. Holds the HNSW index of 100,000 chunks.
    "work_mem": "8MB",
    "jit": "off",  # Compiling a search costs more than running it.
    "io_method": "sync",  # Saves three processes.
    "random_page_cost": "1.1",
    "max_logical_replication_workers": "0",
    "log_checkpoints": "off",
}


class Postgres(LocalServer):
    name = "PostgreSQL"
    program = "postgres"
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.

    @property
    def url(self) -> str:
        return f"postgresql://citewell@/citewell?host={self.reached_at}&port=5432"

    def prepare(self) -> None:
        if not self.folder.exists():
            self._create()
        self._refuse_another_major()
        self.account.own(self.folder)
        # After a reboot their process id may be in use again, and PostgreSQL would take that for a running server.
        (self.folder / "postmaster.pid").unlink(missing_ok=True)
        (self.folder / f"{_SOCKET}.lock").unlink(missing_ok=True)

    def command(self) -> list[str | Path]:
        return [
            self.programs / self.program,
            *("-D", self.account.path_to(self.folder)),
            f"--cluster_name={self.label}",
            "--listen_addresses=",
            "--port=5432",
            "--unix_socket_directories=.",
            "--unix_socket_permissions=0700",
        ]

    def is_ready(self) -> bool:
        try:
            status = (self.folder / "postmaster.pid").read_bytes().split()[-1:]
        except FileNotFoundError:
            return False
        return status == [b"ready"] and self.accepts_connections(_SOCKET)

    def is_leader(self, title: str) -> bool:
        return not title.startswith("postgres: ")

    def _refuse_another_major(self) -> None:
        marker = self.folder / "PG_VERSION"
        if marker.exists() and (major := marker.read_text().strip()) != _MAJOR:
            raise SetupError(
                f"{self.folder} was written by PostgreSQL {major}, and this Citewell runs PostgreSQL {_MAJOR}. "
                "Nothing was changed. Open this home with the release of Citewell that last used it."
            )

    def _create(self) -> None:
        # Built aside, so that an interrupted first start leaves nothing that looks like a database.
        for abandoned in self.folder.parent.glob(f"{self.folder.name}.new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(dir=self.folder.parent, prefix=f"{self.folder.name}.new-"))
        self.account.own(draft)
        data = ("-D", str(self.account.path_to(draft)))
        self._run(
            "initdb",
            *data,
            "--username=citewell",
            # Only the folder's owner reaches the socket, and there is no TCP port.
            "--auth-local=trust",
            "--auth-host=reject",
            "--encoding=UTF8",
            # Built in, so that an update of the system's libraries never changes the order within an index.
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            "--no-instructions",
            *(f"--set={name}={value}" for name, value in _SETTINGS.items()),
            folder=draft,
        )
        self._run(
            "postgres",
            "--single",
            *data,
            "--exit_on_error=on",
            "postgres",
            folder=draft,
            sql="CREATE DATABASE citewell",
        )
        draft.rename(self.folder)
        sync_folder(self.folder.parent)

    def _run(self, program: str, *arguments: str, folder: Path, sql: str = "") -> None:
        with self.account.start(
            [self.programs / program, *arguments], folder=folder, log=self.log, stdin=subprocess.PIPE
        ) as process:
            try:
                process.communicate(sql.encode())
            finally:
                process.terminate()
        if process.returncode != 0:
            raise self.failure("could not create its database")
