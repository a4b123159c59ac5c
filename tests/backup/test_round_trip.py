"""What goes into a backup, and what comes back."""

import asyncio
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from alembic import command
from click.testing import CliRunner
from sqlalchemy import text

from citewell.backup.manifest import verified
from citewell.cli.main import main
from citewell.core.config import Config
from citewell.core.errors import ConflictError, SetupError
from citewell.core.secrets import SecretBox
from citewell.db.connection import Database
from citewell.db.migrate import alembic_config
from citewell.files.store import FileStore
from tests.support.backups import contents, files_in, restore, save, sql
from tests.support.chat_server import scripted_chat
from tests.support.plans import give, publish, run_plan, settled
from tests.support.processes import CITEWELL
from tests.support.s3 import KEY, SECRET, running_s3
from tests.support.server import DOCUMENTS, Client, body, running_server
from tests.support.waiting import eventually

FIRST_FORMAT = Path(__file__).with_name("format-1.zip")
SOURCES = "/api/admin/data-sources"
PARKING = "# Parking\n\nVisitors park in bay 14, behind the bakery."
API_KEY = "sk-a-key-that-must-stay-secret"


def make_sqlite(config, name="stock.db"):
    """Left open, so that its rows are only in the write-ahead log."""
    (path := config.databases_folder / name).parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path)
    connection.executescript("PRAGMA journal_mode = wal; CREATE TABLE bins (n INT); INSERT INTO bins VALUES (7)")
    return closing(connection)


async def test_an_archive_of_the_first_format_is_restored_and_backed_up_again_whole(new_config, empty, path):
    """Never make this file anew: it stands for the backups that people hold."""
    told = await restore(new_config, empty, FIRST_FORMAT)
    again = await save(new_config, empty, path)

    assert told.to_enter_again == []
    [(sealed,)] = await sql(empty, "SELECT sealed_key FROM model_choices WHERE role = 'chat'")
    assert SecretBox(new_config).open(sealed) == API_KEY
    [(key, found)] = await sql(empty, "SELECT file_key, text FROM chunks JOIN documents d ON d.id = document_id")
    assert (files_in(new_config.home / "files"), "bay 14" in found) == ({key: PARKING.encode()}, True)
    assert await sql(empty, "SELECT vector_dims(embedding) FROM chunk_embeddings") == [(384,)]
    with closing(sqlite3.connect(new_config.databases_folder / "stock.db")) as stock:
        assert stock.execute("SELECT n FROM bins").fetchall() == [(7,)]
    assert (list(again.files), list(again.databases), again.secrets) == (
        [key],
        ["stock.db"],
        ("the key of the chat model",),
    )
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o600, [path])
    with pytest.raises(ConflictError, match="--force"):
        await save(new_config, empty, path)


@pytest.mark.slow
async def test_every_table_file_and_answer_comes_back(config, urls, models, new_config, empty, path):
    with make_sqlite(config, "by région/stock.db"):
        async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
            document = await admin.upload("parking.md", PARKING + " Parking, parking, parking.")
            sheet = await admin.upload("prices.csv", "item,price\ntea,3\n")
            body(await admin.post(f"{SOURCES}/from-document", json={"documentId": sheet["id"]}))
            hits, answer = await admin.search("parking"), await admin.ask("Where do visitors park?")
        (config.databases_folder / "notes.txt").write_text("Not a database")
        (config.home / "tools.toml").write_text("# Tools\n")
        manifest = await save(config, urls, path, with_key=True)

    told = await restore(new_config, empty, path)

    assert await contents(empty) == await contents(urls)
    assert files_in(new_config.home / "files") == files_in(config.home / "files")
    assert manifest.lacks == ("databases/notes.txt is left out: it is not a SQLite file.",)
    with closing(sqlite3.connect(new_config.databases_folder / "by région/stock.db")) as stock:
        assert stock.execute("SELECT n FROM bins").fetchall() == [(7,)]
    assert [each.name for each in new_config.home.glob("tools*")] == ["tools.toml.restored"]
    assert any("tools.toml.restored" in note for note in told.notes)
    async with running_server(new_config, empty, models) as new, Client(new.url, server.admin_token) as admin:
        assert (await admin.get("/api/auth/me")).status_code == 401
        await admin.sign_in()
        assert await admin.search("parking") == hits
        assert (await admin.ask("Where do visitors park?"))["citations"] == answer["citations"]
        body(await admin.delete(f"{DOCUMENTS}/{document['id']}"))
        await admin.upload("new.md", "Parking is free on Sundays.")
        assert (await admin.search("parking"))[0]["document"] == "new.md"


