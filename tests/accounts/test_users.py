import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
from sqlalchemy import insert, text, update

from citewell.accounts.usernames import new_username
from citewell.cli.reset_password import reset_password
from citewell.core.errors import InvalidInputError, NotFoundError, NotSignedInError
from citewell.db.account_tables import User
from citewell.db.paging import Window
from tests.support.accounts import ME, USERS, signed_in_as, with_key
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, Client, body
from tests.support.waiting import eventually

GROUPS = "/api/admin/groups"
PASSWORD = "a long enough password"


async def sign_in(client, username, password):
    return await client.post("/api/auth/login", json={"username": username, "password": password})


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" Front  DESK\t", "front desk"),
        ("\uff41\uff44\uff4d\uff49\uff4e", "admin"),
        ("ad\u200bmin\u202e\0", "admin"),
        ("\U0001d400dmin\u3164", "admin"),
        ("Cafe\u0301\u00a0Straße", "café strasse"),
        ("Склад@example.com", "склад@example.com"),
        ("経理team", "経理team"),
    ],
)
def test_names_that_look_the_same_are_one_name(typed, kept):
    assert new_username(typed) == new_username(kept) == kept


@pytest.mark.parametrize(
    ("typed", "cause"), [(" \u200b", "empty"), ("a" * 201, "200 or fewer"), ("\u0430dmin", "one alphabet")]
)
def test_a_name_that_cannot_be_used_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InvalidInputError, match=cause):
        new_username(typed)


async def test_hundreds_of_users_are_searched_filtered_and_paged(server, admin):
    rows = [
        {"username": f"user{number:03}", "role": "member" if number % 10 else "editor", "is_active": number % 50 > 0}
        for number in range(350)
    ]
    async with server.backend.database.begin() as session:
        await session.execute(insert(User), rows)

    async def found(**params):
        page = body(await admin.get(USERS, params=params))
        return page["total"], [user["username"] for user in page["items"][:2]]

    some = body(await admin.get(USERS, params={"search": "user34"}))["items"]
    group = body(await admin.post(GROUPS, json={"name": "Depot"}))["id"]
    body(await admin.post(f"{GROUPS}/{group}/members", json={"userIds": [user["id"] for user in some]}))
    body(await admin.patch(f"{USERS}/{some[3]['id']}", json={"nickname": " Night  Shift"}))

    assert await found(offset=349) == (351, ["user348", "user349"])
    assert await found(search=" USER12") == (10, ["user120", "user121"])
    assert await found(search="night shift") == (1, ["user343"])
    assert await found(search="%") == (0, [])
    assert await found(role="editor", status="active") == (28, ["user010", "user020"])
    assert await found(status="deactivated") == (7, ["user000", "user050"])
    assert await found(group=group, role="member") == (9, ["user341", "user342"])


async def test_a_users_sessions_end_with_a_new_password_or_deactivation_and_stay_ended(server, admin, guest):
    user = f"{USERS}/{body(await admin.post(USERS, json={'username': 'Clerk', 'password': PASSWORD}))['id']}"
    twin = await admin.post(USERS, json={"username": "\uff23lerk\u200b", "password": PASSWORD})
    assert twin.status_code == 409

    async with Client(server.url, body(await sign_in(guest, "CLERK ", PASSWORD))["token"]) as clerk:
        assert body(await admin.get(user))["lastSignInAt"]
        body(await admin.put(f"{user}/password", json={"password": "another long one"}))
        assert (await clerk.get(ME)).status_code == 401

    token = body(await sign_in(guest, "clerk", "another long one"))["token"]
    async with Client(server.url, token) as clerk, with_key(server, clerk, "ask") as key:
        body(await admin.patch(user, json={"isActive": False}))
        assert "deactivated" in (await sign_in(guest, "clerk", "another long one")).json()["detail"]
        body(await admin.patch(user, json={"isActive": True}))
        assert [(await client.get(ME)).status_code for client in (clerk, key, guest)] == [401] * 3

    body(await sign_in(guest, "clerk", "another long one"))
    body(await admin.delete(user))
    assert ((await guest.get(ME)).status_code, (await admin.get(user)).status_code) == (401, 404)


async def test_a_change_of_role_or_collections_holds_at_once(server, admin):
    collection = body(await admin.post(COLLECTIONS, json={"name": "Manuals"}))["id"]
    async with signed_in_as(server, "clerk") as clerk:
        for change in [{"edits": [collection]}, {"role": "editor", "edits": [clerk.user_id]}, {"active": False}]:
            assert (await admin.patch(clerk.user_path, json=change)).status_code == 400
        assert (await clerk.get(COLLECTIONS)).status_code == 403

        body(await admin.patch(clerk.user_path, json={"role": "editor", "edits": [collection], "groups": ["b", "A"]}))
        me = body(await clerk.get(ME))
        assert (me["role"], me["edits"], me["groups"]) == ("editor", [collection], ["A", "b"])
        assert body(await clerk.get(COLLECTIONS))["total"] == 1

        body(await admin.patch(clerk.user_path, json={"role": "member"}))
        assert (await clerk.get(COLLECTIONS)).status_code == 403
        assert body(await admin.patch(clerk.user_path, json={"role": "editor"}))["edits"] == []


