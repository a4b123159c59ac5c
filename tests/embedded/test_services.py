import asyncio
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import asyncpg
import psutil
import pytest
import redis

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.embedded.services import running_redis, running_services

HOLDER = Path(__file__).with_name("holder.py")


def embedded(home):
    return Config(home=home, database_url=None, redis_url=None)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Too long for a socket's address, and awkward in a URL or a shell."""
    return tmp_path_factory.mktemp("embedded") / ("Zoë's 100% & more, " * 5) / "home"


@pytest.fixture
def command(home):
    started = []

    def start():
        process = subprocess.Popen([sys.executable, HOLDER, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        started.append(process)
        process.database_url, process.redis_url = process.stdout.readline().decode().split()
        return process

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def servers(home):
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if process.info["cwd"] and Path(process.info["cwd"]).is_relative_to(home)
    ]


def postmaster(home):
    return int((home / "services/postgres/postmaster.pid").read_text().split()[0])


async def sql(url, statement):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()


async def eventually(attempt):
    deadline = time.monotonic() + 60
    while True:
        with suppress(OSError, asyncpg.PostgresError, redis.ConnectionError):
            if result := await attempt():
                return result
        assert time.monotonic() < deadline
        await asyncio.sleep(0.05)


async def test_vectors_outlast_a_restart_that_downloads_nothing(home, capfd):
    with running_services(embedded(home)) as urls:
        await sql(urls.database_url, "CREATE EXTENSION vector")
        await sql(urls.database_url, "CREATE TABLE points AS SELECT '[3,4]'::vector AS point")
    assert servers(home) == []
    capfd.readouterr()

    with running_services(embedded(home)) as urls:
        assert await sql(urls.database_url, "SELECT point <-> '[0,0]' FROM points") == 5
    assert capfd.readouterr().err == ""


def test_servers_are_closed_to_the_network_and_to_other_users(home):
    with running_services(embedded(home)):
        assert {process.name() for process in servers(home)} == {"postgres", "valkey-server"}
        assert [process for process in servers(home) if process.net_connections("tcp")] == []
        assert all(process.uids().effective != 0 for process in servers(home))
        assert (home / "services").stat().st_mode & 0o077 == 0


async def test_second_command_attaches_and_the_last_one_out_stops_the_servers(home, command):
    first = command()
    with running_services(embedded(home)) as urls, redis.from_url(urls.redis_url) as client:
        leader = postmaster(home)
        client.set("kept", "yes")
        first.stdin.close()
        first.stdin = None
        assert first.wait() == 0
        assert await sql(urls.database_url, "SELECT 1") == 1
        assert postmaster(home) == leader
        assert client.get("kept") == b"yes"
    assert servers(home) == []


def test_sigterm_stops_the_servers_taken_over_after_a_crash(home, command):
    crashed = command()
    leader = postmaster(home)
    crashed.kill()
    crashed.wait()

    successor = command()
    assert postmaster(home) == leader
    successor.terminate()
    assert successor.wait() == 128 + signal.SIGTERM
    assert servers(home) == []


async def test_killed_database_comes_back_despite_a_busy_connection(home):
    with running_services(embedded(home)) as urls:
        url = urls.database_url
        await sql(url, "CREATE TABLE saved AS SELECT 7 AS number")
        busy = asyncio.create_task(sql(url, "DO $$ BEGIN LOOP END LOOP; END $$"))
        await eventually(lambda: sql(url, "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'DO %'"))

        os.kill(postmaster(home), signal.SIGKILL)

        with pytest.raises(asyncpg.PostgresConnectionError):
            await busy
        assert await eventually(lambda: sql(url, "SELECT number FROM saved")) == 7
    assert servers(home) == []


async def test_killed_valkey_comes_back(home):
    with running_redis(embedded(home)) as url, redis.from_url(url) as client:
        killed = client.info()["process_id"]
        os.kill(killed, signal.SIGKILL)

        async def is_replaced():
            return client.info()["process_id"] != killed

        assert await eventually(is_replaced)
    assert servers(home) == []


async def test_copied_home_starts_though_its_recorded_process_id_is_in_use(home, tmp_path):
    with running_services(embedded(home)) as urls:
        await sql(urls.database_url, "CREATE TABLE copied AS SELECT 7 AS number")
        record = (home / "services/postgres/postmaster.pid").read_text().splitlines()
    copy = shutil.copytree(home, tmp_path / "copy")
    (copy / "services/postgres/postmaster.pid").write_text("\n".join([str(os.getpid()), *record[1:]]))

    with running_services(embedded(copy)) as urls:
        assert await sql(urls.database_url, "SELECT number FROM copied") == 7


def test_server_that_cannot_start_shows_its_log(home):
    with running_services(embedded(home)):
        settings = home / "services/postgres/postgresql.conf"
    sound = settings.read_text()
    settings.write_text(sound + "shared_buffers = plenty\n")
    try:
        with pytest.raises(SetupError, match=r"(?s)could not start.*shared_buffers"), running_services(embedded(home)):
            pass
    finally:
        settings.write_text(sound)


def test_unusable_home_says_what_to_do(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="Give --home a folder"), running_services(embedded(tmp_path / "file")):
        pass
