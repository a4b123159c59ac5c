from contextlib import AsyncExitStack

import pytest

from citewell.db.account_tables import User
from tests.support.server import Client, body


@pytest.fixture
async def person(server, admin):
    """Makes a signed-in client. It has no password, since hashing one is slow on purpose."""
    async with AsyncExitStack() as stack:

        async def make(username, **fields):
            async with server.backend.database.begin() as session:
                session.add(user := User(username=username, role="member"))
            client = await stack.enter_async_context(Client(server.url, await server.backend.sessions.begin(user)))
            client.account = f"/api/admin/users/{user.id}"
            body(await admin.patch(client.account, json=fields))
            return client

        yield make
