import asyncio
import re
from contextlib import AsyncExitStack

import httpx

from tests.support.accounts import signed_in_as, with_key
from tests.support.server import ADMIN_PASSWORD, DOCUMENTS, body

# Written out, and not read from the code under test.
ASKERS = {"member", "editor", "member's ask key", "admin's ask key", "admin key"}
ADMITTED = {
    "anyone": ASKERS | {"guest"},
    "guests": ASKERS | {"guest"},
    "signed-in": ASKERS,
    "bearers": ASKERS,
    "sessions": {"member", "editor"},
    "editors": {"editor", "editor's documents key", "admin key"},
    "admins": {"admin key"},
    "admin-sessions": set(),
}
NOBODYS_ID = "00000000-0000-4000-8000-000000000000"


async def routes_of(client):
    paths = body(await client.get("/api/schema/openapi.json"))["paths"]
    return [
        (method, address_of(path, operation), operation.get("x-access"))
        for path in paths
        for method, operation in paths[path].items()
    ]


def address_of(path, operation):
    schemas = {parameter["name"]: parameter["schema"] for parameter in operation.get("parameters", [])}
    return re.sub(r"\{(\w+)\}", lambda name: NOBODYS_ID if schemas[name[1]].get("format") == "uuid" else "1", path)


async def status_of(client, method, path):
    """With a body that is not valid and ids that name nothing, so that a call which is let through changes little."""
    return (await client.request(method, path, content=None if method == "get" else b"{")).status_code


async def test_every_route_declares_a_rule_and_keeps_to_it(server, admin, guest):
    routes = await routes_of(guest)
    assert len(routes) > 80
    assert [route for route in routes if route[2] not in {"open", *ADMITTED}] == []
    assert {rule for _, path, rule in routes if path.startswith("/api/admin/")} == {
        "editors",
        "admins",
        "admin-sessions",
    }

    async with AsyncExitStack() as stack:
        member = await stack.enter_async_context(signed_in_as(server, "member"))
        editor = await stack.enter_async_context(signed_in_as(server, "editor", "editor"))
        callers = {"guest": guest, "member": member, "editor": editor}
        for name, owner, scope in [
            ("member's ask key", member, "ask"),
            ("editor's documents key", editor, "documents"),
            ("admin's ask key", admin, "ask"),
            ("admin key", admin, "admin"),
        ]:
            callers[name] = await stack.enter_async_context(with_key(server, owner, scope))

        wrong = []
        for method, path, rule in sorted(routes, key=lambda route: route[1] == "/api/auth/logout"):
            for name, client in callers.items() if rule != "open" else []:
                status = await status_of(client, method, path)
                refusal = None if name in ADMITTED[rule] else 401 if name == "guest" else 403
                if status >= 500 or (status if status in {401, 403} else None) != refusal:
                    wrong.append((name, method, path, rule, status))
        assert wrong == []


async def test_with_guest_access_off_guests_get_only_the_way_to_sign_in(admin, guest):
    await admin.send_file("notes.md", "Leave is 25 days.", "Handbook")
    routes = await routes_of(guest)
    body(await admin.patch("/api/admin/settings", json={"guestAccess": False, "suggestedQuestions": ["Any leave?"]}))

    closed = {await status_of(guest, method, path) for method, path, rule in routes if rule == "guests"}
    portal = await guest.get("/api/portal")

    assert closed == {401}
    assert body(portal)["guestAccess"] is False
    assert "Handbook" not in portal.text
    assert "Any leave?" not in portal.text
    await guest.sign_in(ADMIN_PASSWORD)
    assert (await guest.get("/api/chat/conversations")).status_code == 200


async def test_a_refusal_does_not_wait_for_the_body(server, admin):
    body(await admin.patch("/api/admin/settings", json={"guestAccess": False}))
    url = httpx.URL(server.url)
    for path in ["/api/chat", DOCUMENTS]:
        reader, writer = await asyncio.open_connection(url.host, url.port)
        writer.write(f"POST {path} HTTP/1.1\r\nHost: {url.host}\r\nContent-Length: 1000000\r\n\r\n".encode())
        first_line = await asyncio.wait_for(reader.readline(), 60)
        writer.close()

        assert first_line.split()[1] == b"401"


async def test_options_lists_the_methods_of_a_path(guest):
    response = await guest.options("/api/portal")

    assert (response.status_code, response.headers["allow"]) == (204, "GET, OPTIONS")
