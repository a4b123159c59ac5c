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

_GRACE_SECONDS = 2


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
async def serving(app: Litestar, listener: socket.socket) -> AsyncIterator[None]:
    backend: Backend = app.state.backend
    app.state.in_development = _in_development(backend.config, listener)
    config = uvicorn.Config(
        under(backend.config.base_path, app),
        log_config=None,
        access_log=False,
        server_header=False,
        # Left unsaid, loopback would be trusted.
        proxy_headers=bool(backend.config.trusted_proxies),
        forwarded_allow_ips=backend.config.trusted_proxies,
        # Longer than clients and proxies keep an idle connection, so that they are the ones to close it.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        while not server.started:
            if (await asyncio.wait([task], timeout=0.01))[0]:
                raise SetupError("The web server did not start. Check that its port is free.") from task.exception()
        yield
    finally:
        server.should_exit = True
        await backend.runs.close()
        await task


def _in_development(config: Config, listener: socket.socket) -> bool:
    if config.environment:
        return config.environment == "development"
    return ip_address(listener.getsockname()[0]).is_loopback and not config.trusted_proxies


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals, since it has more to stop than this."""
        yield
