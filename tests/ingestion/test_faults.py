import asyncio
import os
import shutil
import sys
from contextlib import suppress

import psutil
import pytest
from sqlalchemy import text

from citewell.core.errors import SetupError, UnavailableError
from citewell.ingestion.indexer import MAX_ATTEMPTS, MAX_STARTS
from citewell.ingestion.parsers import Limits, ParserCrashedError
from citewell.ingestion.ticket import Ticket
from tests.support.waiting import eventually

WORKER = """
import asyncio, pathlib, sys
from citewell.core.config import Config
from citewell.db.connection import Database
from citewell.models.local import LocalModels
from tests.support.library import Library
from tests.support.reused import shared_parsers

async def main(url, folder):
    embedder = await LocalModels(Config().cache).embedder()
    await Library(Database(url), pathlib.Path(folder), embedder, shared_parsers()).work()

asyncio.run(main(*sys.argv[1:]))
"""


def parser_processes():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] if "citewell.ingestion.parser_process" in child.cmdline() else []
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("limits", [Limits(idle_seconds=1)])
async def test_one_low_priority_parser_serves_a_run_of_files_and_then_ends(library):
    uploads = [await library.add(f"{number}.txt", "Hello.") for number in range(3)]
    seen = set()
    for upload in uploads:
        await library.run_job(upload)
        seen |= {(process.pid, process.nice()) for process in parser_processes()}

    ((_, niceness),) = seen
    assert niceness > os.nice(0) or niceness == 19
    await eventually(lambda: not parser_processes())


async def test_file_that_kills_the_parser_fails_alone_after_a_few_tries(library, faulty_reader):
    bad = await library.add("bad.txt", "crash")
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(ParserCrashedError):
            await library.run_job(bad)

    row = await library.run_job(bad)

    assert row.status == "failed"
    assert "Reading bad.txt crashed" in row.error
    assert (await library.ingest("good.txt", "Hello.")).status == "ready"


@pytest.mark.parametrize("limits", [Limits(cpu_seconds=1)])
@pytest.mark.parametrize(("content", "reason"), [("spin", "takes too long"), ("swell", "needs too much memory")])
async def test_file_past_a_cap_fails_at_once_with_the_reason(library, faulty_reader, content, reason):
    row = await library.ingest("bad.txt", content)

    assert row.status == "failed"
    assert f"bad.txt {reason}" in row.error
    assert (await library.ingest("good.txt", "Hello.")).status == "ready"


async def test_batch_finishes_after_its_worker_is_killed(library, database_url, faulty_reader, tmp_path, request):
    uploads = [await library.add("first.txt", "stall")]
    uploads += [await library.add(f"{number}.txt", f"Note {number}.") for number in range(8)]
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    worker = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", WORKER, database_url, library.folder),
        cwd=request.config.rootpath,
        env=os.environ | {"TMPDIR": str(scratch)},
    )
    try:
        stalled = int(await eventually(lambda: faulty_reader.exists() and faulty_reader.read_text()))
        await eventually(library.texts)
        parsers = psutil.Process(worker.pid).children()
    finally:
        worker.kill()
        await worker.wait()

    assert stalled in [parser.pid for parser in parsers]
    await eventually(lambda: all(map(has_ended, parsers)))
    assert b"stall" not in [path.read_bytes() for path in scratch.rglob("upload")]
    shutil.rmtree(faulty_reader.parent)
    async with library.database.begin() as session:
        await session.execute(text("UPDATE pgqueuer SET heartbeat = now() - interval '1 minute'"))
    async with library.working():
        await library.idle()
    assert {(await library.row(upload)).status for upload in uploads} == {"ready"}
    assert sorted(await library.texts()) == [*(f"Note {number}." for number in range(8)), "stall"]


