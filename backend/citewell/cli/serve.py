"""`citewell serve` and `citewell worker`."""

import asyncio
import gc
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial

import click

from citewell.accounts.passwords import generate_password
from citewell.accounts.users import FIRST_ADMIN
from citewell.api.backend import Backend
from citewell.cli.running import stay
from citewell.models.choices import DEFAULT_RERANKING
from citewell.monitoring.logs import logs_are_json
from citewell.server.app import create_app
from citewell.server.demo import load_demo
from citewell.server.drain import drain
from citewell.server.http import serving
from citewell.server.local_model import loading_local_model
from citewell.server.peers import as_peer
from citewell.server.worker import minding_gaps, pruning, resuming, syncing, working
from citewell.server.worker_app import create_worker_app

logger = logging.getLogger(__name__)


@as_peer
async def serve(backend: Backend, *, listener: socket.socket, demo: bool, worker: bool = True) -> None:
    await backend.redis.ping()
    await asyncio.gather(
        backend.embedding.warm_up(), backend.models.reranker(DEFAULT_RERANKING), backend.models.reader()
    )
    await backend.models.load_chosen()
    await backend.assistant.warm()
    await backend.data_sources.warm()
    async with _background(backend) if worker else nullcontext(), loading_local_model(backend):
        if demo:
            if not worker:
                logger.warning("The sample handbook is read by `citewell worker`. The port opens after that.")
            await load_demo(backend)
        # Last, so that a failed or interrupted first start cannot swallow the password.
        await _create_first_admin(backend)
        async with serving(create_app(backend), listener) as web:
            # A full collection over all that is imported would pause every stream.
            gc.freeze()
            click.secho(f"Citewell is ready at {_address(listener)}{backend.config.base_path}", bold=True)
            await stay(partial(drain, backend, web))


@as_peer
async def work(backend: Backend, *, listener: socket.socket | None) -> None:
    await backend.embedding.warm_up()
    async with _background(backend):
        await _stay(backend, listener)


@asynccontextmanager
async def _background(backend: Backend) -> AsyncIterator[None]:
    async with working(backend), syncing(backend), pruning(backend), resuming(backend), minding_gaps(backend):
        yield


async def _stay(backend: Backend, listener: socket.socket | None) -> None:
    async with serving(create_worker_app(backend), listener) if listener else nullcontext():
        click.echo(f"The worker is ready at {_address(listener)}" if listener else "The worker is ready.")
        await stay(partial(drain, backend))


async def _create_first_admin(backend: Backend) -> None:
    given = backend.config.admin_password
    password = given.get_secret_value() if given else generate_password()
    if not await backend.users.create_first_admin(password) or given:
        return
    if logs_are_json():
        # Such a log is kept, and read by many.
        logger.warning("This log shows no password. To sign in as %s, run `citewell reset-password`.", FIRST_ADMIN)
    else:
        click.echo(f"Sign in as {FIRST_ADMIN} with the password {click.style(password, bold=True)}")
        click.echo("It is shown this once. If you lose it, run `citewell reset-password`.")


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in {"0.0.0.0", "::"}:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