@pytest.mark.slow
async def test_without_the_key_it_works_and_names_what_to_enter_again(config, urls, models, new_config, empty, path):
    async with scripted_chat() as chat:
        form = chat.form(apiKey=API_KEY)
        async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
            await admin.upload("parking.md", PARKING)
            body(await admin.put("/api/admin/ai/chat", json=form))
            body(await admin.post("/api/admin/widgets", json={"name": "Shop {x}", "origins": ["https://a.example"]}))
            await server.backend.models.choices.proxy.save("http://user:password@127.0.0.1:9")
            with make_sqlite(config):
                source = body(await admin.post(SOURCES, json={"name": "Stock", "url": "sqlite:///stock.db"}))["id"]
                body(await admin.put(f"{SOURCES}/{source}/policy", json={"allowedTables": ["bins"]}))
                absolute = {"name": "Far", "url": f"sqlite:///{config.databases_folder}/stock.db"}
                body(await admin.post(SOURCES, json=absolute))
            (config.home / "tools.toml").write_text("# Tools\n")
            manifest = await save(config, urls, path)

        told = await restore(new_config, empty, path)

        with ZipFile(path) as archive:
            everything = b"".join(map(archive.read, archive.namelist()))
        for secret in (API_KEY.encode(), (config.home / "secret.key").read_bytes().strip(), b"# Tools"):
            assert secret not in everything
        assert told.to_enter_again == list(manifest.secrets)
        assert [each.split(" (")[0] for each in manifest.secrets] == [
            "the key of the chat model",
            "the proxy for models",
            "the secret of the widget “Shop {x}”",
        ]
        assert ["“Far” names a file in the old home" in note for note in told.notes] == [True]
        async with running_server(new_config, empty, models) as new, Client(new.url, new.admin_token) as admin:
            assert body(await admin.post(f"{SOURCES}/{source}/query", json={"sql": "SELECT n FROM bins"}))["rows"] == [
                [7]
            ]
            answer = await admin.ask("Where do visitors park?")
            assert (answer["outcome"], "bay 14" in answer["answer"]) == ("answered", True), answer
            body(await admin.put("/api/admin/ai/chat", json=form))
            chat.script("Visitors park in bay 14 [1].")
            await admin.ask("Where do visitors park?")
            assert chat.asked()[-1].headers["authorization"] == f"Bearer {API_KEY}"


@pytest.mark.slow
async def test_documents_that_go_or_change_while_files_are_copied(
    server, admin, urls, new_config, empty, path, monkeypatch
):
    config, stream = server.backend.config, FileStore.stream
    kept = await admin.upload("kept.md", "This one stays.")
    changes = ["upload", "replace", "replace", "delete"]

    async def overtaken(store, key):
        """The server gets to each file of changing.md just before the backup does."""
        [(name,)] = await sql(urls, "SELECT name FROM documents WHERE file_key = $1", key)
        if name == "changing.md" and changes:
            if changes.pop(0) == "delete":
                body(await admin.delete(f"{DOCUMENTS}/{changing['id']}"))
                await admin.upload("late.md", "Added meanwhile.")
            else:
                await admin.upload("changing.md", f"Version {len(changes)}")
            await eventually(lambda: not (config.home / "files" / key).exists())
        return await stream(store, key)

    changing = await admin.upload("changing.md", "The first version")
    with monkeypatch.context() as patch:
        patch.setattr(FileStore, "stream", overtaken)
        manifest = await save(config, urls, path)
    await restore(new_config, empty, path)

    assert (changes, manifest.lacks) == ([], ())
    files = files_in(new_config.home / "files")
    held = {name: files.pop(key) for name, key in await sql(empty, "SELECT name, live_file_key FROM documents")}
    assert (held, files) == ({kept["name"]: b"This one stays.", "late.md": b"Added meanwhile."}, {})


@pytest.mark.slow
async def test_a_spreadsheet_that_is_read_again_meanwhile_is_copied_again(server, admin, urls, path, monkeypatch):
    config, stream = server.backend.config, FileStore.stream
    sheet = {"documentId": (await admin.upload("days.csv", "day,sold\n01/02/2024,3\n03/04/2024,4\n"))["id"]}
    body(await admin.post(f"{SOURCES}/from-document", json=sheet | {"dateOrder": "day-first"}))
    before, orders = files_in(config.home / "files"), ["month-first"]

    async def overtaken(store, key):
        opened = await stream(store, key)
        if key.endswith(".sqlite") and orders:
            body(await admin.post(f"{SOURCES}/from-document", json=sheet | {"dateOrder": orders.pop()}))
        return opened

    monkeypatch.setattr(FileStore, "stream", overtaken)
    manifest = await save(config, urls, path)

    with ZipFile(path) as archive:
        copied = {key: archive.read(member) for key, member in manifest.files.items()}
    assert copied == files_in(config.home / "files") != before


@pytest.mark.slow
async def test_an_upload_that_was_not_read_yet_is_read_after_the_restore(config, urls, models, new_config, empty, path):
    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(server.url, server.admin_token) as admin,
    ):
        document = body(await admin.send_file("parking.md", PARKING))
        await sql(urls, "UPDATE pgqueuer SET status = 'picked', heartbeat = now() - interval '1 minute'")
        await save(config, urls, path)
    await restore(new_config, empty, path)

    async with running_server(new_config, empty, models) as new, Client(new.url, new.admin_token) as admin:
        assert (await admin.settled(document["id"]))["status"] == "ready"


