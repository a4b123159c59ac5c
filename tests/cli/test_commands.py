"""The installed command, in processes of its own."""

import asyncio
import json
import os
import re
import select
import signal
import socket
import subprocess
from contextlib import contextmanager

import httpx
import psutil

from tests.support.processes import CITEWELL, citewell


@contextmanager
def serve(home, *arguments):
    command = [CITEWELL, "serve", "--home", home, "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while "is ready at" not in said:
                said += (line := process.stdout.readline())
                assert line, said
            with httpx.Client(base_url=re.search(r"http://\S+", said)[0], timeout=120, trust_env=False) as client:
                yield process, client, said
        finally:
            process.terminate()


def test_from_an_empty_home_to_answers_with_and_without_a_server(tmp_path, monkeypatch):
    home, folder = tmp_path / "home", tmp_path / "files"
    (folder / "office").mkdir(parents=True)
    (folder / "office" / "parking.md").write_text("# Parking\n\nVisitors park in bay 14, behind the bakery.\n")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (folder / "tool.exe").write_bytes(b"MZ")

    with serve(home, "--demo") as (process, client, said):
        password = re.search(r"password (\S+)", said)[1]
        assert client.post("/api/auth/login", json={"username": "admin", "password": password}).status_code == 200
        suggestion = client.get("/api/portal").json()["suggestedQuestions"][0]
        assert client.post("/api/chat", json={"question": suggestion}).json()["outcome"] == "answered"

        ingested = citewell("ingest", folder, home=home)
        assert (ingested.returncode, "1 ready, 1 failed" in ingested.stdout) == (1, True), ingested.stderr
        assert "Failed: broken.pdf" in ingested.stderr
        assert "Skipped: tool.exe" in ingested.stderr

        new_password = citewell("reset-password", home=home).stdout.split()[-1]
        assert client.post("/api/auth/login", json={"username": "admin", "password": new_password}).status_code == 200

        started = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert started
    assert psutil.wait_procs(started, timeout=30)[1] == []

    # Every download would have to knock at this proxy.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        answer = json.loads(citewell("ask", "Where do visitors park?", "--json", home=home).stdout)
        assert select.select([proxy], [], [], 0)[0] == []
    assert answer["citations"][0]["document"] == "office/parking.md"


def test_a_taken_port_is_reported_before_anything_is_set_up(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = citewell("serve", "--port", str(taken.getsockname()[1]), home=tmp_path / "home")

    assert (result.returncode, "--port" in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    assert not (tmp_path / "home").exists()


async def test_two_processes_migrate_one_empty_database_at_once(tmp_path, services, databases):
    async with databases.fresh(template="template0") as url:
        environment = os.environ | {"CITEWELL_DATABASE_URL": url, "CITEWELL_REDIS_URL": services.redis_url}
        command = [CITEWELL, "migrate", "--home", tmp_path]
        processes = [await asyncio.create_subprocess_exec(*command, env=environment) for _ in range(2)]

        assert [await process.wait() for process in processes] == [0, 0]
