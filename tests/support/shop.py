"""A small shop as a data source, for tests that ask it questions."""

from contextlib import asynccontextmanager

from sqlalchemy import select

from citewell.db.account_tables import User
from tests.support.server import Client, body

SOURCES = "/api/admin/data-sources"
SHOP = (
    "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, door_phrase TEXT)",
    """CREATE TABLE orders (
        id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), placed_on DATE, amount NUMERIC(10, 2)
    )""",
    """INSERT INTO customers VALUES (1, 'Alder Works', 'Germany', 'swordfish'),
        (2, 'Birch Mill', 'France', 'swordfish'), (3, '[Cedar](x) *Yard* <b>', 'Germany', 'swordfish')""",
    """INSERT INTO orders VALUES (1, 1, '2024-01-15', 1200.25), (2, 1, '2024-02-10', 300.5), (3, 2, '2024-02-20', 410),
        (4, 3, '2023-07-01', 5000)""",
)
POLICY = {"allowedTables": ["customers", "orders"], "deniedColumns": ["customers.door_phrase"]}


async def add_source(admin, url, name="Shop", **policy):
    """Gives its address in the API."""
    source = f"{SOURCES}/{body(await admin.post(SOURCES, json={'name': name, 'url': url}))['id']}"
    await set_policy(admin, source, **policy)
    return source


async def set_policy(admin, source, **policy):
    body(await admin.put(f"{source}/policy", json=POLICY | policy))


@asynccontextmanager
async def member_of(server, admin, group):
    form = {"username": group, "password": "a long enough password", "groups": [group]}
    body(await admin.post("/api/admin/users", json=form))
    async with server.backend.database.session() as session:
        user = await session.scalar(select(User).where(User.username == group))
    async with Client(server.url, await server.backend.sessions.begin(user)) as client:
        yield client


async def messages_of(client, answer):
    """Oldest first."""
    return body(await client.get(f"/api/chat/conversations/{answer['conversationId']}/messages"))["items"][::-1]
