import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from uuid import uuid4

import pytest
from sqlalchemy import insert, text

from citewell.accounts.refusals import FROM_ONE_AN_HOUR, IN_ALL_AN_HOUR, Refusals
from citewell.cli.ingest import ingest
from citewell.core.config import Config
from citewell.db.account_tables import AuditRecord
from citewell.server.app import create_app
from citewell.server.http import reserve_port
from tests.support.chat_server import Refuse, scripted_chat
from tests.support.logs import AUDIT, SYSTEM, entries, logged
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, DOCUMENTS, Client, body
from tests.support.shop import SHOP, add_source, member_of

MARK = "zq7mark"
SECRET_FIELD = re.compile("password|secret|apiKey|^url$", re.IGNORECASE)


@pytest.fixture
def config(tmp_path):
    (tmp_path / "share").mkdir()
    return Config(home=tmp_path / "home", sync_roots=str(tmp_path))


@pytest.fixture(scope="module")
def openapi():
    return create_app(None).openapi_schema.to_schema()


def operations(openapi):
    return [(method, path, each) for path, methods in openapi["paths"].items() for method, each in methods.items()]


async def test_every_changing_route_is_audited(admin, openapi):
    changing = [
        (each["operationId"], method, path)
        for method, path, each in operations(openapi)
        # The editor checks a plan as it is typed, which changes nothing.
        if method != "get" and path.startswith(("/api/admin", "/api/auth")) and each["operationId"] != "checkPlan"
    ]
    assert len(changing) > 40

    for action, method, path in sorted(changing, key=lambda each: each[0] == "signOut"):
        if action == "signOut":
            audited = {each["action"] for each in await entries(admin, limit=1000)}
            assert audited == {each[0] for each in changing} - {"signOut"}
        path = path.replace("{role}", "chat").replace("{number}", "1")
        await admin.request(method, re.sub(r"{\w+}", str(uuid4()), path))

    await admin.sign_in()
    assert [(each["action"], each["actor"]) for each in await entries(admin, limit=2)] == [
        ("signIn", "admin"),
        ("signOut", "admin"),
    ]


async def test_an_entry_says_who_did_what_to_what(server, admin, guest):
    document = body(await admin.send_file("leave.md", "Leave is 25 days."))
    body(await admin.post(f"{DOCUMENTS}/delete", json={"ids": [document["id"]]}))
    collection = f"{COLLECTIONS}/{body(await admin.get(COLLECTIONS))['items'][0]['id']}"
    async with member_of(server, admin, "sales") as member:
        await member.delete(collection)
    await admin.post(COLLECTIONS, json={"name": "Public"})
    await admin.post(DOCUMENTS, files={"file": ("tool.exe", b"MZ")}, data={"collection": "Public"})
    body(await admin.delete(collection))
    body(await admin.patch("/api/admin/settings", json={"passages": 7, "rrfK": 20, "blockedInputPatterns": ["x"]}))
    await guest.post("/api/auth/login", json={"username": " Admin", "password": "not the password"})

    log = (await entries(admin))[::-1]

    assert [(each["actor"], each["action"], each["target"], each["outcome"]) for each in log] == [
        ("admin", "createCollection", "Public", "ok"),
        ("admin", "uploadDocument", "leave.md", "ok"),
        ("admin", "deleteDocuments", "leave.md", "ok"),
        ("admin", "createUser", "sales", "ok"),
        ("sales", "deleteCollection", "Public", "refused"),
        ("admin", "createCollection", "Public", "failed"),
        ("admin", "uploadDocument", "tool.exe", "failed"),
        ("admin", "deleteCollection", "Public", "ok"),
        ("admin", "changeSettings", "passages, blockedInputPatterns", "ok"),
        ("admin", "signIn", "admin", "refused"),
    ]
    assert all(each["address"] == "127.0.0.1" and each["durationMs"] >= 0 for each in log)
    assert log[3]["detail"] == {"username": "sales", "password": "(not recorded)", "groups": ["sales"]}
    assert "already" in log[5]["detail"]["reason"]
    assert log[8]["detail"]["changes"]["passages"] == {"old": 5, "new": 7}

    assert await entries(admin, actor="SALES") == [log[4]]
    assert await entries(admin, action="createCollection", outcome="failed") == [log[5]]
    assert await entries(admin, text="LEAVE.md upload") == [log[1]]
    assert await entries(admin, since=log[1]["at"], until=log[3]["at"]) == [log[2], log[1]]
    assert await entries(admin, text="%\0", since="0001-01-01T00:00:00+10:00") == []
    assert body(await admin.get(AUDIT, params={"limit": 1, "offset": 1})) == {"items": [log[8]], "total": 10}