async def test_groups_are_renamed_and_deleting_one_opens_nothing(server, admin):
    body(await admin.post(COLLECTIONS, json={"name": "Pay", "visibility": "private", "groups": ["HR"]}))
    async with signed_in_as(server, "insider", groups=["hr"]) as insider, signed_in_as(server, "outsider") as outsider:

        async def seen():
            return [body(await client.get("/api/portal"))["collections"] for client in (insider, outsider)]

        group = f"{GROUPS}/{body(await admin.get(GROUPS, params={'search': 'H'}))['items'][0]['id']}"
        body(await admin.post(GROUPS, json={"name": "Depot"}))
        assert (await admin.post(GROUPS, json={"name": " depot"})).status_code == 409
        assert (await admin.patch(group, json={"name": "DEPOT"})).status_code == 409
        assert body(await admin.patch(group, json={"name": "People"}))["name"] == "People"
        assert await seen() == [["Pay"], []]

        assert body(await admin.post(f"{group}/members", json={"userIds": [outsider.user_id]}))["memberCount"] == 2
        assert await seen() == [["Pay"], ["Pay"]]
        body(await admin.delete(f"{group}/members/{outsider.user_id}"))
        assert await seen() == [["Pay"], []]

        body(await admin.delete(group))
        body(await admin.patch(outsider.user_path, json={"groups": ["People", "HR"]}))
        assert await seen() == [[], []]


async def test_the_last_active_admin_stays_even_when_all_leave_at_once(server, admin):
    own = f"{USERS}/{body(await admin.get(ME))['id']}"
    async with signed_in_as(server, "second", "admin") as second:
        body(await admin.patch(second.user_path, json={"isActive": False}))
    refused = [
        await admin.patch(own, json={"role": "editor"}),
        await admin.patch(own, json={"isActive": False}),
        await admin.delete(own),
    ]
    assert [response.status_code for response in refused] == [409] * 3

    async with signed_in_as(server, "third", "admin") as third, signed_in_as(server, "fourth", "admin") as fourth:
        async with holding_commits(server.backend.database, until_waiting=3):
            leaving = asyncio.gather(
                admin.patch(own, json={"role": "member"}),
                third.patch(third.user_path, json={"isActive": False}),
                fourth.delete(fourth.user_path),
            )
        assert sorted(response.is_success for response in await leaving) == [False, True, True]
    left = await server.backend.directory.page(Window(), search=None, role="admin", status="active", group=None)
    assert left.total == 1


@asynccontextmanager
async def holding_commits(database, *, until_waiting):
    """Changes to users stop just before they commit, so none of them can have seen another's."""
    waiting = text(
        "SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database"
        " WHERE datname = current_database() AND locktype = 'advisory' AND NOT granted"
    )
    async with database.begin() as session:
        await session.execute(
            text(
                "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql"
                " AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NULL; END'"
            )
        )
        await session.execute(
            text(
                "CREATE CONSTRAINT TRIGGER held AFTER UPDATE OR DELETE ON users"
                " INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()"
            )
        )
    async with database.begin() as session:
        await session.execute(text("SELECT pg_advisory_xact_lock(7)"))
        yield

        async def all_wait():
            return await session.scalar(waiting) == until_waiting

        await eventually(all_wait)


async def test_reset_password_lets_a_locked_out_admin_back_in(server, guest):
    for _ in range(10):
        with suppress(NotSignedInError):
            async with server.backend.sign_in_limits.attempt("admin", "127.0.0.1", None):
                raise NotSignedInError
    assert (await sign_in(guest, "admin", ADMIN_PASSWORD)).status_code == 429
    async with server.backend.database.begin() as session:
        await session.execute(update(User).values(is_active=False, password_hash=None))

    with pytest.raises(NotFoundError, match="one of the admins: admin"):
        await reset_password(server.backend, username="root")
    password = await reset_password(server.backend, username="Admin")

    assert body(await sign_in(guest, "admin", password))["user"]["role"] == "admin"
    log = await guest.get("/api/admin/logs/audit", params={"action": "resetPassword"})
    assert [entry["target"] for entry in body(log)["items"]] == ["admin"]
    assert password not in log.text
