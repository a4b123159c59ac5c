"""A collection on its way to another installation."""

import asyncio
import json
import os

import pytest
from sqlalchemy import text

from citewell.ingestion.parsers import Parsers
from citewell.models.embedder import LocalEmbedder
from tests.support.accounts import signed_in_as
from tests.support.exports import IMPORT, collection_path, exported, imported, members_of
from tests.support.pdfs import pdf
from tests.support.server import COLLECTIONS, DOCUMENTS, Client, body, running_server
from tests.support.waiting import eventually
from tests.support.workbooks import xlsx_of

SOURCES = "/api/admin/data-sources"
ANSWERS = "/api/admin/feedback/answers"
LEAVE = "# Leave\n\nEvery employee has 28 days of annual leave."
IDS = {"id", "documentId", "chunkId", "conversationId", "runId", "durationMs", "sourceId"}


def without_ids(value):
    if isinstance(value, dict):
        return {key: without_ids(item) for key, item in value.items() if key not in IDS}
    return [without_ids(item) for item in value] if isinstance(value, list) else value


async def documents_of(admin, **params):
    return {each["name"]: each for each in body(await admin.get(DOCUMENTS, params=params))["items"]}


async def index_of(server):
    rows = text("""
        SELECT name, position, heading, page, place, text, content_hash, terms::text, length, embedding::text
        FROM chunks JOIN documents ON documents.id = document_id JOIN chunk_embeddings ON chunk_id = chunks.id
        ORDER BY chunks.id
    """)
    async with server.backend.database.session() as session:
        return (await session.execute(rows)).all()


def forbid_parsing_and_embedding(monkeypatch):
    calls = []
    for owner, name in ((Parsers, "parse"), (Parsers, "tabulate"), (LocalEmbedder, "embed_passages")):
        monkeypatch.setattr(owner, name, lambda *_, name=name: calls.append(name))
    return calls


async def test_the_index_arrives_bit_for_bit_with_nothing_parsed_or_embedded(server, admin, target, monkeypatch):
    await admin.upload("leave.md", LEAVE)
    await admin.upload(
        "“假期”/urlaub.md", "# Urlaub\n\nDie Mitarbeiter haben im Jahr dreißig Urlaubstage.\n\n# 年假\n\n二十天。"
    )
    archive = await exported(admin)
    calls = forbid_parsing_and_embedding(monkeypatch)

    report = await imported(target, archive)

    assert (report["documents"], report["passagesToEmbed"], calls) == (2, 0, [])
    assert len(await index_of(server)) == report["passages"] >= 2
    assert await index_of(target.server) == await index_of(server)
    assert without_ids(await documents_of(target)) == without_ids(await documents_of(admin))
    refused = await target.post(IMPORT, content=archive)
    assert (refused.status_code, "already a collection named “Public”" in refused.text) == (409, True)
    copy = await imported(target, archive, name=" Copy ", private=True)
    assert (copy["name"], copy["visibility"]) == ("Copy", "private")
    logs = [body(await each.get("/api/admin/logs/audit"))["items"][0] for each in (admin, target)]
    assert [(log["action"], log["target"]) for log in logs] == [
        ("exportCollection", "Public"),
        ("importCollection", "Copy"),
    ]


async def as_users_see_it(admin):
    seen = {"answers": body(await admin.get(ANSWERS))}
    questions = ["How many days of annual leave do employees have?", "How long is the warranty of the KV-4137?"]
    questions += ["Where do visitors park?", "Wie viele Urlaubstage?", "Who won the world cup?"]
    for question in questions:
        seen[question] = [await admin.search(question), await admin.ask(question)]
    seen["total"] = await admin.ask("What is the total amount?", dataSource="Sales")
    for name, document in (await documents_of(admin)).items():
        download = await admin.get(f"/api/documents/{document['id']}/download")
        seen[name] = [document, await admin.chunks(document["id"]), download.content]
        seen[name].append(download.headers.get("content-disposition"))
    (cited,) = seen[questions[1]][1]["citations"]
    viewer, quote = f"/api/documents/{cited['documentId']}", {"quote": cited["quote"]}
    seen["viewer"] = [
        body(await admin.post(f"{viewer}/view", json={"cited": {"chunkId": cited["chunkId"], **quote}})),
        body(await admin.get(f"{viewer}/pages/2", params={"version": cited["version"]})),
        body(await admin.post(f"{viewer}/pages/2/marks", params={"version": cited["version"]}, json=quote)),
    ]
    return without_ids(seen)


@pytest.mark.slow
async def test_hits_answers_citations_pages_and_downloads_are_the_same(admin, target, monkeypatch):
    await admin.upload("leave.md", LEAVE.replace("28", "25"))
    await admin.upload("leave.md", LEAVE)
    await admin.upload("a twin of leave.md", LEAVE)
    await admin.upload("urlaub.md", "Die Mitarbeiter haben im Jahr dreißig Urlaubstage.")
    await admin.upload(
        "“打印机”.pdf", pdf("Printers for the office.", "The warranty of the KV-4137 lasts three years.")
    )
    await admin.upload("“打印机”.pdf", b"%PDF-1.7 and no more")
    await admin.upload("broken.pdf", b"%PDF-1.7 and no more")
    sales = await admin.upload("sales.xlsx", xlsx_of([["region", "amount"], ["North", 10], ["South", 32]]))
    body(await admin.post(f"{SOURCES}/from-document", json={"documentId": sales["id"], "name": "Sales"}))
    written = {"title": "Parking", "collection": "Public", "questions": ["Where do visitors park?"], "answer": "Lot B."}
    await admin.settled(body(await admin.post(ANSWERS, json=written))["id"])
    before = await as_users_see_it(admin)
    assert before["total"]["table"]["rows"] == [[42]]
    assert before["viewer"][2]

    with monkeypatch.context() as patched:
        calls = forbid_parsing_and_embedding(patched)
        report = await imported(target, await exported(admin))

    assert (calls, report["failed"], report["dataSources"]) == ([], 2, 1)
    assert await as_users_see_it(target) == before
    await target.upload("sales.xlsx", xlsx_of([["region", "amount"], ["North", 7]]))
    assert (await target.ask("What is the total amount?", dataSource="Sales"))["table"]["rows"] == [[7]]
    again = await imported(target, await exported(target), name="Again")
    assert again["renamedSources"] == [{"before": "Sales", "name": "Sales (2)"}]


