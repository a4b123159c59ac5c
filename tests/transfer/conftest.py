from dataclasses import replace

import pytest

from citewell.core.config import Config
from tests.support.embeddings import embedding_service
from tests.support.server import Client, running_server


@pytest.fixture
async def target(tmp_path, urls, databases, models):
    """An admin of another installation."""
    async with (
        databases.fresh() as url,
        running_server(Config(home=tmp_path / "target"), replace(urls, database_url=url), models) as server,
        Client(server.url, server.admin_token) as admin,
    ):
        admin.server = server
        yield admin


@pytest.fixture
async def service():
    async with embedding_service() as service:
        yield service
