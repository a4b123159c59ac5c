import asyncio
import socket

import pytest
from sqlalchemy import make_url, select, text

from citewell.business_data import dataset as dataset_module
from citewell.business_data import values
from citewell.business_data.policy import is_likely_secret
from citewell.core.errors import NotFoundError, UnavailableError
from citewell.db.data_source_tables import DataSource
from citewell.demo import shop
from citewell.knowledge.access import AccessScope
from citewell.runs.callers import OPERATOR, Caller
from citewell.server.demo import load_shop
from citewell.server.wiring import open_backend
from tests.support.server import Client, body
from tests.support.waiting import eventually

SOURCES = "/api/admin/data-sources"
SHOP = (
    'CREATE TABLE "Clients" (id INT PRIMARY KEY, "Name" TEXT, code TEXT, town TEXT, password_hash TEXT)',
    'CREATE TABLE sales (id INT PRIMARY KEY, client_id INT REFERENCES "Clients" (id), code TEXT, price INT, units INT)',
    "CREATE TABLE wages (id INT PRIMARY KEY, amount INT)",
    """INSERT INTO "Clients" VALUES (1, 'Acme', 'A', 'Oslo', 'hunter2'), (2, 'Bolt', 'B', 'Oslo', 'letmein')""",
    "INSERT INTO sales VALUES (1, 1, 'A', 10, 2), (2, 1, 'A', 5, 1), (3, 2, 'B', 7, 3)",
)
POLICY = {"allowedTables": ["clients", "SALES"], "deniedColumns": ["clients.Password_Hash"]}


async def add(admin, url, policy=POLICY, name="Shop"):
    path = f"{SOURCES}/{body(await admin.post(SOURCES, json={'name': name, 'url': url}))['id']}"
    if policy:
        body(await admin.put(f"{path}/policy", json=policy))
    return path


async def query(admin, path, sql):
    return await admin.post(f"{path}/query", json={"sql": sql})


def refusal(response, status=400):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def states(source, table):
    return {each["name"]: each["state"] for t in source["tables"] if t["name"] == table for each in t["columns"]}


def test_likely_secrets_are_told_from_names_that_only_resemble_them():
    secrets = ["PasswordHash", "userpassword", "APIKey", "reset_token", "SSN", "card_number", "BirthDate", "iban2"]
    others = ["passengers", "shipping", "hashtag", "key", "account_id", "discard_no", "tax"]

    assert list(filter(is_likely_secret, secrets + others)) == secrets


async def test_a_source_is_added_tested_changed_and_deleted_without_showing_its_password(server, admin, business, urls):
    url = make_url(await business.make("postgres", *SHOP)).set(password="tOp-s3cret")
    url = url.render_as_string(hide_password=False)

    trial = body(await admin.post(f"{SOURCES}/test", json={"url": url}))
    assert (trial["tableCount"], trial["canWrite"], len(trial["warnings"])) == (3, True, 1)
    assert "own database" in refusal(await admin.post(SOURCES, json={"name": "Us", "url": urls.database_url}))
    assert "must be in" in refusal(await admin.post(SOURCES, json={"name": "Far", "url": "sqlite:///../other.db"}))

    path = await add(admin, url, policy=None)
    assert "already" in refusal(await admin.post(SOURCES, json={"name": " shop ", "url": url}), 409)
    assert "policy" in refusal(await query(admin, path, "SELECT 1 FROM sales"), 409)
    assert body(await admin.get("/api/portal"))["dataSources"] == []

    shown = body(await admin.get(path))
    secrets = [column["name"] for table in shown["tables"] for column in table["columns"] if column["isLikelySecret"]]
    assert secrets == ["password_hash"]
    renamed = await admin.patch(path, json={"name": "Store", "url": shown["address"]})
    async with server.backend.database.session() as session:
        stored = await session.scalar(text("SELECT data_sources::text FROM data_sources"))
        assert server.backend.secrets.open(await session.scalar(select(DataSource.sealed_url))) == url
    assert "tOp-s3cret" not in stored + renamed.text + (await admin.get(SOURCES)).text

    body(await admin.put(f"{path}/policy", json=POLICY))
    assert body(await query(admin, path, "SELECT COUNT(*) FROM sales"))["rows"] == [[3]]
    body(await admin.patch(path, json={"url": await business.make("sqlite", *SHOP[:-1])}))
    assert body(await query(admin, path, "SELECT COUNT(*) FROM sales"))["rows"] == [[0]]
    assert body(await admin.post(f"{path}/test"))["dialect"] == "sqlite"

    body(await admin.delete(path))
    refusal(await query(admin, path, "SELECT COUNT(*) FROM sales"), 404)
    assert body(await admin.get(SOURCES))["total"] == 0


