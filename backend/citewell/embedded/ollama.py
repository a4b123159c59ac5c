"""Ollama, which runs the local chat model: on loopback, on a port of its own, and apart from any other Ollama."""

import asyncio
import logging
import os
import shutil
import signal
import socket
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.embedded import conda
from citewell.embedded.locks import is_held
from citewell.embedded.server import LocalServer
from citewell.embedded.services import private_folder

logger = logging.getLogger(__name__)

_CPU_BUILD = ("ollama >=0.24,<0.25 cpu*",)
_GPU_BUILD = ("ollama >=0.24,<0.25 cuda*",)
_HOST = "127.0.0.1"
_PASSED_ON = {"HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "CUDA_VISIBLE_DEVICES"}


def install_ollama(cache: Path) -> None:
    if shutil.which("nvidia-smi"):
        try:
            conda.install("ollama", _GPU_BUILD, cache=cache)
        except SetupError as error:
            logger.warning("Taking Ollama's build for the CPU, since the one for the GPU failed. %s", error)
        else:
            return
    conda.install("ollama", _CPU_BUILD, cache=cache)


class OllamaServer(LocalServer):
    name = "Ollama"
    program = "ollama"
    stop_signal = signal.SIGTERM

    def __init__(self, folder: Path, *, programs: Path, models: Path) -> None:
        super().__init__(folder, programs=programs, reached_at=folder)
        self._models = models
        self._port_file = folder.with_suffix(".port")

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self._port}"

    def prepare(self) -> None:
        self.account.own(self.folder)
        self.account.own(self._models)
        self._labelled_program.parent.mkdir(exist_ok=True)
        self._labelled_program.parent.chmod(0o755)
        with suppress(FileExistsError):
            self._labelled_program.hardlink_to(self.programs / self.program)
        with socket.create_server((_HOST, 0)) as free:
            self._port_file.write_text(str(free.getsockname()[1]))

    def command(self) -> list[str | Path]:
        return [self._labelled_program, "serve"]

    def environment(self) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if name.upper() in _PASSED_ON} | {
            "HOME": str(self.account.path_to(self.folder)),
            "OLLAMA_HOST": f"{_HOST}:{self._port}",
            "OLLAMA_MODELS": str(self._models),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_KEEP_ALIVE": "1h",
        }

    def is_ready(self) -> bool:
        # Once the server has gone, the recorded port may be a stranger's.
        if not is_held(self._lock("alive")) or not self._find_leader():
            return False
        with socket.socket() as connection:
            connection.settimeout(1)
            return connection.connect_ex((_HOST, self._port)) == 0

    def is_leader(self, title: str) -> bool:
        return title.endswith(" serve")

    @property
    def _port(self) -> int:
        return int(self._port_file.read_text())

    @property
    def _labelled_program(self) -> Path:
        """Ollama has no setting for its title, but starts its runners by its own path, and finds `../lib` from it."""
        return self.programs.with_name(self.label) / self.program


class Ollama:
    """Started when first needed, so that a running server takes up a model that is installed beside it."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._server: OllamaServer | None = None
        self._holding = ExitStack()
        self._changing = threading.Lock()
        self._closed = False

    async def url(self) -> str:
        """Downloads nothing. The port changes with a restart, so ask again for each use."""
        return await asyncio.to_thread(self._hold)

    async def openai_url(self) -> str:
        return f"{await self.url()}/v1"

    async def close(self) -> None:
        await asyncio.to_thread(self._release)

    def _hold(self) -> str:
        with self._changing:
            if self._closed:
                raise SetupError("Citewell is stopping.")
            try:
                if self._server is None:
                    server = self._installed()
                    self._holding.enter_context(server.held())
                    self._server = server
                self._server.wait_for_restart()
                return self._server.url
            except OSError as error:
                raise SetupError(
                    f"Ollama could not start: {error}. Set CITEWELL_CACHE to a folder that you can write to."
                ) from error

    def _release(self) -> None:
        with self._changing:
            self._closed = True
            self._holding.close()

    def _installed(self) -> OllamaServer:
        cache = self._config.cache
        prefix = conda.installed("ollama", _GPU_BUILD, cache=cache) or conda.installed(
            "ollama", _CPU_BUILD, cache=cache
        )
        if prefix is None:
            raise SetupError(f"Ollama is not in {cache}. Run `citewell model install` on this machine.")
        folder = private_folder(self._config.home) / "ollama"
        return OllamaServer(folder, programs=prefix / "bin", models=cache / "ollama")
