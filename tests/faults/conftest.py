import pytest

from tests.faults.site import running_site, short_folder
from tests.faults.traffic import Traffic


@pytest.fixture(scope="module")
async def traffic():
    """One site for a module, so each test also checks what the earlier ones were told."""
    with short_folder() as folder:
        async with running_site(folder / "home") as site:
            yield Traffic(site)


@pytest.fixture
def site(traffic):
    return traffic.site
