"""The shipped nginx configuration, in front of scripted replicas and of the real server."""

import asyncio
import json
import re
import socket
import struct
import subprocess
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest

from citewell.core.config import Config
from citewell.knowledge.documents import MAX_FILE_BYTES
from citewell.server.http import reserve_port
from tests.support.chat_server import Say
from tests.support.loopback import on_loopback
from tests.support.nginx import behind_nginx
from tests.support.reused import app_for
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, Client, body, events_of
from tests.support.waiting import eventually

CONFIGURATION = Path(__file__).parents[2] / "deploy" / "nginx" / "nginx.conf"
LIMIT = int(re.search(r"client_max_body_size (\d+)m;", CONFIGURATION.read_text())[1]) * 2**20


class Replica:
    """Answers with the request's headers. With ?stream it then stays silent."""

    def __init__(self, status=200):
        self.status, self.seen = status, []

    async def __call__(self, scope, receive, send):
        self.seen.append(scope["method"])
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        await send({"type": "http.response.start", "status": self.status})
        stays = scope["query_string"] == b"stream"
        await send({"type": "http.response.body", "body": json.dumps(headers).encode() + b"\n", "more_body": stays})
        while stays and (await receive())["type"] != "http.disconnect":
            pass


@asynccontextmanager
async def through_nginx(replicas, folder, **options):
    async with behind_nginx(replicas, folder, **options) as url, Client(url) as client:
        yield client


@pytest.fixture
def nobody_there():
    with reserve_port("127.0.0.1", 0) as unheard:
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


async def test_nginx_says_who_asked_holds_nothing_back_and_hides_the_metrics(tmp_path):
    async with on_loopback(Replica()) as replica, through_nginx([replica], tmp_path) as client:
        seen = body(await client.get("/?code=secret", headers={"X-Forwarded-For": "192.0.2.1", "X-Request-ID": "a b"}))
        assert seen["host"] == client.base_url.netloc.decode()
        assert (seen["x-forwarded-for"], seen["x-forwarded-proto"]) == ("192.0.2.1, 127.0.0.1", "http")
        assert re.fullmatch("[0-9a-f]{32}", seen["x-request-id"])
        outer = {"x-forwarded-proto": "https", "x-request-id": "outer-1234"}
        assert body(await client.get("/", headers=outer)).items() >= outer.items()

        for path in ("/api/chat/stream", "/v1/chat/completions", "/mcp", "/a2a"):
            async with client.stream("POST", f"{path}?stream") as response:
                assert "host" in await anext(response.aiter_lines())
        for path in ("/metrics", "/metrics/", "//metrics", "/kb/metrics"):
            assert (await client.get(f"{client.base_url}{path}")).status_code == 404
    log = (tmp_path / "access.log").read_text()
    assert seen["x-request-id"] in [json.loads(line)["request_id"] for line in log.splitlines()]
    assert "secret" not in log


async def test_a_request_moves_to_the_next_replica_only_when_that_is_safe(tmp_path, nobody_there):
    busy, free = Replica(503), Replica()
    async with (
        on_loopback(busy) as first,
        on_loopback(free) as second,
        through_nginx([nobody_there, first, second], tmp_path) as client,
    ):
        posted = [(await client.post("/api/chat", content="?")).status_code for _ in range(12)]
        assert set(posted) == {200, 503}
        assert (len(free.seen), len(busy.seen)) == (posted.count(200), posted.count(503))
        assert {(await client.get("/api/portal")).status_code for _ in range(6)} == {200}


async def test_with_no_replica_nginx_answers_with_a_problem(tmp_path, nobody_there):
    async with through_nginx([nobody_there], tmp_path) as client:
        response = await client.get("/index.html")
    assert (response.status_code, response.json()["status"]) == (502, 502)
    assert (response.headers["content-type"], response.headers["retry-after"]) == ("application/problem+json", "5")


