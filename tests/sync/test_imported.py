import pytest

from tests.support.exports import exported, imported
from tests.support.server import COLLECTIONS, body
from tests.sync.conftest import Follower


@pytest.mark.slow
async def test_a_sync_takes_over_the_documents_of_an_imported_collection(admin, share):
    (share / "leave.md").write_text("Leave is 28 days.")
    source = Follower(admin, body(await admin.post(COLLECTIONS, json={"name": "Public"}))["id"])
    await source.follow(share)
    await admin.settled((await source.documents())["leave.md"])
    report = await imported(admin, await exported(admin), name="Copy")

    result = await Follower(admin, report["id"]).follow(share)

    assert (report["synced"], result["added"], result["unchanged"]) == (1, 0, 1)
