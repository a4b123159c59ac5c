"""`kill -9` at the worst moment: a file stored but not committed, a version half published, an answer half written."""

import asyncio

import pytest

from tests.faults.checker import faults_of, remove_one_and_double_one
from tests.faults.site import LEAVE, PATIENCE, VICTIMS, running_site, short_folder
from tests.faults.traffic import Traffic
from tests.support.chat_server import Say
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def test_the_embedded_database_keeps_what_it_commits(site):
    names = ["fsync", "synchronous_commit", "full_page_writes", "data_checksums", "restart_after_crash"]

    assert await site.sql("SELECT setting FROM pg_settings WHERE name = ANY($1)", names) == [("on",)] * len(names)
    assert await site.sql("SELECT relname FROM pg_class WHERE relpersistence = 'u'") == []


async def blocked_at(site, table):
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = $1::text::regclass"
    await eventually(lambda: site.sql(waiting, table), timeout=PATIENCE)


@pytest.mark.parametrize("victim", VICTIMS)
async def test_a_kill_during_uploads_loses_and_doubles_nothing(site, traffic, victim):
    replaced, deleted, cut_off = traffic.new_entry(), traffic.new_entry(), traffic.new_entry()
    for entry in (replaced, deleted):
        assert await traffic.upload(entry, traffic.new_version())
        await site.admin.settled(entry.told["id"])
    await traffic.delete(deleted)

    async with site.connection() as locks:
        await locks.execute("BEGIN; LOCK chunk_embeddings IN SHARE MODE")
        assert await traffic.upload(replaced, traffic.new_version())
        await blocked_at(site, "chunk_embeddings")
        await locks.execute("LOCK documents IN SHARE MODE")
        uploading = asyncio.create_task(traffic.upload(cut_off, traffic.new_version()))
        await blocked_at(site, "documents")
        site.kill(victim)
    await site.recover(victim)

    assert await uploading or victim not in {"worker", "redis"}
    assert await traffic.upload(traffic.new_entry(), traffic.new_version())
    assert await faults_of(traffic) == []


@pytest.mark.parametrize("victim", VICTIMS)
async def test_a_kill_during_an_answer_ends_it_once_and_keeps_earlier_ones(site, traffic, victim):
    assert (await traffic.ask())["outcome"] == "answered"
    site.model.script(Say(f"{LEAVE} [1].", pause=0.3))
    kills = [victim]

    final = await traffic.ask(lambda event: event.type == "token" and kills and site.kill(kills.pop()))
    await site.recover(victim)

    assert kills == []
    assert (final and final["outcome"]) == (None if victim == "server" else "answered")
    assert (await traffic.ask())["outcome"] == "answered"
    assert await faults_of(traffic) == []


async def test_everything_killed_at_once_comes_back(site, traffic):
    for _ in range(5):
        assert await traffic.upload(traffic.new_entry(), traffic.new_version())

    for victim in ("server", "worker", "postgres", "redis"):
        site.kill(victim)
    await asyncio.gather(site.recover("server"), site.recover("worker"))

    assert (await traffic.ask())["outcome"] == "answered"
    assert await faults_of(traffic) == []


async def test_the_checker_finds_each_kind_of_damage():
    with short_folder() as folder:
        async with running_site(folder / "home") as site:
            traffic = Traffic(site)
            for _ in range(4):
                assert await traffic.upload(traffic.new_entry(), traffic.new_version())
            run_id = (await traffic.ask())["runId"]
            assert await faults_of(traffic) == []

            lost, doubled = await remove_one_and_double_one(traffic)
            *_, cut, stale = traffic.entries
            stale.may_be = [traffic.new_version()]
            await site.sql("DELETE FROM chunks WHERE document_id = $1 AND position = 0", cut.told["id"])
            await site.sql("DELETE FROM chunk_embeddings WHERE chunk_id = (SELECT min(id) FROM chunks)")
            await site.sql("DELETE FROM term_counts WHERE term = 'leav'")
            await site.sql("""UPDATE runs SET result = result || '{"answer": "Another."}'""")
            faults = "\n".join(await faults_of(traffic))

    for expected in (
        f"{lost} is lost",
        f"{doubled} is there 2 times",
        f"{cut.name} has not the passages",
        f"{stale.name} has not the file",
        "belongs to no document",
        "has not exactly one vector",
        "differ from a recount",
        f"Run {run_id} is kept as",
    ):
        assert expected in faults
