import pytest

from citewell.core.config import Config
from tests.approvals.steps import open_tools
from tests.support.business import business_databases


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", tools="tests.approvals.order_tools")


@pytest.fixture
async def business(request, databases, config):
    async with business_databases(request, databases, config.home / "databases") as business:
        yield business


@pytest.fixture
def done(tmp_path, monkeypatch):
    """What the tools have done so far."""
    log = tmp_path / "orders.log"
    log.touch()
    monkeypatch.setenv("ORDER_LOG", str(log))
    return lambda: log.read_text().splitlines()


@pytest.fixture
async def model(admin, chat_server, done):
    await open_tools(admin)
    return chat_server
