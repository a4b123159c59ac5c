from tests.support.audiences import narrow
from tests.support.server import DOCUMENTS, body


async def test_a_file_stays_narrowed_when_it_changes_is_renamed_or_comes_back(admin, follower, share):
    async def groups_after_sync():
        await follower.sync()
        return {item["name"]: item["groups"] for item in body(await admin.get(DOCUMENTS))["items"]}

    (share / "menu.md").write_text("Soup.")
    (share / "pay.md").write_text("Pay rises in May.")
    await follower.follow(share)
    await narrow(admin, ["HR"], {"id": (await follower.documents())["pay.md"]})

    (share / "pay.md").write_text("Pay rises in June, by a lot.")
    assert await groups_after_sync() == {"menu.md": None, "pay.md": ["HR"]}
    (share / "pay.md").rename(share / "wages.md")
    assert await groups_after_sync() == {"menu.md": None, "wages.md": ["HR"]}
    (share / "wages.md").unlink()
    assert await groups_after_sync() == {"menu.md": None}
    (share / "wages.md").write_text("Pay rises in July.")
    (share / "news.md").write_text("The lift works.")
    assert await groups_after_sync() == {"menu.md": None, "news.md": None, "wages.md": ["HR"]}
