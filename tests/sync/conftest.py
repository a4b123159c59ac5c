import pytest

from citewell.core.config import Config
from tests.support.s3 import running_s3
from tests.support.server import COLLECTIONS, DOCUMENTS, body
from tests.support.waiting import eventually


@pytest.fixture(scope="session")
async def s3(tmp_path_factory):
    async with running_s3(tmp_path_factory.mktemp("s3"), Config().cache) as s3:
        yield s3


@pytest.fixture
def share(tmp_path):
    (tmp_path / "root" / "share").mkdir(parents=True)
    return tmp_path / "root" / "share"


@pytest.fixture
def config(tmp_path, share):
    return Config(home=tmp_path / "home", sync_roots=str(share.parent))


class Follower:
    """The collection Public, as its admin handles it."""

    def __init__(self, admin, collection_id):
        self.admin = admin
        self.id = collection_id
        self.url = f"{COLLECTIONS}/{collection_id}/sync"

    async def follow(self, location, **fields):
        body(await self.admin.put(self.url, json={"location": str(location), **fields}))
        return await self.result()

    async def sync(self):
        body(await self.admin.post(self.url))
        return await self.result()

    async def result(self):
        async def finished():
            source = body(await self.admin.get(self.url))["source"]
            return not source["syncing"] and source["lastResult"]

        return await eventually(finished)

    async def documents(self):
        return {item["name"]: item["id"] for item in body(await self.admin.get(DOCUMENTS))["items"]}


@pytest.fixture
async def follower(admin):
    return Follower(admin, body(await admin.post(COLLECTIONS, json={"name": "Public", "visibility": "public"}))["id"])