@pytest.mark.slow
async def test_nobody_gains_access(admin, target):
    body(await admin.post(COLLECTIONS, json={"name": "Office", "groups": ["Staff", "HR", "Gone"]}))
    for name, groups in {"open.md": None, "hr.md": ["HR"], "orphan.md": ["Gone"], "nobody.md": []}.items():
        document = await admin.upload(name, f"The zebra of {name}.", "Office")
        body(await admin.post(f"{DOCUMENTS}/narrow", json={"ids": [document["id"]], "groups": groups}))
    (gone,) = body(await admin.get("/api/admin/groups", params={"search": "gone"}))["items"]
    body(await admin.delete(f"/api/admin/groups/{gone['id']}"))
    body(await target.post("/api/admin/groups", json={"name": "hr"}))

    report = await imported(target, await exported(admin, "Office"))

    assert (report["knownGroups"], report["newGroups"], report["narrowed"]) == (["HR"], ["Staff"], 3)
    for group, names in {"Staff": {"open.md"}, "hr": {"open.md", "hr.md"}, "Gone": set()}.items():
        async with signed_in_as(target.server, f"in-{group.lower()}", groups=[group]) as member:
            assert {hit["document"] for hit in await member.search("zebra")} == names
    async with Client(target.server.url) as guest:
        assert await guest.search("zebra") == []
    closed = await imported(target, await exported(admin, "Office"), name="Closed", private=True)
    assert (closed["groups"], closed["knownGroups"]) == ([], ["HR"])


@pytest.mark.slow
async def test_an_export_is_of_one_moment_while_documents_change(server, admin, target):
    await admin.upload("leave.md", LEAVE)
    parcels = await admin.upload("parcels.md", "Parcels arrive at noon.")
    pieces = []

    async def send(piece):
        if not pieces:
            body(await admin.delete(f"{DOCUMENTS}/{parcels['id']}"))
            await admin.upload("leave.md", LEAVE.replace("28", "30"))
            await admin.upload("new.md", "Something new.")
        pieces.append(piece)

    await server.backend.exporter.export(await server.backend.exporter.id_of("Public"), send)

    report = await imported(target, b"".join(pieces))
    assert (report["documents"], report["withoutFile"]) == (2, 0)
    assert LEAVE.encode() in members_of(b"".join(pieces)).values()
    assert "28 days" in (await target.search("annual leave"))[0]["text"]
    await eventually(lambda: len(list((server.backend.config.home / "files/documents").iterdir())) == 2)


@pytest.mark.slow
async def test_unread_uploads_are_read_and_a_download_that_is_left_holds_nothing(config, urls, models, target):
    async def open_transactions():
        async with server.backend.database.session() as session:
            idle = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'"
            return await session.scalar(text(idle))

    async def none_open():
        return not await open_transactions()

    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(server.url, server.admin_token) as admin,
    ):
        await admin.send_file("leave.md", LEAVE)
        await admin.send_file("large.pdf", os.urandom(40 * 2**20), "Large")
        large = f"{await collection_path(admin, 'Large')}/export"
        async with admin.stream("GET", large), admin.stream("GET", large):
            assert await open_transactions()
            third = await admin.get(large)
            assert (third.status_code, third.headers["retry-after"]) == (503, "30")
        await eventually(none_open, timeout=30)
        report = await imported(target, await exported(admin))

    assert (report["unread"], report["archiveModel"]) == (1, None)
    assert (await target.settled((await documents_of(target))["leave.md"]["id"]))["status"] == "ready"


@pytest.mark.slow
async def test_a_lost_file_is_told_and_mended_by_an_upload(server, admin, target):
    await admin.upload("leave.md", LEAVE)
    next((server.backend.config.home / "files/documents").iterdir()).unlink()

    assert (await imported(target, await exported(admin)))["withoutFile"] == 1

    assert await target.search("annual leave")
    mended = await target.upload("leave.md", LEAVE)
    assert (await target.get(f"/api/documents/{mended['id']}/download")).text == LEAVE


@pytest.mark.slow
async def test_of_two_imports_at_once_one_wins_and_an_empty_collection_travels(admin, target):
    body(await admin.post(COLLECTIONS, json={"name": "a/b", "visibility": "signed-in"}))
    response = await admin.get(f"{await collection_path(admin, 'a/b')}/export")
    assert 'filename="a-b.citewell.zip"' in response.headers["content-disposition"]
    assert json.loads(members_of(response.content)["manifest.json"])["embedding"] is None

    replies = await asyncio.gather(*(target.post(IMPORT, content=response.content) for _ in range(2)))

    assert sorted(reply.status_code for reply in replies) == [201, 409]
    assert [each["visibility"] for each in body(await target.get(COLLECTIONS))["items"]] == ["signed-in"]
