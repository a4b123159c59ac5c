"""This release, faced with what a later one has written."""

import asyncio
import shutil

import asyncpg
import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from citewell.cli.main import main
from citewell.core.errors import SetupError, UnavailableError
from citewell.db import migrate as migrating
from citewell.db.connection import Database
from citewell.embedded.services import running_database
from citewell.jobs.queue import JobQueue
from tests.support.processes import citewell, on
from tests.support.waiting import eventually
from tests.upgrades.releases import write_migration

NEWER = "UPDATE alembic_version SET version_num = '9999'"


async def execute(url, sql):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


def add_migration(monkeypatch, folder, *statements):
    config = migrating.alembic_config()
    shutil.copytree(config.get_main_option("script_location"), folder)
    write_migration(folder, statements)
    config.set_main_option("script_location", str(folder))
    monkeypatch.setattr(migrating, "alembic_config", lambda: config)


async def test_a_newer_database_is_refused(database, database_url):
    await execute(database_url, NEWER)

    with pytest.raises(SetupError, match=r"revision 9999, which a newer Citewell wrote; this one ends at \d+"):
        await migrating.migrate(database)


async def test_a_migration_that_fails_changes_nothing(database, database_url, tmp_path, monkeypatch):
    before = await migrating.migrate(database)
    add_migration(monkeypatch, tmp_path / "migrations", "DROP TABLE logos", "SELECT 1 / 0")

    with pytest.raises(DBAPIError, match="division by zero"):
        await migrating.migrate(database)

    assert await execute(database_url, "SELECT version_num FROM alembic_version") == before
    assert await execute(database_url, "SELECT count(*) FROM logos") == 0


async def test_a_running_replica_leaves_a_database_that_was_migrated_under_it(admin, database_url, caplog):
    collections = "/api/admin/knowledge/collections"
    assert (await admin.get("/api/health")).status_code == 200

    await execute(database_url, NEWER)

    for response in (await admin.get("/api/health"), await admin.post(collections, json={"name": "Late"})):
        assert response.status_code == 503
        assert "being upgraded" in response.json()["detail"]
    assert await execute(database_url, "SELECT count(*) FROM collections") == 0
    assert caplog.text.count("to 9999, so this process no longer uses it") == 1


async def test_an_outdated_worker_leaves_jobs_to_a_newer_one(database, database_url, caplog):
    database.revision.expect(await migrating.migrate(database))
    queue, done = JobQueue(database), []
    async with database.begin() as session:
        await queue.enqueue(session, "note", {})
    await execute(database_url, NEWER)

    async def note(payload):
        done.append(payload)

    worker = asyncio.create_task(queue.run({"note": note}))
    await eventually(lambda: done or "no longer uses it" in caplog.text)
    worker.cancel()
    await asyncio.wait([worker])

    assert not done
    assert await execute(database_url, "SELECT status::text FROM pgqueuer WHERE attempts = 0") == "queued"


@pytest.mark.slow
async def test_no_transaction_begins_beside_a_migration(database, database_url, tmp_path, monkeypatch):
    database.revision.expect(await migrating.migrate(database))
    add_migration(monkeypatch, tmp_path / "migrations", "SELECT pg_advisory_xact_lock(7)")
    newer, gate = Database(database_url), await asyncpg.connect(database_url)
    await gate.execute("SELECT pg_advisory_lock(7)")

    async def write():
        async with database.begin() as session:
            await session.execute(text("DELETE FROM logos"))

    async def waiting(count):
        query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        return await execute(database_url, query) == count

    migration = asyncio.create_task(migrating.migrate(newer))
    await eventually(lambda: waiting(1))
    writing = asyncio.create_task(write())
    await eventually(lambda: writing.done() or waiting(2))
    await gate.close()

    assert await migration == "9999"
    with pytest.raises(UnavailableError, match="being upgraded"):
        await writing
    await newer.close()


@pytest.mark.slow
async def test_every_command_refuses_a_newer_database_and_changes_nothing(urls, tmp_path):
    (note := tmp_path / "note.md").write_text("The office opens at nine.")
    (questions := tmp_path / "questions.jsonl").write_text('{"question": "When?", "answers": ["nine"]}\n')
    earlier = tmp_path / "earlier.zip"
    made = await asyncio.to_thread(citewell, "backup", earlier, home=tmp_path / "other", **on(urls))
    assert made.returncode == 0, made.stderr
    commands = [
        ["serve", "--port", "0", "--demo"],
        ["worker"],
        ["migrate"],
        ["ingest", note],
        ["ask", "When?"],
        ["eval", questions],
        ["doctor"],
        ["reset-password"],
        ["model", "remove"],
        ["export", "General", tmp_path / "exported.zip"],
        ["import", earlier],
        ["backup", tmp_path / "backup.zip"],
        ["restore", earlier],
    ]
    assert {command[0] for command in commands} == set(main.commands) - {"prepare"}  # It opens no database.
    await execute(urls.database_url, NEWER)
    everything = "SELECT schema_to_xml('public', true, false, '')::text"
    before = await execute(urls.database_url, everything)

    for command in commands:
        result = await asyncio.to_thread(citewell, *command, home=tmp_path / "home", **on(urls))
        said = result.stdout + result.stderr
        assert (result.returncode, "newer Citewell" in said, "Traceback" in said) == (1, True, False), (command, said)

    assert await execute(urls.database_url, everything) == before
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


@pytest.mark.parametrize("major", ["17", "19"])
def test_a_data_folder_of_another_postgresql_is_left_alone(config, major):
    folder = config.home / "services" / "postgres"
    folder.mkdir(parents=True)
    (folder / "PG_VERSION").write_text(f"{major}\n")

    with pytest.raises(SetupError, match=f"written by PostgreSQL {major}"), running_database(config):
        pass

    assert [path.name for path in folder.iterdir()] == ["PG_VERSION"]