@pytest.mark.parametrize(("deaths", "status"), [(MAX_STARTS - 1, "ready"), (MAX_STARTS, "failed")])
async def test_a_document_outlasts_many_killed_workers_but_cannot_kill_them_for_ever(library, deaths, status):
    upload = await library.add("note.txt", "Hello.")
    for _ in range(deaths):
        await Ticket(library.database, upload.id, upload.version).start()

    assert (await library.run_job(upload)).status == status


async def test_an_upload_is_on_the_disk_before_it_is_acknowledged(library, monkeypatch):
    synced, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino) or fsync(descriptor))

    file = library.folder / (await library.row(await library.add("note.txt", "Hello."))).file_key

    assert {path.stat().st_ino for path in (file, file.parent, library.folder)} <= synced


async def test_the_file_of_an_upload_that_was_cut_off_goes_again(library, monkeypatch):
    async def cut_off(*_, **__):
        raise asyncio.CancelledError

    await library.add("kept.txt", "Kept.")
    monkeypatch.setattr(library.queue, "enqueue", cut_off)
    with pytest.raises(asyncio.CancelledError):
        await library.add("lost.txt", "Lost.")
    assert library.stored_files() == [b"Kept.", b"Lost."]

    async with library.database.begin() as session:
        await session.execute(text("UPDATE pgqueuer SET execute_after = now()"))
    async with library.working():
        await library.idle()
    assert library.stored_files() == [b"Kept."]


async def test_stopping_the_worker_costs_no_try(library):
    reached, _ = library.model.hold("Hello")
    async with library.working():
        upload = await library.add("note.txt", "Hello.")
        await reached.wait()

    row = await library.row(upload)
    assert (row.status, row.attempts) == ("queued", 0)


@pytest.mark.parametrize("outage", [UnavailableError, SetupError])
async def test_model_outage_never_fails_a_document(library, outage):
    async def refuse(texts):
        raise outage("The model is away.")

    library.model.before_batch = refuse
    upload = await library.add("note.txt", "Hello.")
    for _ in range(MAX_ATTEMPTS + 1):
        with pytest.raises(outage):
            await library.run_job(upload)

    library.model.before_batch = None
    assert (await library.run_job(upload)).status == "ready"


async def test_file_store_outage_never_fails_a_document(library):
    upload = await library.add("note.txt", "Hello.")
    away = library.folder.rename(library.folder.with_name("away"))
    library.folder.touch()
    for _ in range(MAX_ATTEMPTS + 1):
        with pytest.raises(UnavailableError):
            await library.run_job(upload)

    library.folder.unlink()
    away.rename(library.folder)
    assert (await library.run_job(upload)).status == "ready"


async def test_database_outage_in_mid_flight_costs_no_try(library, databases, database_url):
    reached, release = library.model.hold("Hello")
    async with library.working():
        upload = await library.add("note.txt", "Hello.")
        await reached.wait()
        async with databases.outage(database_url):
            release.set()
            # Long enough for publishing to meet the outage.
            await eventually(lambda: library.model.embedded)
            await asyncio.sleep(0.5)
        row = await library.finished(upload)

    assert (row.status, row.attempts) == ("ready", 1)
    assert await library.texts() == ["Hello."]


async def test_lost_file_fails_with_what_to_do(library):
    upload = await library.add("note.txt", "Hello.")
    shutil.rmtree(library.folder / "documents")

    assert "Upload the document again" in (await library.run_job(upload)).error


async def test_damaged_and_blank_files_fail_by_name_and_the_batch_goes_on(library):
    async with library.working():
        contents = {"cut.pdf": b"%PDF-1.7\n1 0 obj\n<<", "blank.md": " \n\n<!-- soon -->\n", "good.txt": "Hello."}
        uploads = [await library.add(name, content) for name, content in contents.items()]
        cut, blank, good = [await library.finished(upload) for upload in uploads]

    assert cut.error.startswith("cut.pdf is damaged")
    assert blank.error.startswith("blank.md has no text")
    assert good.status == "ready"