def test_nginx_refuses_nothing_that_a_route_would_take():
    with app_for(None) as app:
        routes = [(route.path, each) for route in app.routes for each in getattr(route, "route_handlers", [])]
    larger = {path for path, handler in routes if (handler.resolve_request_max_body_size() or LIMIT) >= LIMIT}
    assert larger == set(re.findall(r"location ~ (\S+)\$ \{\s+client_max_body_size 0;", CONFIGURATION.read_text()))
    assert [path for path, _ in routes if path.endswith("/metrics") and path != "/metrics"] == []


class NameServer(asyncio.DatagramProtocol):
    """Gives one address for any name."""

    address = "127.0.0.2"

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, query, sender):
        header = query[:2] + struct.pack("!5H", 0x8180, 1, 1, 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(self.address)
        self._transport.sendto(header + query[12:] + record, sender)


@pytest.mark.slow
async def test_nginx_follows_a_replica_to_its_new_address(tmp_path):
    loop = asyncio.get_running_loop()
    transport, names = await loop.create_datagram_endpoint(NameServer, local_addr=("127.0.0.1", 0))
    with closing(transport):
        resolver = f"127.0.0.1:{transport.get_extra_info('sockname')[1]}"
        async with (
            on_loopback(Replica()) as replica,
            through_nginx([replica.replace("127.0.0.1", "replicas")], tmp_path, resolver=resolver) as client,
        ):

            async def is_answered():
                return (await client.get("/")).is_success

            async def has_tried_the_old_address():
                return not await is_answered() and names.address in (tmp_path / "access.log").read_text()

            await eventually(has_tried_the_old_address)
            names.address = "127.0.0.1"
            await eventually(is_answered)


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", trusted_proxies="127.0.0.1")


@pytest.fixture
async def over_tls(server, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    await asyncio.to_thread(subprocess.run, ["openssl", *request.split()], cwd=tmp_path, check=True)
    async with through_nginx([server.url], tmp_path / "nginx", tls=tmp_path) as client:
        yield client


@pytest.mark.slow
async def test_over_tls_a_browser_signs_in_and_tokens_arrive_one_by_one(admin, over_tls, chat_server):
    origin = str(over_tls.base_url).rstrip("/")
    over_tls.headers["Origin"] = origin
    signed_in = await over_tls.post("/api/auth/login", json={"username": "admin", "password": ADMIN_PASSWORD})
    assert "Secure" in signed_in.headers["set-cookie"]
    assert f"{origin}/a2a" in (await over_tls.get("/.well-known/agent-card.json")).text

    over_tls.headers["X-Requested-With"] = "citewell"
    await over_tls.upload("leave.md", "Employees get 25 days of annual leave.")
    words = ["Employees ", "get ", "25 ", "days"]
    # The reply never ends, so a buffer would keep these few bytes for ever.
    chat_server.script(Say(words, pause=0.05, hang=True))
    async with over_tls.stream("POST", "/api/chat/stream", json={"question": "How much annual leave?"}) as response:
        events, text = events_of(response), ""
        meta = (await anext(events)).data
        while text != "".join(words):
            event = await anext(events)
            text += event.data["text"] if event.type == "token" else ""
        body(await over_tls.post(f"/api/chat/runs/{meta['runId']}/stop"))
        assert [event async for event in events][-1].data["outcome"] == "stopped"


@pytest.mark.slow
async def test_over_tls_the_largest_file_passes_and_a_larger_one_is_explained(over_tls):
    too_large_for_nginx = bytes(LIMIT + 1)
    archive = {"content": too_large_for_nginx, "headers": {"Content-Type": "application/zip"}}
    assert (await over_tls.post(f"{COLLECTIONS}/import", **archive)).status_code == 401

    await over_tls.sign_in()
    largest = b"%PDF-1.7".ljust(MAX_FILE_BYTES)
    assert body(await over_tls.send_file("largest.pdf", largest))["size"] == MAX_FILE_BYTES
    for data in (largest + b" ", largest + bytes(2**20), too_large_for_nginx):
        refused = await over_tls.send_file("larger.pdf", data)
        assert (refused.status_code, "50 MB" in refused.json()["detail"]) == (413, True)
    # Read to its end by Citewell, and found to be no archive.
    assert (await over_tls.post(f"{COLLECTIONS}/import", **archive)).status_code == 400
