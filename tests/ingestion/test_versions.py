import asyncio

import numpy as np
from sqlalchemy import select

from citewell.db.index_tables import Chunk
from citewell.knowledge import index
from citewell.knowledge.documents import HEAVY_FILE_BYTES
from citewell.knowledge.terms import passage_text
from tests.support.pdfs import pdf


def sections(count):
    return "".join(f"## Rule {number}\n\nLocker {number} is blue.\n\n" for number in range(count))


async def test_upload_becomes_chunks_with_pages_and_its_warning(library):
    async with library.working():
        row = await library.finished(await library.add("guide.pdf", pdf("Doors open at 8.", "", "Lunch is free.")))

    assert (row.status, row.progress, row.page_count, row.chunk_count) == ("ready", 1, 3, 2)
    assert "page 2" in row.warning
    async with library.database.session() as session:
        chunks = await session.execute(select(Chunk.heading, Chunk.page, Chunk.text).order_by(Chunk.position))
    assert chunks.all() == [(["guide"], 1, "Doors open at 8."), (["guide"], 3, "Lunch is free.")]


async def test_only_the_last_good_version_is_in_service(library):
    async with library.working():
        await library.finished(await library.add("leave.md", "Leave is 25 days."))
        await library.finished(await library.add("leave.md", "Leave is 28 days."))
        await library.idle()
        assert library.stored_files() == [b"Leave is 28 days."]
        row = await library.finished(await library.add("leave.md", bytes(range(256)) * 8))
        await library.idle()

    assert (row.status, row.live_version) == ("failed", 2)
    assert "leave.md is not text" in row.error
    assert await library.texts() == ["Leave is 28 days."]
    assert b"Leave is 28 days." in library.stored_files()


async def test_new_version_embeds_only_what_changed(library, models):
    await library.ingest("rules.md", sections(40))
    library.model.embedded.clear()

    row = await library.ingest("rules.md", "## New\n\nHats are red.\n\n" + sections(40))

    assert library.model.embedded == ["rules > New\nHats are red."]
    async with library.database.session() as session:
        stored = await index.known_vectors(session, row.id, (await index.active_generation(session)).id)
        chunks = (await session.scalars(select(Chunk))).all()
    fresh = await (await models.embedder()).embed_passages([passage_text(each.heading, each.text) for each in chunks])
    assert len(chunks) == 41
    np.testing.assert_allclose([stored[each.content_hash] for each in chunks], fresh, atol=1e-3)


async def test_half_embedded_version_shows_progress_but_no_chunks(library):
    await library.ingest("rules.md", "The old rule.")
    reached, release = library.model.hold("Locker 39")
    upload = await library.add("rules.md", sections(40))
    job = asyncio.create_task(library.run_job(upload))
    await reached.wait()

    row = await library.row(upload)
    assert row.status == "processing"
    assert 0.5 < row.progress < 1
    assert await library.texts() == ["The old rule."]
    release.set()
    assert (await job).chunk_count == len(await library.texts()) == 40


async def test_slow_old_version_cannot_overwrite_a_newer_one(library):
    reached, release = library.model.hold("25")
    async with library.working():
        await library.add("leave.md", "Leave is 25 days.")
        await reached.wait()
        await library.finished(await library.add("leave.md", "Leave is 28 days."))
        release.set()
        await library.idle()

    assert await library.texts() == ["Leave is 28 days."]
    assert library.stored_files() == [b"Leave is 28 days."]


async def test_document_deleted_while_being_embedded_stays_gone(library):
    reached, release = library.model.hold("Locker 0")
    async with library.working():
        upload = await library.add("rules.md", sections(100))
        await reached.wait()
        await library.documents.delete(upload.id)
        release.set()
        await library.idle()

    assert await library.texts() == library.stored_files() == []
    assert len(library.model.embedded) < 100


async def test_uploading_twice_at_once_then_deleting_and_uploading_leaves_one_of_everything(library):
    async with library.working():
        first, second = await asyncio.gather(*(library.add("leave.md", "Leave is 28 days.") for _ in range(2)))
        assert first.id == second.id
        await library.finished(first)
        await library.documents.delete(first.id)
        await library.add("leave.md", "Leave is 28 days.")
        await library.idle()

    assert await library.texts() == ["Leave is 28 days."]
    assert library.stored_files() == [b"Leave is 28 days."]


async def test_job_run_by_two_workers_publishes_once(library):
    upload = await library.add("leave.md", "Leave is 28 days.")

    await asyncio.gather(library.run_job(upload), library.run_job(upload))
    row = await library.run_job(upload)

    assert (row.status, row.attempts) == ("ready", 2)
    assert await library.texts() == ["Leave is 28 days."]


async def test_large_files_do_not_hold_up_a_small_one(library):
    reached, _ = library.model.hold("Bulk")
    large = [await library.add(f"large{number}.txt", "Bulk." + " " * HEAVY_FILE_BYTES) for number in range(3)]
    async with library.working():
        await reached.wait()
        assert (await library.finished(await library.add("small.txt", "Hello."))).status == "ready"
        assert [(await library.row(upload)).status for upload in large] == ["processing", "queued", "queued"]
