import pytest

from citewell.core.config import Config
from tests.plan_runs.steps import Log
from tests.support.server import body


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", tools="tests.plan_runs.step_tools")


@pytest.fixture
async def log(admin, tmp_path, monkeypatch):
    log = Log(tmp_path / "steps.log")
    log.path.touch()
    monkeypatch.setenv("STEP_LOG", str(log.path))
    body(
        await admin.patch("/api/admin/tools", json={"names": ["note", "pay"], "enabled": True, "visibility": "public"})
    )
    return log
