import asyncio
import base64
from collections import Counter
from io import BytesIO

import httpx
import pytest
from PIL import Image

from citewell.accounts.rate_limits import subscriber
from citewell.core.config import Config
from citewell.core.errors import NotSignedInError, RateLimitedError, SetupError
from citewell.runs import image_quota
from tests.plans.asked import saved
from tests.support.plans import RUNS
from tests.support.server import Client, body, running_server

MEMBER = {"username": "member", "password": "long enough"}


async def statuses(requests):
    return Counter(response.status_code for response in await asyncio.gather(*requests))


async def member_token(admin, guest):
    body(await admin.post("/api/admin/users", json=MEMBER))
    token = body(await guest.post("/api/auth/login", json=MEMBER))["token"]
    guest.cookies.clear()
    return token


async def test_two_servers_share_each_limit_exactly_whatever_address_is_claimed(
    config, urls, models, server, admin, guest
):
    body(await admin.patch("/api/admin/settings", json={"guestQuestionsPerMinute": 3, "userQuestionsPerMinute": 5}))
    token = await member_token(admin, guest)
    async with running_server(config, urls, models, worker=False) as second, Client(server.url, token) as member:

        def at_once(client, count, method, path, json):
            return statuses(
                client.request(method, url + path, json=json, headers={"X-Forwarded-For": f"192.0.2.{number}"})
                for number, url in enumerate([server.url, second.url] * (count // 2))
            )

        assert await at_once(guest, 12, "POST", "/api/chat", {"question": "Hi"}) == {200: 3, 429: 9}
        assert await at_once(member, 12, "POST", "/api/search", {"query": "leave"}) == {200: 5, 429: 7}
        assert await at_once(admin, 8, "POST", "/api/search", {"query": "leave"}) == {200: 8}
        guess = {"username": "Admin", "password": "a guess"}
        assert await at_once(guest, 14, "POST", "/api/auth/login", guess) == {401: 10, 429: 4}
        change = {"currentPassword": "a guess", "newPassword": "long enough"}
        assert await at_once(member, 8, "PUT", "/api/auth/password", change) == {400: 5, 429: 3}

    url = httpx.URL(server.url)
    reader, writer = await asyncio.open_connection(url.host, url.port)
    writer.write(b"POST /api/chat/stream HTTP/1.1\r\nHost: citewell\r\nContent-Length: 40000000\r\n\r\n")
    before_any_body = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 30)
    writer.close()
    assert before_any_body.startswith(b"HTTP/1.1 429")
    assert b"retry-after: " in before_any_body.lower()


async def test_guessing_is_limited_by_name_and_by_address_without_locking_the_owner_out(server):
    async def tried(name, address, browser=None, *, right=False):
        try:
            async with server.backend.sign_in_limits.attempt(name, address, browser):
                if not right:
                    raise NotSignedInError
        except NotSignedInError:
            return "wrong"
        except RateLimitedError:
            return "limited"
        return "in"

    async def together(tries):
        return Counter(await asyncio.gather(*tries))

    office, home, elsewhere = "198.51.100.1", "198.51.100.2", "198.51.100.3"
    assert await together(tried(f"user {n}", office, right=True) for n in range(300)) == {"in": 300}
    assert await together(tried(f"name {n}", office) for n in range(14)) == {"wrong": 10, "limited": 4}
    assert await tried("user 7", office, right=True) == "in"

    assert await tried("admin", home, "laptop", right=True) == "in"
    assert await together(tried("admin", f"192.0.2.{n}", f"browser {n}") for n in range(40)) == {
        "wrong": 30,
        "limited": 10,
    }
    assert await tried("admin", elsewhere, right=True) == "limited"
    assert await tried("admin", home, right=True) == "in"
    assert await together(tried("admin", home) for _ in range(11)) == {"wrong": 10, "limited": 1}
    assert await tried("admin", home, "laptop", right=True) == "in"


async def test_a_trusted_proxy_tells_the_address_and_the_scheme(config, urls, models):
    config = Config(home=config.home, trusted_proxies="127.0.0.1, 10.0.0.0/8")
    async with running_server(config, urls, models, worker=False) as server, Client(server.url) as guest:
        await server.backend.settings.change({"guestQuestionsPerMinute": 1})

        async def is_limited(forwarded_for):
            headers = {"X-Forwarded-For": forwarded_for}
            return (await guest.post("/api/search", json={"query": "leave"}, headers=headers)).status_code == 429

        assert not any([await is_limited(each) for each in ("192.0.2.1", "192.0.2.2", "2001:db8::1")])
        assert await is_limited("192.0.2.99, 192.0.2.1, 10.1.1.1")
        assert await is_limited("2001:db8::2")
        secure = await guest.get("/api/portal", headers={"X-Forwarded-Proto": "https"})
        assert "max-age" in secure.headers["strict-transport-security"]
        assert "Secure" in secure.headers["set-cookie"]
        assert (await guest.get("/api/schema/openapi.json")).status_code == 404


async def test_images_stop_at_the_quota_until_a_conversation_is_deleted(server, admin, guest, monkeypatch):
    saved = BytesIO()
    Image.new("RGB", (8, 8)).save(saved, "PNG")
    question = {"question": "Hi", "images": [f"data:image/png;base64,{base64.b64encode(saved.getvalue()).decode()}"]}
    monkeypatch.setattr(image_quota, "USER_BYTES", saved.tell())
    monkeypatch.setattr(image_quota, "ALL_GUESTS_BYTES", saved.tell())

    for client in (guest, admin):
        assert await statuses(client.post("/api/chat", json=question) for _ in range(3)) == {200: 1, 413: 2}
    (kept,) = body(await admin.get("/api/chat/conversations"))["items"]
    body(await admin.delete(f"/api/chat/conversations/{kept['id']}"))
    assert (await admin.post("/api/chat", json=question)).status_code == 200


def test_an_ipv4_client_on_an_ipv6_socket_counts_as_itself():
    assert subscriber("::ffff:192.0.2.1") == "192.0.2.1"
    assert subscriber("2001:db8:0:1::1") != subscriber("2001:db8:0:2::1")


@pytest.mark.parametrize("mistake", [{"trusted_proxies": "*"}, {"environment": "prod"}])
def test_a_mistyped_variable_is_named(mistake):
    with pytest.raises(SetupError, match=f"CITEWELL_{next(iter(mistake)).upper()}"):
        Config(**mistake)


async def test_starting_a_plan_spends_the_allowance_for_questions(admin, guest):
    plan = await saved(admin, {"form": "Go on?", "fields": [{"name": "ok", "type": "boolean"}]}, visibility="public")
    body(await admin.patch("/api/admin/settings", json={"guestQuestionsPerMinute": 2}))

    assert await statuses(guest.post(RUNS, json=plan | {"wait": False}) for _ in range(4)) == {200: 2, 429: 2}
    assert (await guest.post("/api/chat", json={"question": "Hi"})).status_code == 429
