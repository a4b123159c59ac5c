"""URLs, logins, and servers that are not there."""

import socket
from uuid import uuid4

import pytest
from sqlalchemy import make_url

from citewell.business_data.engines import SourceDownError, connect
from citewell.core.errors import InvalidInputError

PASSWORD = "pä@ss/word"


def changed(url, **parts):
    return make_url(url).set(**parts).render_as_string(hide_password=False)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("host=localhost password=hush", "Write it like"),
        ("oracle://user:hush@localhost/shop", "Write it like"),
        ("postgresql://user:hush/shop", "Write it like"),
        ("postgresql://user:hush@localhost", "a database"),
        ("postgresql:///shop", "a user"),
        ("postgresql://user:a@hush@localhost/shop", "%40"),
        ("postgresql://user:hush@localhost:99999/shop", "port"),
        ("postgresql://user:hush@localhost/shop?passfile=file", "option passfile"),
        ("postgresql://user:hush@localhost/shop?sslmode=maybe", "verify-full"),
        ("mysql://user:hush@localhost/shop?local_infile=1", "option local_infile"),
        ("mysql://user:hush@localhost/shop?init_command=x", "option init_command"),
        ("mariadb://user:hush@localhost/shop?read_default_file=file", "option read_default_file"),
        ("sqlite:///shop.db?mode=rwc", "option mode"),
        ("sqlite://shop.db", "three slashes"),
    ],
)
def test_bad_url_is_refused_without_showing_its_password(url, advice, tmp_path):
    with pytest.raises(InvalidInputError, match=advice) as error:
        connect(url, databases_folder=tmp_path)
    assert "hush" not in str(error.value)


async def test_sqlite_file_must_be_in_the_databases_folder(business):
    file = business.folder / make_url(await business.make("sqlite", "CREATE TABLE t (id)")).database
    file = file.rename(file.with_name("my shop #1.db"))
    for url in (f" SQLite:///{file.name}\n", f"sqlite+aiosqlite:///{file}"):
        engine = connect(url, databases_folder=business.folder)
        assert len((await engine.inspect()).tables) == 1

    outside = file.rename(business.folder.parent / "outside.db")
    with pytest.raises(SourceDownError, match="Cannot read my shop"):
        await engine.inspect()
    file.write_text("Not a database, though long enough to be taken for one.")
    with pytest.raises(SourceDownError, match="not a database"):
        await engine.inspect()
    file.unlink()
    file.symlink_to(outside)
    with pytest.raises(InvalidInputError, match="must be in"):
        await engine.inspect()
    for name in (outside, "../outside.db", file.name):
        with pytest.raises(InvalidInputError, match="must be in"):
            connect(f"sqlite:///{name}", databases_folder=business.folder)


@pytest.mark.parametrize("scheme", ["postgres", "mariadb+mariadbconnector"])
async def test_server_that_is_down_or_silent_fails_clearly(scheme, tmp_path, monkeypatch):
    for module in ("postgres", "mysql"):
        monkeypatch.setattr(f"citewell.business_data.engines.{module}.CONNECT_SECONDS", 0.1)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        engine = connect(f"{scheme}://user:hush@127.0.0.1:{server.getsockname()[1]}/shop", databases_folder=tmp_path)
        for _ in ("refusing", "silent"):
            with pytest.raises(SourceDownError, match="Cannot reach the database") as error:
                await engine.inspect()
            assert "hush" not in str(error.value)
            server.listen()


async def test_postgres_login_that_only_reads_is_told_from_one_that_writes(business, database, database_url):
    user = f"reader_{uuid4().hex}"
    url = await business.make(
        "postgres",
        "CREATE TABLE seen (id int)",
        "CREATE TABLE unseen (id int)",
        f"CREATE ROLE {user} LOGIN",
        f"GRANT SELECT ON seen TO {user}",
    )
    reader = connect(changed(url, drivername="postgresql+psycopg2", username=user), databases_folder=business.folder)

    assert [table.name for table in (await reader.inspect()).tables] == ["seen"]
    assert not await reader.can_write()
    await business.execute(url, f"GRANT UPDATE (id) ON unseen TO {user}")
    assert await reader.can_write()

    assert not await reader.is_citewells_own(database)
    own = changed(database_url, drivername="postgres", username=user) + "&sslmode=disable"
    assert await connect(own, databases_folder=business.folder).is_citewells_own(database)


async def test_mysql_login_that_only_reads_is_told_from_one_that_writes(business):
    user = f"reader_{uuid4().hex[:8]}"
    url = await business.make(
        "mysql",
        "CREATE TABLE seen (id INT)",
        "CREATE TABLE unseen (id INT)",
        f"CREATE USER {user}@localhost IDENTIFIED BY '{PASSWORD}'",
        f"GRANT SELECT ON seen TO {user}@localhost",
    )
    address = changed(url, drivername="mysql+pymysql", username=user, password=PASSWORD) + "&charset=utf8"
    reader = connect(address, databases_folder=business.folder)

    assert [table.name for table in (await reader.inspect()).tables] == ["seen"]
    assert not await reader.can_write()
    await business.execute(url, f"GRANT UPDATE (id) ON seen TO {user}@localhost")
    assert await reader.can_write()

    with pytest.raises(SourceDownError, match="Access denied") as error:
        await connect(changed(address, password="hush"), databases_folder=business.folder).inspect()
    assert "hush" not in str(error.value)
    # This server has no certificate.
    with pytest.raises(SourceDownError, match="SSL"):
        await connect(address + "&ssl-mode=REQUIRED", databases_folder=business.folder).inspect()
