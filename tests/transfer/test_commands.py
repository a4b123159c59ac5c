"""`citewell export` and `citewell import`, as real processes."""

import asyncio
import shutil
import stat
import subprocess
from functools import partial

import pytest
from sqlalchemy import text

from tests.support.exports import IMPORT, format_1, sealed, zipped
from tests.support.processes import citewell, on, running
from tests.support.server import COLLECTIONS, body
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def test_a_collection_goes_from_a_running_server_to_a_home_that_has_none(admin, config, urls, tmp_path):
    await admin.upload("leave.md", "# Leave\n\nEvery employee has 28 days of annual leave.")
    here = partial(asyncio.to_thread, citewell, home=config.home, **on(urls))
    there = partial(asyncio.to_thread, citewell, home=tmp_path / "there")
    archive, folder = tmp_path / "public.zip", tmp_path / "Public (1)"

    assert "Exported 1 document and 1 passage" in (await here("export", "Public", archive)).stdout
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert "--force" in (await here("export", "Public", archive)).stderr
    assert "--name" in (await here("import", archive)).stderr
    shutil.unpack_archive(archive, folder)
    await asyncio.to_thread(subprocess.run, ["sha256sum", "-c", "SHA256SUMS"], cwd=folder, check=True)
    shutil.make_archive(tmp_path / "again", "zip", tmp_path, folder.name)

    done = await there("import", tmp_path / "again.zip")

    assert done.returncode == 0, done.stderr
    assert "It is public" in done.stdout
    assert "Its vectors were kept" in done.stdout
    assert "[1] leave.md › Leave" in (await there("ask", "How many days of annual leave do employees have?")).stdout


async def test_the_command_waits_until_another_models_passages_are_embedded(config, urls, database, tmp_path):
    parts = format_1()
    parts["manifest.json"]["embedding"]["model"] = "another-384"
    (archive := tmp_path / "a.zip").write_bytes(zipped(sealed(parts)))

    done = await asyncio.to_thread(citewell, "import", archive, home=config.home, **on(urls))

    assert "Embedding 2 passages again" in done.stdout, done.stderr
    assert "Groups made, with no members yet: HR, Staff." in done.stdout
    async with database.session() as session:
        assert await session.scalar(text("SELECT count(*) FROM chunk_embeddings")) == 2


async def test_an_import_that_is_killed_leaves_nothing(server, admin, config, urls, tmp_path):
    (archive := tmp_path / "a.zip").write_bytes(zipped(sealed(format_1())))

    def files():
        return list((config.home / "files").glob("documents/*"))

    async with server.backend.database.begin() as session:
        # Holds it up once its files are stored.
        await session.execute(text("LOCK data_source_groups"))
        async with running("import", archive, home=config.home, wait=False, **on(urls)) as command:
            await eventually(lambda: len(files()) == 4, timeout=300)
            await command.kill()

    await eventually(lambda: not files(), timeout=120)
    assert body(await admin.get(COLLECTIONS))["items"] == []
    assert (await admin.post(IMPORT, content=archive.read_bytes())).status_code == 201
