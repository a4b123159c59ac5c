import re

from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, Client, body


async def sign_in(client, password):
    return await client.post("/api/auth/login", json={"username": " Admin", "password": password})


async def test_every_admin_route_turns_guests_away(guest):
    paths = body(await guest.get("/api/schema/openapi.json"))["paths"]
    routes = [(method, path) for path in paths if path.startswith("/api/admin/") for method in paths[path]]

    statuses = {
        (await guest.request(method, re.sub(r"\{\w+\}", "00000000-0000-4000-8000-000000000000", path))).status_code
        for method, path in routes
    }

    assert len(routes) > 10
    assert statuses == {401}


async def test_a_cookie_writes_only_with_the_header_that_other_sites_cannot_send(guest):
    body(await sign_in(guest, ADMIN_PASSWORD))
    assert body(await guest.get("/api/auth/me"))["username"] == "admin"

    forged = await guest.post(COLLECTIONS, json={"name": "A"})
    own = await guest.post(COLLECTIONS, json={"name": "A"}, headers={"X-Requested-With": "citewell"})

    assert (forged.status_code, own.status_code) == (401, 201)


async def test_signing_out_ends_the_token_even_where_guests_are_welcome(admin):
    body(await admin.post("/api/auth/logout"))

    assert (await admin.get("/api/auth/me")).status_code == 401
    assert (await admin.post("/api/chat", json={"question": "Hi"})).status_code == 401


async def test_a_new_password_ends_every_other_session(server, admin):
    async with Client(server.url) as other:
        await other.sign_in()
        for current, new, status in [
            ("wrong", "long enough", 400),
            (ADMIN_PASSWORD, "short", 400),
            (ADMIN_PASSWORD, "long enough", 204),
        ]:
            response = await admin.put("/api/auth/password", json={"currentPassword": current, "newPassword": new})
            assert response.status_code == status

        assert (await admin.get("/api/auth/me")).status_code == 200
        assert (await other.get("/api/auth/me")).status_code == 401
        assert (await sign_in(other, ADMIN_PASSWORD)).status_code == 401
        assert (await sign_in(other, "long enough")).status_code == 200


async def test_guessing_passwords_is_rate_limited(guest):
    statuses = [(await sign_in(guest, "guess\0")).status_code for _ in range(10)]

    assert statuses == [401] * 10
    assert (await sign_in(guest, ADMIN_PASSWORD)).status_code == 429