async def test_a_policy_and_a_query_are_audited_with_the_key_that_was_used(server, admin, config):
    config.databases_folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(config.databases_folder / "shop.db")) as shop:
        shop.executescript(";".join(SHOP))
    key = body(await admin.post("/api/auth/keys", json={"name": "script", "scopes": ["admin"]}))
    async with Client(server.url, key["key"]) as script:
        source = await add_source(script, "sqlite:///shop.db")
        await script.post(f"{source}/query", json={"sql": "SELECT door_phrase FROM customers"})

    [policy] = await entries(admin, action="setDataPolicy")
    [query] = await entries(admin, action="query", actor="admin")

    assert (policy["target"], policy["detail"]["deniedColumns"]) == ("Shop", ["customers.door_phrase"])
    assert policy["detail"]["keyPrefix"] == key["prefix"]
    assert (query["target"], query["outcome"], query["address"]) == ("Shop", "refused", "127.0.0.1")


async def test_no_secret_reaches_either_log(admin, guest, openapi, tmp_path):
    secret, user = (
        f"{MARK}-{MARK}",
        body(await admin.post("/api/admin/users", json={"username": "u", "password": MARK * 2})),
    )
    collection = body(await admin.post(COLLECTIONS, json={"name": "Public"}))["id"]
    key = body(await admin.post("/api/auth/keys", json={"name": "script"}))["key"]
    await guest.post("/api/auth/login", json={"username": secret, "password": "admin"})
    await guest.post("/api/auth/login", content=f'{{"password": "{secret}')
    await guest.delete("/api/admin/logo", headers={"Authorization": f"Bearer {secret}"})

    async with scripted_chat() as service:
        service.script(Refuse(401, f"Incorrect key {secret}"), Refuse(401, f"Incorrect key {secret}"))
        with reserve_port("127.0.0.1", 0) as closed:
            nowhere = f"me:{secret}@127.0.0.1:{closed.getsockname()[1]}"
            database = {"name": "Shop", "url": f"postgresql://{nowhere}/shop"}
            provider = {
                "issuer": service.url,
                "publicUrl": str(admin.base_url),
                "clientId": "a",
                "clientSecret": secret,
            }
            keyed = {"url": f"{service.url}?key={secret}", "headers": {"X-Key": secret}}
            tools = {"name": "Orders", "kind": "http", "url": service.url, "headers": keyed["headers"]}
            tools = body(await admin.post("/api/admin/tool-services", json=tools))
            sent = [
                ("post", "/api/admin/tool-services", {"name": "Stock", "kind": "mcp", "url": f"http://{nowhere}"}),
                ("patch", f"/api/admin/tool-services/{tools['id']}", keyed),
                ("post", "/api/admin/tool-services/previews", keyed),
                ("post", "/api/auth/login", {"username": "u", "password": secret}),
                ("post", "/api/admin/users", {"username": "u", "password": secret}),
                ("put", f"/api/admin/users/{user['id']}/password", {"password": secret}),
                ("put", "/api/auth/password", {"currentPassword": ADMIN_PASSWORD, "newPassword": secret}),
                ("patch", "/api/admin/settings", {"blockedInputPatterns": [f"({secret}"]}),
                ("patch", "/api/admin/settings", {"blockedOutputPatterns": [secret]}),
                (
                    "put",
                    f"{COLLECTIONS}/{collection}/sync",
                    {"location": str(tmp_path / "share"), "secretAccessKey": secret},
                ),
                ("post", "/api/admin/data-sources", database),
                ("post", "/api/admin/data-sources/test", {"url": database["url"]}),
                ("patch", f"/api/admin/data-sources/{uuid4()}", database),
                ("put", "/api/admin/sso", provider),
                ("post", "/api/admin/sso/test", provider),
                ("post", "/api/admin/ai/chat/test", service.form(apiKey=secret)),
                ("put", "/api/admin/ai/chat", service.form(apiKey=secret)),
                *(
                    (method, f"/api/admin/ai/{path}", service.form(apiKey=secret, baseUrl=f"http://{nowhere}/v1"))
                    for role in ("embedding", "rerank")
                    for method, path in (("post", f"{role}/test"), ("put", role))
                ),
                ("put", "/api/admin/ai/proxy", {"url": f"http://{nowhere}"}),
            ]
            for method, path, form in sent:
                await admin.request(method, path, json=form)
            await logged(admin, SYSTEM, source="models")

    told = (await admin.get(f"{AUDIT}/export")).text + (await admin.get(f"{SYSTEM}/export")).text
    assert [each for each in (MARK, ADMIN_PASSWORD, key) if each in told] == []
    shapes = openapi["components"]["schemas"]
    taking_secrets = {
        each["operationId"]
        for _, _, each in operations(openapi)
        for name in re.findall(r"schemas/(\w+)", json.dumps(each.get("requestBody")))
        if any(map(SECRET_FIELD.search, shapes[name].get("properties", ())))
    }
    assert len(taking_secrets) > 10
    assert taking_secrets <= set(body(await admin.get(f"{AUDIT}/actions"))["items"])


