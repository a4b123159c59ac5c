from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, Client, body


async def sign_in(client, password):
    return await client.post("/api/auth/login", json={"username": " Admin", "password": password})


async def test_a_cookie_writes_only_with_the_header_that_other_sites_cannot_send(guest):
    body(await sign_in(guest, ADMIN_PASSWORD))
    assert body(await guest.get("/api/auth/me"))["username"] == "admin"

    forged = await guest.post(COLLECTIONS, json={"name": "A"})
    own = await guest.post(COLLECTIONS, json={"name": "A"}, headers={"X-Requested-With": "citewell"})

    assert (forged.status_code, own.status_code) == (401, 201)


async def test_a_form_on_another_site_cannot_sign_a_visitor_in(server, guest):
    form = f'{{"username": "admin", "password": "{ADMIN_PASSWORD}", "padding": "="}}'
    for origin in ["https://elsewhere.example", "null", f"{server.url}0"]:
        headers = {"Origin": origin, "Content-Type": "text/plain"}
        forged = await guest.post("/api/auth/login", content=form, headers=headers)
        assert (forged.status_code, forged.headers.get("set-cookie")) == (403, None)

    own = await guest.post("/api/auth/login", content=form, headers={"Origin": server.url})

    assert {"httponly", "samesite=lax", "max-age=1209600"} <= set(own.headers["set-cookie"].lower().split("; "))
    held = await server.backend.redis.keys("citewell:session:*")
    assert {0 < await server.backend.redis.ttl(key) <= 1209600 for key in held} == {True}
    assert body(own)["token"] not in str(held)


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
