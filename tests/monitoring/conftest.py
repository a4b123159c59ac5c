import pytest

from citewell.core.config import Config
from tests.support.monitoring import METRICS_TOKEN
from tests.support.server import Client


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", metrics_token=f"{METRICS_TOKEN}\n")


@pytest.fixture
async def scraper(server):
    async with Client(server.url, METRICS_TOKEN) as client:
        yield client