async def test_a_flood_of_refusals_is_counted_and_hides_no_sign_in(admin, guest):
    for _ in range(FROM_ONE_AN_HOUR + 12):
        assert (await guest.delete("/api/admin/logo")).status_code == 401
    await guest.post("/api/auth/login", json={"username": "nobody", "password": "wrong"})

    sign_in, *flood = await entries(admin)

    assert (sign_in["actor"], sign_in["action"], sign_in["outcome"]) == ("(unknown)", "signIn", "refused")
    assert [each["detail"].get("atLeast") for each in flood] == [10, 1, *[None] * FROM_ONE_AN_HOUR]


def test_many_senders_share_an_allowance_that_comes_back():
    refusals = Refusals()
    listed = [sender for sender in range(1000) if not refusals.left_out("guests", str(sender), 0)]

    assert (len(listed), refusals.left_out("guests", "999", 3600)) == (IN_ALL_AN_HOUR, 0)


async def test_a_log_that_cannot_be_written_is_reported_and_undoes_nothing(server, admin):
    async with server.backend.database.begin() as session:
        await session.execute(text("ALTER TABLE audit ADD CONSTRAINT broken CHECK (false)"))
    try:
        response = await admin.post(COLLECTIONS, json={"name": "Staff"})
    finally:
        async with server.backend.database.begin() as session:
            await session.execute(text("ALTER TABLE audit DROP CONSTRAINT broken"))

    assert (response.status_code, body(await admin.get(COLLECTIONS))["total"]) == (201, 1)
    assert "createCollection by admin on 'Staff'" in (await logged(admin, SYSTEM, level="error"))[0]["message"]


async def test_the_export_has_every_match_and_its_cells_stay_text(server, admin):
    entry = {"actor": "@me", "action": "query", "outcome": "ok", "detail": {"sql": 'a,"b"\nç'}}
    async with server.backend.database.begin() as session:
        await session.execute(insert(AuditRecord), [entry | {"target": f"={n}+1"} for n in range(1100)])
    await admin.delete("/api/admin/logo")

    response = await admin.get(f"{AUDIT}/export", params={"action": "query"})

    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [row["target"] for row in rows] == [f"'={n}+1" for n in reversed(range(1100))]
    assert (rows[0]["actor"], json.loads(rows[0]["detail"])) == ("'@me", entry["detail"])
    assert (await entries(admin, limit=1))[0]["action"] == "exportAuditLog"


async def test_what_a_sync_or_a_command_changes_is_audited(server, admin, tmp_path):
    for name in ("share/kept.md", "share/gone.md", "given.md"):
        (tmp_path / name).write_text("Leave is 25 days.")
    sync = f"{COLLECTIONS}/{body(await admin.post(COLLECTIONS, json={'name': 'Staff'}))['id']}/sync"
    body(await admin.put(sync, json={"location": str(tmp_path / "share")}))
    await logged(admin, AUDIT, action="syncDocument", text="kept.md")
    (tmp_path / "share/gone.md").unlink()
    body(await admin.post(sync))
    await logged(admin, AUDIT, action="deleteSyncedDocument")
    await ingest(server.backend, paths=[tmp_path / "given.md"], collection="Staff", public=False)

    log = [each for each in (await entries(admin))[::-1] if each["actor"] != "admin"]

    assert [(each["actor"], each["action"], each["target"], each["detail"]["collection"]) for each in log] == [
        ("(sync)", "syncDocument", "gone.md", "Staff"),
        ("(sync)", "syncDocument", "kept.md", "Staff"),
        ("(sync)", "deleteSyncedDocument", "gone.md", "Staff"),
        ("(operator)", "ingestDocument", "given.md", "Staff"),
    ]
