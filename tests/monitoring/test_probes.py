import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from tests.support.monitoring import METRICS_TOKEN, scrape
from tests.support.server import Client, running_server
from tests.support.waiting import eventually


async def test_without_its_services_a_process_is_alive_and_not_ready(
    config, urls, models, tmp_path, databases, database_url
):
    async with (
        running_server(config, replace(urls, redis_url=f"unix://{tmp_path}/gone"), models, worker=False) as server,
        Client(server.url, METRICS_TOKEN) as client,
        databases.outage(database_url),
    ):
        assert (await client.get("/api/health")).status_code == 503
        assert (await client.get("/api/health/live")).json() == {"status": "ok"}
        assert [(await client.head(path)).status_code for path in ("/api/health", "/api/health/live")] == [503, 200]
        assert (await scrape(client))("service_up") == 0


@asynccontextmanager
async def freezable(url, socket):
    """The address of the same service through a relay, which passes nothing on while its event is cleared."""
    flowing = asyncio.Event()
    flowing.set()

    async def pass_on(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                await flowing.wait()
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        from_service, to_service = await asyncio.open_unix_connection(socket)
        await asyncio.gather(pass_on(reader, to_service), pass_on(from_service, writer))

    with TemporaryDirectory() as near:
        async with await asyncio.start_unix_server(relay, Path(near, socket.name)):
            yield unquote(url).replace(str(socket.parent), near), flowing


@pytest.mark.slow
@pytest.mark.parametrize(("field", "named"), [("database_url", "database"), ("redis_url", "Redis")])
async def test_readiness_and_metrics_answer_while_a_service_hangs(config, urls, models, field, named):
    url = getattr(urls, field)
    parts = urlsplit(url)
    socket = Path(parse_qs(parts.query)["host"][0], ".s.PGSQL.5432") if parts.query else Path(parts.path)
    async with (
        freezable(url, socket) as (relayed, flowing),
        running_server(config, replace(urls, **{field: relayed}), models, worker=False) as server,
        Client(server.url, METRICS_TOKEN) as client,
    ):

        async def is_ready():
            return (await client.get("/api/health")).is_success

        await eventually(is_ready)
        flowing.clear()
        try:
            probe, seen = await asyncio.gather(client.get("/api/health"), scrape(client))
        finally:
            flowing.set()

        assert (probe.status_code, named in probe.json()["detail"]) == (503, True)
        assert seen("service_up") == 1
        await eventually(is_ready)
