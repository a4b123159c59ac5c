import asyncio
import os
import shutil
from datetime import timedelta

import pytest
from sqlalchemy import update

from citewell.core.errors import InvalidInputError
from citewell.db.sync_tables import SyncSource
from citewell.ingestion.formats import check_format
from citewell.sync.folder import Folder
from citewell.sync.listing import SourceError
from citewell.sync.scheduler import Scheduler
from tests.support.server import COLLECTIONS, DOCUMENTS, body
from tests.support.waiting import eventually


def counts(result):
    return [result[name] for name in ("added", "changed", "deleted", "unchanged")]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


async def test_a_collection_follows_its_folder_and_spares_uploads(follower, admin, share, server, guest):
    await admin.send_file("mine.md", "Uploaded by hand.")
    await admin.send_file("both.md", "Uploaded first.")
    write(share, {"hr/leave.md": "Leave is 25 days.", "old.md": "Old.", "same.md": "Same.", "both.md": "Synced."})
    write(share, {"setup.exe": "MZ", "empty.md": "", ".git/notes.md": "Hidden.", "~$open.docx": "Lock", "big.md": ""})
    os.truncate(share / "big.md", 51 * 2**20)

    first = await follower.follow(share)

    reasons = {item["name"]: item["reason"] for item in first["skipped"]}
    assert (counts(first), first["skippedCount"], first["problem"]) == ([3, 0, 0, 0], 4, None)
    for name, clue in {"both.md": "uploaded", "setup.exe": "Save", "empty.md": "empty", "big.md": "50 MB"}.items():
        assert clue in reasons[name]
    body(await admin.post(COLLECTIONS, json={"name": "Other"}))
    move = {"ids": [(await follower.documents())["old.md"]], "collection": "Other"}
    assert "bring back old.md" in (await admin.post(f"{DOCUMENTS}/move", json=move)).json()["detail"]
    assert (await guest.get(follower.url)).status_code == 401

    before = (share / "hr/leave.md").stat()
    write(share, {"hr/leave.md": "Leave is 28 days.", "new.md": "New.", "same.md": "Same."})
    os.utime(share / "hr/leave.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (share / "old.md").unlink()
    (share / "both.md").unlink()
    async with server.backend.database.begin() as session:
        await session.execute(update(SyncSource).values(due_at=SyncSource.due_at - timedelta(minutes=60)))

    assert counts(await follower.result()) == [1, 1, 1, 1]
    documents = await follower.documents()
    assert documents.keys() == {"mine.md", "both.md", "hr/leave.md", "same.md", "new.md"}
    await admin.settled(documents["hr/leave.md"])
    assert [chunk["text"] for chunk in await admin.chunks(documents["hr/leave.md"])] == ["Leave is 28 days."]

    write(share.parent, {"elsewhere/new.md": "Newer."})
    assert counts(await follower.follow(share.parent / "elsewhere")) == [0, 1, 0, 0]
    body(await admin.delete(follower.url))
    assert await follower.documents() == documents
    assert (await admin.post(follower.url)).status_code == 404


async def test_a_source_that_is_gone_empty_or_partly_unreadable_deletes_nothing(follower, share, monkeypatch):
    write(share, {"a.md": "A.", "locked/b.md": "B."})
    await follower.follow(share)

    async def refusal():
        result = await follower.sync()
        assert (await follower.documents()).keys() == {"a.md", "locked/b.md"}
        return result

    # File modes cannot keep out root, who may be running the tests.
    def guarded_open(path, *arguments, real=os.open, **options):
        if path == "locked":
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **options)

    (share / "a.md").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", guarded_open)
        assert (await refusal())["skipped"] == [
            {"name": "locked/", "reason": "It cannot be opened: Permission denied."}
        ]
    shutil.rmtree(share)
    assert "cannot be opened" in (await refusal())["problem"]
    write(share, {"mount.log1": "Not mounted."})
    assert "suddenly empty" in (await refusal())["problem"]


async def test_one_worker_at_a_time_syncs_and_a_request_meanwhile_is_kept(follower, server, share, monkeypatch):
    backend, reads, release = server.backend, [], asyncio.Event()

    async def slow_read(folder, entry, real=Folder.read):
        reads.append(entry.path)
        await release.wait()
        return await real(folder, entry)

    monkeypatch.setattr(Folder, "read", slow_read)
    write(share, {"a.md": "A."})
    body(await follower.admin.put(follower.url, json={"location": str(share)}))
    await eventually(lambda: reads)

    other = Scheduler(backend.database, backend.sources, backend.documents, check_format, backend.audit)
    await asyncio.wait_for(other.sync_if_due(follower.id), 30)
    write(share, {"b.md": "B."})
    body(await follower.admin.post(follower.url))
    release.set()

    assert counts(await follower.result()) == [1, 0, 0, 1]
    assert reads == ["a.md", "b.md"]


async def test_nothing_leads_out_of_the_roots(share, tmp_path):
    roots, outside = [share.parent], tmp_path / "root-two"
    write(outside, {"a.md": "Secret."})
    write(share, {"inner/a.md": "Open."})
    (share / "door").symlink_to(outside)
    (share / "link.md").symlink_to(outside / "a.md")
    os.mkfifo(share / "pipe.md")
    for location in (outside, share / "../../root-two", share / "door", "share", ""):
        with pytest.raises(InvalidInputError, match="full path of a folder in"):
            Folder(str(location), roots)
    with pytest.raises(InvalidInputError, match="CITEWELL_SYNC_ROOTS"):
        Folder(str(share), [])

    folder = Folder(str(share), roots)
    listing = await folder.listing()
    [entry] = listing.files
    assert (await folder.read(entry), listing.passed_over.keys()) == (b"Open.", {"door", "link.md", "pipe.md"})
    shutil.rmtree(share / "inner")
    (share / "inner").symlink_to(outside)
    with pytest.raises(SourceError):
        await folder.read(entry)
