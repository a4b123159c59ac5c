import pytest

from tests.support.business import business_databases, running_mysql


@pytest.fixture(scope="session")
def mysql_socket():
    with running_mysql() as socket:
        yield socket


@pytest.fixture
async def business(request, databases, config):
    """Its SQLite files lie where the `server` fixture looks for them."""
    async with business_databases(request, databases, config.home / "databases") as business:
        yield business
