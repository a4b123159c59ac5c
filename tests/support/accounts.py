"""Signed-in users, made without the cost of a password."""

from contextlib import asynccontextmanager

from citewell.accounts.groups import set_groups
from citewell.accounts.users import add_user
from tests.support.server import Client, body

USERS = "/api/admin/users"
KEYS = "/api/auth/keys"
ME = "/api/auth/me"


@asynccontextmanager
async def signed_in_as(server, username, role="member", groups=()):
    async with server.backend.database.begin() as session:
        user = await add_user(session, username, role, None)
        await set_groups(session, user.id, groups)
    async with Client(server.url, await server.backend.sessions.begin(user)) as client:
        client.user_id, client.user_path = str(user.id), f"{USERS}/{user.id}"
        yield client


@asynccontextmanager
async def with_key(server, owner, *scopes, **fields):
    issued = body(await owner.post(KEYS, json={"name": "Script", "scopes": scopes, **fields}))
    async with Client(server.url, issued["key"]) as client:
        client.issued = issued
        yield client
