from dataclasses import replace

import pytest

from citewell.core.config import Config


@pytest.fixture
async def empty(services, databases):
    async with databases.fresh(template="template0") as url:
        yield replace(services, database_url=url)


@pytest.fixture
def new_config(tmp_path):
    return Config(home=tmp_path / "new home")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "backup.zip"
