"""Archives that are refused, places that are, and restores that fail."""

import asyncio
import shutil
from pathlib import Path
from zipfile import ZipFile

import asyncpg
import pytest
from click.testing import CliRunner

from citewell.backup import restoring
from citewell.backup.staging import Staging
from citewell.cli.main import main
from citewell.core.config import Config
from citewell.core.errors import ConflictError, InvalidInputError, SetupError, UnavailableError
from citewell.core.secrets import SecretBox
from tests.support.backups import contents, files_in, restore, rewritten, save, sql
from tests.support.processes import citewell, on, running
from tests.support.server import Client, running_server
from tests.support.waiting import eventually

GOOD = Path(__file__).with_name("format-1.zip")


def flipped(path):
    with ZipFile(GOOD) as archive:
        place = archive.getinfo("tables/chunk_embeddings.copy").header_offset + 200
    data = bytearray(GOOD.read_bytes())
    data[place] ^= 1
    path.write_bytes(data)


def foreign(path):
    with ZipFile(path, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")


def with_member(name):
    def add(path):
        with ZipFile(shutil.copy(GOOD, path), "a") as archive:
            archive.writestr(name, "x")

    return add


def with_fields(**fields):
    return lambda path: rewritten(GOOD, path, lambda manifest, _: manifest.update(fields))


BAD = {
    "empty": (Path.touch, "not a ZIP file"),
    "cut short": (lambda path: path.write_bytes(GOOD.read_bytes()[:-100]), "cut short"),
    "one bit": (flipped, "damaged"),
    "foreign": (foreign, "not a whole archive made by Citewell"),
    "a collection": (with_fields(format="citewell-collection"), "citewell import"),
    "later format": (with_fields(version=2, tables=7), "Upgrade Citewell"),
    "later revision": (with_fields(revision="9999"), "Upgrade Citewell"),
    "odd manifest": (with_fields(tables=[]), "manifest.json cannot be read"),
    "missing member": (with_fields(files={"documents/a": "files/none"}), "files/none is missing"),
    "escaping member": (with_member("../secret.key"), "leads out"),
    "escaping file": (with_fields(files={"../tools.toml": "secret.key"}), "not a path within"),
    "escaping database": (with_fields(databases={"a/../../tools.toml": "secret.key"}), "not a path within"),
    "absolute database": (with_fields(databases={"/a.db": "secret.key"}), "not a path within"),
}


@pytest.mark.parametrize(("make", "cause"), BAD.values(), ids=BAD)
def test_a_bad_archive_is_refused_before_the_home_is_touched(make, cause, tmp_path):
    make(path := tmp_path / "backup.zip")

    result = CliRunner().invoke(main, ["restore", str(path), "--force", "--home", str(tmp_path / "home")])

    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [path])
    assert cause in result.stderr


def test_verifying_says_what_is_held_and_makes_no_home(tmp_path):
    result = CliRunner().invoke(main, ["restore", str(GOOD), "--verify-only", "--home", str(tmp_path / "home")])

    assert (result.exit_code, list(tmp_path.iterdir())) == (0, [])
    assert "Documents: 1, passages: 1" in result.stdout


@pytest.fixture
async def used(config, urls, models):
    """A stopped installation with a document and a key of its own. Gives a probe of all that it holds."""
    async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
        await admin.upload("old.md", "The old data.")
        await server.backend.models.choices.proxy.save("http://127.0.0.1:9")

    async def state():
        return await contents(urls), files_in(config.home)

    return state


@pytest.mark.slow
async def test_data_is_replaced_only_when_asked_and_other_tables_stay(used, config, urls, models, path):
    await sql(urls, "CREATE TABLE notes AS SELECT 'mine' AS note")
    await save(config, urls, path, with_key=True)
    before, old_key = await used(), (config.home / "secret.key").read_bytes()

    with pytest.raises(ConflictError, match=r"(?s)documents: 1, users: 1.*secret\.key.*--force"):
        await restore(config, urls, GOOD)
    assert await used() == before

    await restore(config, urls, GOOD, replace=True)
    assert await sql(urls, "SELECT name, note FROM documents, notes") == [("parking.md", "mine")]
    assert [kept.read_bytes() for kept in config.home.glob("secret.key.until-*")] == [old_key]
    async with running_server(config, urls, models):
        await eventually(lambda: b"The old data." not in files_in(config.home / "files").values())
    assert len(files_in(config.home / "files")) == 1

    told = await restore(config, urls, path, replace=True)
    assert (await contents(urls))["documents"] == before[0]["documents"]
    assert "not restored: notes" in told.notes[0]


