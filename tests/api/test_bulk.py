from uuid import uuid4

from tests.support.server import DOCUMENTS, body
from tests.support.waiting import eventually


async def act(admin, action, documents, **fields):
    return await admin.post(f"{DOCUMENTS}/{action}", json={"ids": [each["id"] for each in documents], **fields})


async def test_documents_move_together_or_not_at_all_and_are_deleted_together(admin, guest, config):
    pay, leave = [await admin.upload(name, "The canteen opens at noon.") for name in ("pay.md", "leave.md")]
    taken = await admin.upload("leave.md", "Another text.", "Private")

    async def seen_by(client):
        return {hit["document"] for hit in await client.search("canteen")}

    clash = await act(admin, "move", [pay, leave], collection="Private")
    assert (clash.status_code, "two documents named leave.md." in clash.json()["detail"]) == (409, True)
    assert (await act(admin, "move", [pay], collection="Nowhere")).status_code == 404
    assert (await act(guest, "delete", [pay])).status_code in {401, 403}
    assert await seen_by(guest) == {"pay.md", "leave.md"}

    assert body(await act(admin, "move", [pay, taken], collection="Private")) == {"count": 1}
    assert await seen_by(guest) == {"leave.md"}

    assert body(await act(admin, "delete", [leave, taken, {"id": str(uuid4())}])) == {"count": 2}
    assert await seen_by(admin) == {"pay.md"}
    await eventually(lambda: sum(path.is_file() for path in (config.home / "files").rglob("*")) == 1)


async def test_a_retry_reads_only_the_failed_again_and_identical_bytes_change_nothing(admin, config):
    good, bad = await admin.upload("good.md", "Fine."), await admin.upload("bad.md", bytes(range(256)) * 8)
    chunks = await admin.chunks(good["id"])
    [stored] = [path for path in (config.home / "files").rglob("*") if path.is_file() and path.stat().st_size > 100]
    stored.write_text("Restored from a backup.")

    assert body(await act(admin, "retry", [good, bad])) == {"count": 1}

    assert (bad["status"], (await admin.settled(bad["id"]))["status"]) == ("failed", "ready")
    assert body(await admin.send_file("good.md", "Fine.")) == good
    assert await admin.chunks(good["id"]) == chunks