@pytest.mark.slow
async def test_a_lost_file_is_named_and_the_wrong_store_or_key_is_refused(server, admin, urls, path, tmp_path):
    config = server.backend.config
    await admin.upload("kept.md", "This one stays.")
    await admin.upload("lost.md", "This one goes.")
    await server.backend.models.choices.proxy.save("http://127.0.0.1:9")
    [(key,)] = await sql(urls, "SELECT file_key FROM documents WHERE name = 'lost.md'")
    (config.home / "files" / key).unlink()

    with pytest.raises(SetupError, match="CITEWELL_FILES_URL"):
        await save(Config(home=tmp_path / "elsewhere"), urls, path)
    with pytest.raises(SetupError, match="CITEWELL_SECRET_KEY"):
        await save(Config(home=config.home, secret_key="another"), urls, path, with_key=True)
    assert list(path.parent.iterdir()) == []
    assert (await save(config, urls, path)).lacks == (
        "The file store had already lost 1 of its 2 files. Upload again: lost.md",
    )


@pytest.mark.slow
@pytest.mark.parametrize("revision", ["0001", "0020"])
async def test_an_older_database_is_backed_up_as_it_is_and_migrated_after_loading(
    revision, config, urls, new_config, empty, path
):
    def upgrade(connection):
        (alembic := alembic_config()).attributes["connection"] = connection
        command.upgrade(alembic, revision)

    old, head = Database(empty.database_url), await contents(urls)
    async with old.engine.begin() as connection:
        await connection.run_sync(upgrade)
        await connection.execute(text("INSERT INTO settings VALUES ('siteName', '\"Old\"')"))
    await old.close()

    await save(config, empty, path)
    await restore(new_config, urls, path)

    assert await sql(empty, "SELECT version_num FROM alembic_version") == [(revision,)]
    assert await contents(urls) == head | {"settings": ['(siteName,"""Old""")']}
    with verified(path) as (_, manifest):
        assert manifest.revision == revision


@pytest.mark.slow
async def test_files_go_from_a_folder_to_a_bucket_and_back(config, urls, new_config, empty, path, tmp_path):
    (tmp_path / "s3").mkdir()
    async with running_s3(tmp_path / "s3", config.cache) as s3:
        bucket, client = await s3.new_bucket()
        on_s3 = Config(home=config.home, files_url=f"s3://{KEY}:{SECRET}@{bucket}/kb?endpoint={s3.endpoint}")
        await restore(on_s3, urls, FIRST_FORMAT)
        [stored] = await client.list().collect_async()
        await save(on_s3, urls, path)
    await restore(new_config, empty, path)

    assert files_in(new_config.home / "files") == {stored["path"].removeprefix("kb/"): PARKING.encode()}


@pytest.mark.slow
async def test_a_run_that_waited_for_a_form_can_be_answered_after_the_restore(
    config, urls, models, new_config, empty, path
):
    async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
        await publish(admin, "order", {"form": "Which size?", "fields": [{"name": "size", "type": "text"}]})
        run = await settled(admin, await run_plan(admin, "order"))
        await save(config, urls, path, with_key=True)
    told = await restore(new_config, empty, path)

    assert (run["status"], "under way or waiting: 1" in told.notes[0]) == ("waiting", True)
    async with running_server(new_config, empty, models) as new, Client(new.url, new.admin_token) as admin:
        body(await give(admin, run, {"size": "large"}))

        async def has_completed():
            return (await settled(admin, run))["status"] == "completed"

        await eventually(has_completed)


@pytest.mark.slow
async def test_a_backup_that_cannot_be_written_leaves_the_last_one(config, urls, path):
    await restore(config, urls, FIRST_FORMAT)
    path.write_bytes(b"The last backup")
    (link := path.with_name("latest.zip")).symlink_to(path)

    limited = await asyncio.to_thread(
        subprocess.run,
        ["prlimit", "--fsize=10000", CITEWELL, "backup", path, "--force", "--home", config.home],
        env=os.environ | {"CITEWELL_DATABASE_URL": urls.database_url, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    with pytest.raises(ConflictError, match="Name a plain file"):
        await save(config, urls, link, replace=True)

    assert (limited.returncode, limited.stderr) == (1, f"Error: {path} cannot be written: File too large.\n")
    assert (sorted(path.parent.iterdir()), path.read_bytes()) == ([path, link], b"The last backup")


def test_a_home_without_an_installation_is_not_backed_up(tmp_path):
    result = CliRunner().invoke(main, ["backup", str(tmp_path / "backup.zip"), "--home", str(tmp_path / "typo")])

    assert (result.exit_code, "holds no Citewell" in result.stderr, list(tmp_path.iterdir())) == (1, True, [])