@pytest.mark.slow
async def test_a_failure_at_any_step_leaves_the_old_data_whole(used, config, urls, path, monkeypatch):
    def without_documents(manifest, members):
        members["tables/documents.copy"] = members["tables/widgets.copy"]
        manifest["tables"]["documents"]["rows"] = 0

    async def fail(_):
        raise OSError("No space left on device")

    before = await used()
    with pytest.raises(UnavailableError, match=r"Nothing was changed.*foreign key"):
        await restore(config, urls, rewritten(GOOD, path, without_documents), replace=True)
    with pytest.raises(InvalidInputError, match="table users"):
        await restore(config, urls, rewritten(GOOD, path, lambda it, _: it["tables"].pop("users")), replace=True)
    with pytest.raises(SetupError, match="CITEWELL_SECRET_KEY is not the key"):
        await restore(Config(home=config.home, secret_key="another"), urls, GOOD, replace=True)
    await sql(urls, "CREATE VIEW names AS SELECT name FROM documents")
    with pytest.raises(ConflictError, match=r"view public\.names"):
        await restore(config, urls, GOOD, replace=True)
    await sql(urls, "DROP VIEW names")
    monkeypatch.setattr(restoring, "_empty_redis", fail)
    with pytest.raises(UnavailableError, match=r"Nothing was changed.*No space"):
        await restore(config, urls, GOOD, replace=True)

    assert await used() == before


@pytest.mark.slow
async def test_the_next_command_completes_a_restore_that_ended_just_after_its_commit(
    used, config, urls, models, monkeypatch
):
    async def end(_):
        raise asyncio.CancelledError

    with monkeypatch.context() as patch:
        patch.setattr(Staging, "move_in", end)
        with pytest.raises(asyncio.CancelledError):
            await restore(config, urls, GOOD, replace=True)

    async with running_server(config, urls, models, worker=False):
        [(sealed,)] = await sql(urls, "SELECT sealed_key FROM model_choices WHERE role = 'chat'")
        assert SecretBox(config).open(sealed).startswith("sk-")
    assert ((config.databases_folder / "stock.db").exists(), list(config.home.glob("restoring-*"))) == (True, [])


@pytest.mark.slow
async def test_a_restore_that_is_killed_leaves_the_old_data_and_can_be_run_again(used, config, urls):
    before = await used()
    # Another login's lock holds it in the middle of dropping the old tables.
    await sql(urls, "CREATE ROLE onlooker LOGIN SUPERUSER")
    onlooker = await asyncpg.connect(urls.database_url, user="onlooker")
    await onlooker.execute("BEGIN; LOCK TABLE users IN ACCESS SHARE MODE")
    async with running("restore", GOOD, "--force", home=config.home, wait=False, **on(urls)) as command:
        await eventually(lambda: onlooker.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        await command.kill()
    await onlooker.close()
    await sql(urls, "DROP ROLE onlooker")

    assert await used() == before
    assert citewell("restore", GOOD, "--force", home=config.home, **on(urls)).returncode == 0
    assert (await sql(urls, "SELECT name FROM documents"), list(config.home.glob("restoring-*"))) == (
        [("parking.md",)],
        [],
    )


@pytest.mark.slow
async def test_a_server_on_the_database_or_in_the_home_must_be_stopped(server, urls, new_config, tmp_path_factory):
    with pytest.raises(ConflictError, match="Stop every server"):
        await restore(new_config, urls, GOOD, replace=True)

    [home] = tmp_path_factory.getbasetemp().glob("services[0-9]")
    assert "Citewell is running in" in citewell("restore", GOOD, "--force", home=home).stderr


@pytest.mark.slow
async def test_a_backup_undoes_an_upgrade_and_another_programs_database_is_left_alone(config, urls, empty, path):
    await sql(urls, "UPDATE alembic_version SET version_num = '9999'")
    await sql(urls, "CREATE TABLE of_the_newer_release ()")
    with pytest.raises(SetupError, match="newer Citewell"):
        await save(config, urls, path)
    with pytest.raises(ConflictError, match="newer Citewell"):
        await restore(config, urls, GOOD)
    await restore(config, urls, GOOD, replace=True)
    assert "of_the_newer_release" not in await contents(urls)

    await sql(empty, "CREATE TABLE alembic_version AS SELECT 'abc' AS version_num")
    with pytest.raises(ConflictError, match="another program"):
        await restore(config, empty, GOOD, replace=True)