async def test_the_policy_closes_what_it_does_not_name_and_every_query_is_logged(admin, business):
    url = await business.make("sqlite", *SHOP)
    path = await add(admin, url, POLICY | {"maxRows": 2})

    for typo, advice in (
        ({"deniedColumns": ["clients.pasword_hash"]}, "Did you mean “Clients.password_hash”?"),
        ({"deniedColumns": ["password_hash"]}, "table.column"),
        ({"allowedTables": ["nothing"]}, "no table “nothing”"),
        ({"denied_columns": ["clients.town"]}, "denied_columns"),
    ):
        assert advice in refusal(await admin.put(f"{path}/policy", json=POLICY | typo))
    assert body(await query(admin, path, "SELECT * FROM Clients"))["columns"] == ["id", "Name", "code", "town"]
    assert body(await query(admin, path, "SELECT id FROM sales"))["isCut"]
    refusal(await query(admin, path, "SELECT amount FROM wages"))
    refusal(await query(admin, path, "SELECT password_hash FROM Clients"))

    log = body(await admin.get(f"{path}/queries"))["items"]
    assert [(each["actor"], each["origin"], each["outcome"]) for each in log] == [
        *[("admin", "admin", "refused")] * 2,
        *[("admin", "admin", "ok")] * 2,
        ("(system)", "values", "ok"),
    ]
    assert (log[0]["sql"], log[2]["rows"]) == ("SELECT password_hash FROM Clients", 2)

    await business.execute(url, "ALTER TABLE sales ADD margin INT")
    refreshed = body(await admin.post(f"{path}/refresh"))
    saved_again = body(await admin.put(f"{path}/policy", json=refreshed["policy"]))
    assert states(saved_again, "sales")["margin"] == "new"
    assert states(saved_again, "Clients")["password_hash"] == "denied"
    refusal(await query(admin, path, "SELECT margin FROM sales"))

    body(await admin.put(f"{path}/policy", json=POLICY | {"allowedColumns": ["sales.margin"]}))
    assert body(await admin.put(f"{path}/policy", json=POLICY))["newColumnCount"] == 0
    body(await query(admin, path, "SELECT margin FROM sales"))


async def test_only_the_audience_may_ask_and_a_change_holds_at_once_on_another_replica(
    admin, guest, server, business, config, urls, models
):
    path = await add(admin, await business.make("sqlite", *SHOP), POLICY | {"groups": ["sales team"]})
    new_user = {"username": "Seller", "password": "a long password", "groups": ["Sales Team", "Nordics"]}
    assert body(await admin.post("/api/admin/users", json=new_user))["groups"] == ["Nordics", "sales team"]
    refusal(await admin.post("/api/admin/users", json=new_user), 409)
    groups = body(await admin.get("/api/admin/groups"))["items"]
    assert [(group["name"], group["memberCount"]) for group in groups] == [("Nordics", 1), ("sales team", 1)]
    token = body(await guest.post("/api/auth/login", json=new_user))["token"]
    guest.cookies.clear()

    async with Client(server.url, token) as member:
        refusal(await member.get(SOURCES), 403)
        for change, expected in (
            ({"groups": ["SALES TEAM"]}, [True, True, False]),
            ({"groups": ["finance"]}, [True, False, False]),
            ({"visibility": "signed-in"}, [True, True, False]),
            ({"visibility": "public"}, [True, True, True]),
        ):
            body(await admin.put(f"{path}/policy", json=POLICY | change))
            offered = [body(await client.get("/api/portal"))["dataSources"] for client in (admin, member, guest)]
            assert [names == ["Shop"] for names in offered] == expected, change

    async with open_backend(config, urls, models) as replica:
        before = await replica.data_sources.named(OPERATOR, "shop")
        body(await admin.put(f"{path}/policy", json={"allowedTables": ["sales"]}))

        with pytest.raises(UnavailableError):
            await before.run('SELECT town FROM "Clients"', caller=OPERATOR, origin="model")
        (after,) = await replica.data_sources.available(OPERATOR)
        assert ([table.name for table in after.schema.tables], after.schema.joins) == (["sales"], [])
        with pytest.raises(NotFoundError):
            await replica.data_sources.named(Caller(AccessScope()), after.id)


