"""Valkey, in the part of Redis. It keeps nothing on disk: PostgreSQL holds all that must last."""

import signal
from pathlib import Path

from citewell.embedded.server import LocalServer

PACKAGES = ("valkey-server >=8",)

_SOCKET = "valkey.sock"


class Valkey(LocalServer):
    name = "Valkey"
    program = "valkey-server"
    stop_signal = signal.SIGTERM

    @property
    def url(self) -> str:
        return f"unix://{self.reached_at / _SOCKET}"

    def prepare(self) -> None:
        self.account.own(self.folder)

    def command(self) -> list[str | Path]:
        return [
            self.programs / self.program,
            *("--proc-title-template", f"{{title}} {self.label}"),
            *("--port", "0"),
            *("--unixsocket", _SOCKET),
            *("--unixsocketperm", "700"),
            *("--save", ""),
            *("--maxmemory", "256mb"),
            *("--maxmemory-policy", "volatile-lru"),
        ]

    def is_ready(self) -> bool:
        return self.accepts_connections(_SOCKET)
