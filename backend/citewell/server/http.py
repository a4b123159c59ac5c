"""Serving the app on a port."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from ipaddress import ip_address

import uvicorn
from litestar import Litestar

from citewell.api.backend import Backend
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.server.base_path import under
from citewell.server.observing import observing

_GRACE_SECONDS = 2
_NOTICE_SECONDS = 2


def reserve_port(host: str, port: int) -> socket.socket:
    """Bound at once, so that a taken port is reported before any download. Connections wait for `serving`."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    return listener


@asynccontextmanager
async def serving(app: Litestar, listener: socket.socket) -> AsyncIterator["WebServer"]:
    backend: Backend = app.state.backend
    app.state.in_development = _in_development(backend.config, listener)
    config = uvicorn.Config(
        under(backend.config.base_path, observing(backend.monitor, app)),
        log_config=None,
        access_log=False,
        server_header=False,
        # Left unsaid, loopback would be trusted.
        proxy_headers=bool(backend.config.trusted_proxies),
        forwarded_allow_ips=backend.config.trusted_proxies,
        # Longer than clients and proxies keep an idle connection, so that they are the ones to close it.
        timeout_keep_alive=75,
    )
    server = WebServer(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        while not server.started:
            if (await asyncio.wait([task], timeout=0.01))[0]:
                raise SetupError("The web server did not start. Check that its port is free.") from task.exception()
        yield server
    finally:
        server.should_exit = True
        await backend.runs.close()
        # Counted from here, so that the streams of runs which were just stopped get their final events.
        if not (await asyncio.wait([task], timeout=_GRACE_SECONDS))[0]:
            server.cut_off()
        await task


def _in_development(config: Config, listener: socket.socket) -> bool:
    if config.environment:
        return config.environment == "development"
    return ip_address(listener.getsockname()[0]).is_loopback and not config.trusted_proxies


class WebServer(uvicorn.Server):
    has_ended = False
    _notice_seconds = 0

    @property
    def has_requests(self) -> bool:
        return bool(self.server_state.tasks)

    def retire(self, *, with_notice: bool) -> None:
        """Closes the port, and ends after the last request. Until then it serves whatever arrives.

        A proxy sends a POST elsewhere only if it could not connect, so a 503 from an open port would reach the user.
        The notice is for a load balancer that goes by readiness.
        """
        self._notice_seconds = _NOTICE_SECONDS if with_notice else 0
        # For a request that is on its way over a connection which is open already.
        self.config.timeout_lame_duck = 1 if with_notice else 0
        self.should_exit = True

    def cut_off(self) -> None:
        self.force_exit = True
        for request in self.server_state.tasks:
            request.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.sleep(self._notice_seconds)
        for server in self.servers:
            server.close()
        await super().shutdown(sockets)
        self.has_ended = True

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals, since it has more to stop than this."""
        yield
