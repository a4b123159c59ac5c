import sqlite3
from contextlib import closing

import pytest

from tests.support.server import COLLECTIONS, body
from tests.support.shop import add_source
from tests.support.widgets import SITE, WIDGETS, add_widget, change_widget, token_for, visitor

QUESTION = "How many days do I have to return a lamp?"


async def found_by(client, **fields):
    return {hit["document"] for hit in await client.search("return a lamp", **fields)}


async def test_a_visitor_reaches_only_what_is_granted_and_open_to_them(server, admin, guest):
    for name, group in [("Members", "Customers"), ("Board", "Directors")]:
        body(await admin.post(COLLECTIONS, json={"name": name, "visibility": "private", "groups": [group]}))
    names = ["Help", "Other", "Members", "Board"]
    documents = {name: await admin.upload(f"{name}.md", "You have 30 days to return a lamp.", name) for name in names}
    widget = await add_widget(
        admin, collections=["Help", "Members", "Board"], groups=["Customers"], allowsAnonymous=True
    )
    token = token_for(widget, groups=["customers", "Directors"])

    async with visitor(server, widget) as anonymous, visitor(server, widget, token=token) as customer:
        anonymous.headers["Authorization"] = admin.headers["Authorization"]
        assert await found_by(anonymous) == {"Help.md"}
        assert await found_by(customer) == {"Help.md", "Members.md"}
        assert await found_by(customer, collections=["Members", "Other", "Board"]) == {"Members.md"}
        for name, status in [("Help", 200), ("Other", 404), ("Board", 404)]:
            assert (await customer.get(f"/api/documents/{documents[name]['id']}/download")).status_code == status

        answers = {anonymous: await anonymous.ask(QUESTION), customer: await customer.ask(QUESTION)}
        async with (
            visitor(server, widget, "b") as other,
            visitor(server, widget, token=token_for(widget, sub="8")) as peer,
        ):
            for owner, answer in answers.items():
                for client in (anonymous, customer, other, peer, guest):
                    for path in (f"conversations/{answer['conversationId']}", f"runs/{answer['runId']}/events"):
                        assert (await client.get(f"/api/chat/{path}")).status_code == (200 if client is owner else 404)

        await change_widget(admin, widget, collections=["Other"], allowsAnonymous=False)
        assert (await anonymous.get("/api/widget")).status_code == 401
        assert await found_by(customer) == {"Other.md"}
        history = body(await customer.get(f"/api/chat/conversations/{answers[customer]['conversationId']}/messages"))
        assert history["items"][0]["withheld"]

        rotated = body(await admin.post(f"{WIDGETS}/{widget['id']}/secret"))
        assert (await customer.get("/api/widget")).status_code == 401
        customer.headers["X-Citewell-Token"] = token_for(rotated)
        assert body(await customer.get("/api/widget"))["name"] == "Help"
        for path in (WIDGETS, "/api/admin/logs/audit"):
            told = str(body(await admin.get(path)))
            assert SITE in told
            assert widget["secret"] not in told
            assert rotated["secret"] not in told
        body(await admin.delete(f"{WIDGETS}/{widget['id']}"))
        assert (await customer.get("/api/widget")).status_code == 403


async def test_only_listed_sites_get_in_and_only_to_ask(server, admin):
    body(await admin.patch("/api/admin/settings", json={"guestQuestionsPerMinute": 1, "userQuestionsPerMinute": 1}))
    widget = await add_widget(admin, allowsAnonymous=True)

    async with visitor(server, widget) as client:
        preflight = {"Access-Control-Request-Headers": "x-shop", "X-Citewell-Visitor": ""}
        allowed = await client.options("/api/chat/stream", headers=preflight)
        assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (204, SITE)
        assert allowed.headers["access-control-allow-headers"] == "x-shop"
        assert "access-control-allow-credentials" not in allowed.headers
        for method in ("OPTIONS", "GET"):
            for origin in ("", "null", "http://shop.example", f"{SITE}.other.example"):
                refused = await client.request(method, "/api/widget", headers={"Origin": origin})
                assert (refused.status_code, refused.headers.get("access-control-allow-origin")) == (403, None)
        assert (await client.get("/api/widget", headers={"Origin": "", "Referer": f"{SITE}/"})).status_code == 200
        assert (await client.get("/api/widget", headers={"X-Citewell-Visitor": "short"})).status_code == 400

        client.headers["Authorization"] = admin.headers["Authorization"]
        for method, path in [
            ("GET", WIDGETS),
            ("GET", "/api/portal"),
            ("POST", "/api/auth/login"),
            ("GET", "/v1/models"),
        ]:
            assert (await client.request(method, path)).status_code == 403

        async def status(**headers):
            response = await client.post("/api/search", content=b"{", headers=headers)
            assert response.headers["access-control-allow-origin"] == SITE
            return response.status_code

        assert [await status(**{"X-Citewell-Visitor": key * 32}) for key in "ab"] == [400, 429]
        assert [await status(**{"X-Citewell-Token": token_for(widget, sub=sub)}) for sub in "778"] == [400, 429, 400]


@pytest.mark.slow
async def test_a_public_data_source_needs_a_grant_too(server, admin):
    folder = server.backend.config.databases_folder
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "lamps.db")) as lamps:
        lamps.executescript("CREATE TABLE lamps (name TEXT); INSERT INTO lamps VALUES ('Trail');")
    await add_source(
        admin, f"sqlite:///{folder}/lamps.db", allowedTables=["lamps"], deniedColumns=[], visibility="public"
    )
    widget = await add_widget(admin, allowsAnonymous=True)
    question = {"question": "How many lamps are there?", "dataSource": "Shop"}

    async with visitor(server, widget) as client:
        assert (await client.post("/api/chat", json=question)).status_code == 404
        await change_widget(admin, widget, dataSources=["Shop"])
        assert body(await client.post("/api/chat", json=question))["table"]["rows"] == [[1]]
