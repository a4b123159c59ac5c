from datetime import UTC, datetime, timedelta

from sqlalchemy import text, update

from citewell.db.account_tables import ApiKey
from tests.support.accounts import KEYS, ME, USERS, signed_in_as, with_key
from tests.support.server import COLLECTIONS, body

ALL_KEYS = "/api/admin/keys"


async def test_a_key_is_shown_once_and_works_until_it_is_revoked_or_expires(server, admin, guest):
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    async with (
        signed_in_as(server, "clerk") as clerk,
        with_key(server, clerk, "ask") as first,
        with_key(server, clerk, "ask") as second,
        with_key(server, admin, "ask", expiresAt=tomorrow) as expiring,
    ):
        secret = first.issued["key"]
        assert body(await first.get(ME))["username"] == "clerk"
        assert (await guest.get(ME, headers={"Cookie": f"citewell_session={secret}"})).status_code == 401
        own, everyones = await clerk.get(KEYS), await admin.get(ALL_KEYS)
        async with server.backend.database.session() as session:
            stored = await session.scalar(
                text("SELECT concat(array(SELECT api_keys FROM api_keys), array(SELECT audit FROM audit))")
            )

        assert [bool(key["lastUsedAt"]) for key in body(own)["items"]] == [False, True]
        assert [key["owner"] for key in body(everyones)["items"]] == ["admin", "clerk", "clerk"]
        for shown in (own.text, everyones.text, stored):
            assert secret[:15] in shown
            assert secret[15:] not in shown

        assert (await clerk.delete(f"{KEYS}/{expiring.issued['id']}")).status_code == 404
        assert (await expiring.get(ME)).status_code == 200
        body(await clerk.delete(f"{KEYS}/{first.issued['id']}"))
        body(await admin.delete(f"{ALL_KEYS}/{second.issued['id']}"))
        async with server.backend.database.begin() as session:
            await session.execute(update(ApiKey).values(expires_at=datetime.now(UTC)))
        assert [(await key.get("/api/portal")).status_code for key in (first, second, expiring)] == [401] * 3


async def test_a_key_never_gets_further_than_its_owner_or_its_scope(server, admin):
    async with signed_in_as(server, "clerk", "editor") as editor:
        for fields, status in [
            ({"scopes": ["admin"]}, 403),
            ({"scopes": []}, 400),
            ({"expiresAt": "2020-01-01T00:00:00Z"}, 400),
            ({"expiresAt": "9999-12-31T23:59:59-12:00"}, 400),
            ({"expires": "tomorrow"}, 400),
        ]:
            assert (await editor.post(KEYS, json={"name": "Script", **fields})).status_code == status

        async with with_key(server, editor, "documents") as key:
            assert (await key.get(COLLECTIONS)).status_code == 200
            body(await admin.patch(editor.user_path, json={"role": "admin"}))
            assert (await key.get(USERS)).status_code == 403
            body(await admin.patch(editor.user_path, json={"role": "member"}))
            assert (await key.get(COLLECTIONS)).status_code == 403

        async with with_key(server, admin, "admin") as key:
            password = {"password": "a long enough password"}
            refused = [
                await key.post(KEYS, json={"name": "Child"}),
                await key.post(USERS, json={"username": "spare", "role": "admin", **password}),
                await key.patch(editor.user_path, json={"role": "admin"}),
                await key.put(f"{editor.user_path}/password", json=password),
                await key.put("/api/auth/password", json={"currentPassword": "", "newPassword": "long enough"}),
                await admin.put(f"{USERS}/{key.issued['ownerId']}/password", json=password),
            ]
            assert [response.status_code for response in refused] == [403] * 6
            assert body(await key.patch(editor.user_path, json={"groups": ["Depot"]}))["groups"] == ["Depot"]
