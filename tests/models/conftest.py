import pytest

from tests.support.providers import open_bench


@pytest.fixture
async def bench():
    async with open_bench() as bench:
        yield bench