async def test_notes_are_tried_when_saved_and_hidden_with_what_they_touch(server, admin, business):
    path = await add(admin, await business.make("postgres", *SHOP))
    join = {"table": "sales", "columns": ["CODE"], "toTable": "clients", "toColumns": ["code"]}
    measure = {"name": "revenue", "table": "Sales", "expression": "Price * units"}
    notes = {
        "descriptions": [
            {"table": "clients", "description": "Buyers, by town", "synonyms": ["buyer"]},
            {"table": "sales", "column": "price", "description": "Before wages"},
        ],
        "measures": [measure, {"name": "letters", "table": "sales", "expression": "LENGTH(clients.town)"}],
        "joins": [join],
        "examples": [{"question": "Which towns?", "sql": 'SELECT DISTINCT town FROM "Clients"'}],
    }

    for fault, advice in (
        ({"joins": [join | {"toColumns": ["town"]}]}, "counted twice"),
        ({"joins": [join | {"columns": ["price"]}]}, "rejected"),
        ({"measures": [measure | {"expression": "SUM(price)"}]}, "for one row"),
        ({"measures": [measure | {"expression": "price * code"}]}, "rejected"),
        ({"measures": [measure | {"expression": "1; DROP TABLE sales"}]}, "not a formula"),
        ({"measures": [measure | {"table": "clients", "expression": "sales.price"}]}, "does not refer"),
        ({"measures": [measure, measure]}, "2 times"),
        ({"examples": [{"question": "Pay?", "sql": "SELECT amount FROM wages"}]}, "Pay?"),
        ({"descriptions": [{"table": "sales", "column": "prize", "description": "?"}]}, "sales.price"),
    ):
        assert advice in refusal(await admin.put(f"{path}/notes", json=notes | fault)), fault
    saved = body(await admin.put(f"{path}/notes", json=notes))["notes"]

    schema = (await server.backend.data_sources.named(OPERATOR, "Shop")).schema
    assert [each.expression for each in schema.measures] == ['"price" * "units"', 'LENGTH("Clients"."town")']
    assert (len(schema.joins), len(schema.examples), schema.tables[0].description) == (2, 1, "Buyers, by town")
    assert "wages" not in repr(schema)

    body(await admin.put(f"{path}/policy", json=POLICY | {"deniedColumns": ["clients.town", "clients.id"]}))
    body(await admin.post(f"{path}/refresh"))
    assert body(await admin.put(f"{path}/notes", json=saved))["notes"] == saved
    schema = (await server.backend.data_sources.named(OPERATOR, "Shop")).schema
    assert "town" not in repr(schema)
    assert (schema.tables[0].synonyms, schema.tables[0].primary_key) == (["buyer"], [])
    assert ([each.name for each in schema.measures], [each.columns for each in schema.joins]) == (
        ["revenue"],
        [["code"]],
    )


async def test_stored_values_are_bounded_and_renewed(server, admin, business, monkeypatch):
    monkeypatch.setattr(values, "MOST_IN_A_COLUMN", 100)
    monkeypatch.setattr(dataset_module, "FRESH_SECONDS", 0)
    url = await business.make(
        "postgres",
        *SHOP,
        "INSERT INTO sales SELECT n, 1, 'C' || n FROM generate_series(10, 6000) n",
        """INSERT INTO "Clients" (id, town) VALUES (3, repeat('x', 201))""",
    )
    await add(admin, url)
    dataset = await server.backend.data_sources.named(OPERATOR, "Shop")

    found = await dataset.values()
    assert "hunter2" not in repr(found)
    assert found["Clients", "Name"] == values.ColumnValues(["Acme", "Bolt"], is_whole=True)
    assert found["Clients", "town"] == values.ColumnValues(["Oslo"], is_whole=False)
    codes = found["sales", "code"]
    assert (len(codes.values), codes.is_whole, "A" in codes.values) == (100, False, True)

    await business.execute(url, """INSERT INTO "Clients" (id, "Name") VALUES (4, 'Crane')""")

    async def has_the_new_name():
        return "Crane" in (await dataset.values())["Clients", "Name"].values

    await eventually(has_the_new_name)


async def test_a_silent_source_holds_nothing_up(server, admin, business):
    await add(admin, await business.make("postgres", *SHOP))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        async with server.backend.database.begin() as session:
            source = await session.scalar(select(DataSource))
            source.sealed_url = server.backend.secrets.seal(f"postgresql://u@127.0.0.1:{silent.getsockname()[1]}/d")
            source.revision += 1
        (dataset,) = await server.backend.data_sources.available(OPERATOR)
        assert await dataset.values() == {}

        # From then on it does not so much as yield to the loop.
        again = asyncio.ensure_future(dataset.values())
        await asyncio.sleep(0)
        assert again.done()


async def test_the_demo_shop_answers_its_suggested_questions(server, guest, business):
    await load_shop(server.backend)
    await load_shop(server.backend)
    expected = await business.execute(
        f"sqlite:///{shop.FILE}",
        """SELECT n.name, SUM(unit_price * quantity) FROM order_lines JOIN orders o ON o.id = order_id
        JOIN customers c ON c.id = customer_id JOIN countries n ON n.id = country_id
        WHERE order_date LIKE '2024-%' GROUP BY 1 ORDER BY 2 DESC LIMIT 5""",
    )
    assert body(await guest.get("/api/portal"))["dataSources"] == [shop.NAME]

    by_country, by_month = [(await guest.ask(question))["table"]["rows"] for question in shop.QUESTIONS]

    assert [tuple(row) for row in by_country] == expected
    assert len(by_month) == 12
