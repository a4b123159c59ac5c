"""Runs Schemathesis over the OpenAPI document as an admin, and fails on any 500.

    python -m benchmarks.api_fuzz PATH_TO_SCHEMATHESIS [ITS ARGUMENTS]

An admin can make the server connect to any address, so this refuses to run where there is a network beyond loopback.
"""

import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil

from benchmarks.server import Server, running_server

_SETTINGS = """
[checks]
enabled = false

[checks.not_a_server_error]
enabled = true
# A 503 names a service that is down, as every made-up one is.
expected-statuses = ["2xx", "3xx", "4xx", "503"]
"""


def fill(server: Server) -> None:
    """So that ids found in listings lead somewhere."""
    server.ingest([("leave.md", b"# Leave\n\nStaff get 25 days of leave."), ("parts.csv", b"part,price\nbolt,2\n")])
    (folder := server.home / "databases").mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "stock.db")) as database:
        database.executescript(
            "CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO parts VALUES (1, 'a')"
        )
    source = server.post("/api/admin/data-sources", {"name": "Stock", "url": "sqlite:///stock.db"})
    policy = {"allowedTables": ["parts"]}
    server.client.put(f"/api/admin/data-sources/{source['id']}/policy", json=policy).raise_for_status()
    server.post("/api/admin/users", {"username": "member", "password": "a long password", "groups": ["Staff"]})
    for question in ("How much leave do staff get?", "How many parts are there?"):
        server.ask(question)


def main(schemathesis: str, *arguments: str) -> None:
    if any(name != "lo" and stats.isup for name, stats in psutil.net_if_stats().items()):
        raise SystemExit(__doc__)
    with running_server() as server:
        fill(server)
        (settings := server.home.parent / "schemathesis.toml").write_text(_SETTINGS)
        command = [
            *(schemathesis, "--config-file", settings, "run", f"{server.client.base_url}/api/schema/openapi.json"),
            *("--generation-with-security-parameters", "false", "--max-redirects", "0", "--continue-on-failure"),
            *("--header", f"Authorization: {server.client.headers['Authorization']}"),
            *("--exclude-path", "/api/auth/logout", "--seed", "1", "--warnings", "off", *arguments),
        ]
        status = subprocess.run(command, cwd=server.home.parent, check=False).returncode
        if not server.client.get("/api/admin/settings").is_success:
            raise SystemExit("The run took away its own admin rights, so the requests after that proved nothing.")
    raise SystemExit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
