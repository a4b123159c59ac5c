import asyncio
from contextlib import suppress

import httpx
import pytest

from citewell.api import event_stream
from citewell.core.config import Config
from citewell.embedded import conda
from citewell.retrieval.parts import Parts
from citewell.server.http import reserve_port
from tests.support.chat_server import Say
from tests.support.server import Client, body, events_of
from tests.support.waiting import eventually

READ_TIMEOUT = 2


@pytest.fixture
async def proxied(server, tmp_path):
    prefix = await asyncio.to_thread(conda.install, "nginx", ["nginx"], cache=Config().cache)
    with reserve_port("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    location = f"location / {{ proxy_pass {server.url}; proxy_read_timeout {READ_TIMEOUT}s; }}"
    (tmp_path / "nginx.conf").write_text(
        # The default user, nobody, has no group of that name on Debian.
        "user root; daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    options = "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"
    nginx = await asyncio.create_subprocess_exec(prefix / "sbin" / "nginx", *options)
    try:
        async with Client(f"http://127.0.0.1:{port}") as client:

            async def is_up():
                with suppress(httpx.TransportError):
                    return (await client.get("/api/health")).is_success

            await eventually(is_up)
            yield client
    finally:
        nginx.terminate()
        await nginx.wait()


async def test_tokens_pass_nginx_at_once_and_pings_outlast_a_silent_tool(admin, proxied, chat_server, monkeypatch):
    read = Parts.read

    async def read_slowly(*arguments, **options):
        await asyncio.sleep(READ_TIMEOUT + 0.5)
        return await read(*arguments, **options)

    monkeypatch.setattr(Parts, "read", read_slowly)
    monkeypatch.setattr(event_stream, "PING_SECONDS", 0.1)
    await admin.upload("leave.md", "Employees get 25 days of annual leave.")
    words = ["Employees ", "get ", "25 ", "days"]
    # The reply never ends, so a buffer would keep these few bytes for ever.
    chat_server.script(Say(calls=[("read_document", {"name": "leave.md"})]), Say(words, hang=True))

    async with proxied.stream("POST", "/api/chat/stream", json={"question": "How much annual leave?"}) as response:
        events, tokens = events_of(response), []
        meta = (await anext(events)).data
        while tokens != words:
            event = await anext(events)
            tokens += [event.data["text"]] if event.type == "token" else []
        body(await proxied.post(f"/api/chat/runs/{meta['runId']}/stop"))
        assert [event async for event in events][-1].data["outcome"] == "stopped"
