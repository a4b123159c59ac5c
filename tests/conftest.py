"""Real PostgreSQL, Redis and models, started once; a fresh database and server for each test."""

import asyncio
import os
from dataclasses import replace

import pytest
from redis.asyncio import Redis

from citewell.core.config import Config
from citewell.db.connection import Database
from citewell.embedded.services import running_services
from citewell.models.local import LocalModels
from tests.support.chat_server import scripted_chat
from tests.support.databases import Databases
from tests.support.reused import shared_parsers
from tests.support.server import Client, body, running_server

# The tests must never reach the database or the files of a real installation, or send it traces.
for name in [name for name in os.environ if name.startswith(("CITEWELL_", "OTEL_")) and name != "CITEWELL_CACHE"]:
    del os.environ[name]
# `citewell ask` answers in the language of the locale.
os.environ["LC_ALL"] = "C.UTF-8"


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    with running_services(Config(home=tmp_path_factory.mktemp("services"))) as urls:
        yield urls


@pytest.fixture(scope="session")
async def databases(services):
    return await Databases.prepare(services.database_url)


@pytest.fixture(scope="session")
async def models():
    models = LocalModels(Config().cache)
    # Together, so that on an empty cache one process exports them all.
    await asyncio.gather(models.embedder(), models.reranker(), models.reader(), models.entailer())
    yield models
    models.close()


@pytest.fixture(scope="session", autouse=True)
async def _end_parsers():
    yield
    await shared_parsers().close()


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home")


@pytest.fixture
async def database_url(databases):
    async with databases.fresh() as url:
        yield url


@pytest.fixture
async def database(database_url):
    database = Database(database_url)
    yield database
    await database.close()


@pytest.fixture
async def urls(services, database_url):
    async with Redis.from_url(services.redis_url) as redis:
        await redis.flushall()
    return replace(services, database_url=database_url)


@pytest.fixture
async def server(config, urls, models):
    async with running_server(config, urls, models) as server:
        yield server


@pytest.fixture
async def guest(server):
    async with Client(server.url) as client:
        yield client


@pytest.fixture
async def admin(server):
    async with Client(server.url, server.admin_token) as client:
        yield client


@pytest.fixture
async def chat_server(admin, models):
    """Already chosen as the chat model."""
    # Fetching it takes longer than an answer waits for it.
    await models.entailer()
    async with scripted_chat() as service:
        body(await admin.put("/api/admin/ai/chat", json=service.form()))
        yield service


def pytest_collection_modifyitems(items):
    """On a bare cache, one pytest process then converts the models while the other runs the tests that need none."""
    items.sort(key=lambda item: "models" not in item.fixturenames and item.path.parent.name != "cli")
