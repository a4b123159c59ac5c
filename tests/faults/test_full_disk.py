"""The whole home lies on a small disk, which something else fills."""

import signal
from contextlib import suppress

import asyncpg
import pytest

from tests.faults.checker import faults_of
from tests.faults.site import PATIENCE, QUESTION, running_site, short_folder
from tests.faults.small_disk import small_disk
from tests.faults.traffic import Traffic, Version
from tests.support.server import DOCUMENTS, body
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder():
    with short_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def disk(folder):
    with small_disk(folder, megabytes=200) as disk:
        yield disk


@pytest.fixture(scope="module")
async def traffic(folder, disk):
    async with running_site(folder / "home", disk) as site:
        yield Traffic(site)


@pytest.fixture(autouse=True)
def _free_afterwards(disk):
    yield
    disk.free()


async def works_again(traffic):
    await eventually(traffic.site.is_healthy, timeout=PATIENCE)
    assert await traffic.upload(traffic.new_entry(), traffic.new_version())
    assert (await traffic.ask())["outcome"] == "answered"
    assert await faults_of(traffic) == []


async def test_uploads_are_refused_while_there_is_still_room_for_answers_and_deletes(site, traffic, disk):
    kept, deleted = traffic.new_entry(), traffic.new_entry()
    for entry in (kept, deleted):
        assert await traffic.upload(entry, traffic.new_version())
    disk.fill(leaving=18 * 2**20)

    refusal = await site.admin.send_file(kept.name, "A new version.")
    await traffic.delete(deleted)

    assert (refusal.status_code, "disk for uploaded files is full" in refusal.json()["detail"]) == (507, True)
    assert deleted.may_be == [None]
    assert (await traffic.ask())["outcome"] == "answered"
    assert await faults_of(traffic) == []
    disk.free()
    await works_again(traffic)


async def test_a_full_database_still_serves_reads_and_its_documents_wait(site, traffic, disk):
    waiting, version = traffic.new_entry(), traffic.new_version()
    site.worker.signal(signal.SIGSTOP)
    try:
        assert await traffic.upload(waiting, Version(version.word, parts=60))
        # A fresh segment of the write-ahead log, so that it is the tables which run out.
        await site.sql("SELECT pg_switch_wal()")
        await site.sql("CHECKPOINT")
        disk.fill()
    finally:
        site.worker.signal(signal.SIGCONT)

    async def reason():
        return body(await site.admin.get(f"{DOCUMENTS}/{waiting.told['id']}"))["error"]

    async def refusal():
        response = await site.admin.post(
            "/api/chat", json={"question": f"{QUESTION} {traffic.new_version().word * 50}"}
        )
        return None if response.is_success else response

    assert "Waiting to try again. The database's disk is full" in await eventually(reason, timeout=PATIENCE)
    refused = await eventually(refusal, timeout=PATIENCE)
    assert (refused.status_code, "database's disk is full" in refused.json()["detail"]) == (507, True)
    (hit,) = await site.guest.search(QUESTION, limit=1)
    assert "25 days" in (await site.guest.get(f"/api/documents/{hit['documentId']}/download")).text
    disk.free()
    await works_again(traffic)


async def test_a_database_that_stopped_for_want_of_space_comes_back(site, traffic, disk):
    assert await traffic.upload(traffic.new_entry(), traffic.new_version())
    disk.fill()
    with suppress(asyncpg.PostgresError):
        for _ in range(20):
            await site.sql("SELECT pg_logical_emit_message(true, 'filler', ''), pg_switch_wal()")
    await eventually(lambda: "its disk is full" in site.server.logged + site.worker.logged, timeout=PATIENCE)

    assert (await site.guest.get("/api/health")).status_code == 503
    assert not await traffic.upload(traffic.new_entry(), traffic.new_version())
    disk.free()
    await works_again(traffic)
