"""Stores one of everything, through routes alone. What is younger than the first release asks `offers` first."""

import asyncio
import base64
import sqlite3
from contextlib import closing

from PIL import Image

from tests.support import feedback, pdfs, plans, question_sets, shop, widgets
from tests.support.chat_server import Say
from tests.support.documents import word
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, DOCUMENTS, Client, body
from tests.support.waiting import eventually
from tests.support.workbooks import xlsx_of

SECRETS = {"chat": "sk-chat-7f3a9c2e", "embedding": "sk-embed-5d1b8e4f", "tool": "wh-key-9e6c3a1d"}
EMBEDDER = "remote-64"
LEAVE_QUESTION = feedback.LEAVE_QUESTION
DATA_QUESTION = "How many customers are there?"
WORDS = {
    "leave.md": "annual",
    "travel.pdf": "hotel",
    "parking.docx": "permit",
    "stock.xlsx": "lanterns",
    "rooms.csv": "attic",
    "canteen.html": "lunch",
    "urlaub.txt": "Urlaubsanträge",
    "salaries.md": "bonus",
    "audit.md": "auditors",
    "printers.md": "toner",
    "badges.txt": "badge",
}
"""A word that each document alone holds."""

_GERMAN = (
    "Die Urlaubsanträge werden von der Personalabteilung geprüft, und sie sind bis zum Ende des Monats zu stellen."
)


def _public_files():
    return {
        "travel.pdf": pdfs.pdf("Book trains through the travel desk.", "A hotel may cost 120 euros a night."),
        "parking.docx": word("<w:p><w:r><w:t>A parking permit costs 40 euros a month.</w:t></w:r></w:p>"),
        "stock.xlsx": xlsx_of([["item", "count"], ["lanterns", 12], ["kettles", 30]]),
        "rooms.csv": "room,seats\nattic,6\ncellar,14\n",
        "canteen.html": "<h1>Canteen</h1><p>The canteen serves lunch from noon until two.</p>",
        "urlaub.txt": _GERMAN,
        "broken.pdf": b"%PDF-1.7\nCut off here",
    }


def _picture(colour):
    return pdfs.saved(Image.new("RGB", (64, 64), colour), "PNG")


def prepare_folders(site):
    """Gives a file for `citewell ingest`."""
    site.synced.mkdir()
    (site.synced / "printers.md").write_text("# Printers\n\nSpare toner lies in the basement.")
    (site.home / "databases").mkdir(parents=True)
    with closing(sqlite3.connect(site.home / "databases" / "shop.db")) as database:
        database.executescript(";".join(shop.SHOP))
    (file := site.folder / "badges.txt").write_text("A lost badge is replaced at the front desk.")
    return file


async def stock(site, admin, offers):
    await _settings(site, admin)
    await _accounts(site, admin)
    await _documents(site, admin)
    await _data_sources(site, admin)
    async with site.signed_in("member") as member:
        await _profile(site, member)
        await _conversations(site, admin, member)
        if offers("/api/admin/feedback/ratings"):
            await _feedback(site, admin, member)
        if offers(question_sets.SETS):
            await _question_sets(site, admin)
        if offers(plans.PLANS):
            await _plans(site, admin, member)
        await _written_answers(site, admin, member)
        if offers("/api/admin/tool-services"):
            await _tools(site, admin, member)
    if offers(widgets.WIDGETS):
        site.kept["widget"] = await widgets.add_widget(admin, collections=["Public"])
    await _unfinished_rebuild(site, admin)


async def _settings(site, admin):
    settings = {"siteName": "Händler & Söhne", "synonyms": {"holiday": ["leave"]}, "passages": 4, "memoryMessages": 2}
    body(await admin.patch("/api/admin/settings", json=settings))
    body(await admin.put("/api/admin/logo", files={"file": ("logo.png", _picture("teal"))}))
    body(await admin.patch("/api/admin/checklist", json={"dismissed": True}))


async def _accounts(site, admin):
    for name, fields in {
        "Public": {"visibility": "public"},
        "Staff": {"visibility": "signed-in"},
        "Finance": {"visibility": "private", "groups": ["finance", "board"]},
    }.items():
        site.kept[name] = body(await admin.post(COLLECTIONS, json={"name": name, **fields}))["id"]
    for name, fields in {
        "member": {"groups": ["finance"]},
        "editor": {"role": "editor", "edits": [site.kept["Staff"]]},
        "leaver": {},
    }.items():
        form = {"username": name, "password": ADMIN_PASSWORD, **fields}
        site.kept[name] = body(await admin.post("/api/admin/users", json=form))["id"]
    body(await admin.patch(f"/api/admin/users/{site.kept['leaver']}", json={"isActive": False}))
    body(await admin.put("/api/admin/sso", json=site.provider.form(site)))
    async with Client(site.url) as browser:
        await site.provider.sign_in(browser)
        site.kept["reader"] = body(await browser.get("/api/auth/me"))["id"]


async def _documents(site, admin):
    await admin.upload("leave.md", feedback.LEAVE.replace("25", "20"))
    sent = [
        await admin.send_file("leave.md", feedback.LEAVE),
        *[await admin.send_file(name, content) for name, content in _public_files().items()],
        await admin.send_file("salaries.md", "# Salaries\n\nThe bonus is paid in March.", "Finance"),
        await admin.send_file("audit.md", "# Audit\n\nThe auditors come in May.", "Finance"),
        await admin.send_file("gym.md", "# Gym\n\nThe gym opens at six in the morning.", "Finance"),
    ]
    for response in sent:
        document = await admin.settled(body(response)["id"])
        assert (document["status"] == "failed") == (document["name"] == "broken.pdf"), document
        site.kept[document["name"]] = document["id"]
    body(await admin.post(f"{DOCUMENTS}/narrow", json={"ids": [site.kept["audit.md"]], "groups": ["board"]}))
    body(await admin.put(f"{COLLECTIONS}/{site.kept['Staff']}/sync", json={"location": str(site.synced)}))
    await settled(admin, "printers.md")


async def settled(admin, name):
    async def listed():
        return body(await admin.get(DOCUMENTS, params={"search": name}))["items"]

    return await admin.settled((await eventually(listed))[0]["id"])


async def _data_sources(site, admin):
    site.kept["shop"] = await shop.add_source(admin, "sqlite:///shop.db", groups=["finance"], maxRows=50)
    notes = {"descriptions": [{"table": "orders", "description": "One row for each sale."}]}
    body(await admin.put(f"{site.kept['shop']}/notes", json=notes))
    form = {"documentId": site.kept["stock.xlsx"], "name": "Stock"}
    sheet = body(await admin.post(f"{shop.SOURCES}/from-document", json=form))
    site.kept["sheet"], site.kept["sheet table"] = f"{shop.SOURCES}/{sheet['id']}", sheet["tables"][0]["name"]
    body(await admin.put(f"{site.kept['sheet']}/policy", json={"allowedTables": [site.kept["sheet table"]]}))


async def _profile(site, member):
    body(await member.put("/api/auth/profile", json={"nickname": "Müller 山田", "language": "en"}))
    body(await member.put("/api/auth/avatar", files={"file": ("me.png", _picture("navy"))}))
    site.kept["key"] = body(await member.post("/api/auth/keys", json={"name": "Reports"}))["key"]


async def _conversations(site, admin, member):
    site.kept["answer"] = answer = await member.ask(LEAVE_QUESTION, lookIn="documents")
    body(await member.patch(f"/api/chat/conversations/{answer['conversationId']}", json={"title": "My leave"}))
    table = await member.ask(DATA_QUESTION, dataSource="Shop")
    gym = await member.ask("When does the gym open?", lookIn="documents")
    assert [each["outcome"] for each in (answer, table, gym)] == ["answered"] * 3
    body(await admin.delete(f"{DOCUMENTS}/{site.kept['gym.md']}"))
    async with Client(site.url) as guest:
        site.kept["refusal"] = await guest.ask("Which submarine does the company own?")
    site.kept["member's paths"] = [
        "/api/portal",
        f"/api/passages/{answer['citations'][0]['chunkId']}",
        f"/api/chat/runs/{table['runId']}/table.csv",
        f"/api/chat/conversations/{site.kept['refusal']['conversationId']}/messages",
        f"/api/users/{site.kept['member']}/avatar",
    ]


async def _feedback(site, admin, member):
    body(await feedback.rate(member, site.kept["answer"], "down", "It leaves out part-time staff."))
    question = "Where can I leave my bicycle?"
    assert (await member.ask(question, collections=["Finance"], lookIn="documents"))["outcome"] == "not_found"
    form = {"title": "Bicycles", "collection": "Finance", "questions": [question], "answer": "In the shed."}
    await admin.settled(body(await admin.post(feedback.ANSWERS, json=form))["id"])
    body(await admin.post(f"{feedback.GAPS}/recheck"))
    await eventually(lambda: feedback.gaps(admin, "closed"))
    site.kept["admin's paths"] = [f"{feedback.GAPS}?status=closed"]


async def _question_sets(site, admin):
    site.kept["set"] = await question_sets.new_set(admin, {"question": LEAVE_QUESTION, "answers": ["25 days"]})
    run = await question_sets.start_run(admin, site.kept["set"])
    await question_sets.ended(admin, run)
    site.kept["admin's paths"] += [run, f"{run}/results"]


async def _plans(site, admin, member):
    rule = {"id": "rule", "ask": LEAVE_QUESTION, "model": "none", "lookIn": "documents"}
    decision = {
        "id": "decision",
        "form": "Approve?",
        "after": ["rule"],
        "fields": [{"name": "days", "type": "integer"}],
    }
    result = {"value": {"days": "<<decision.days>>", "rule": "<<rule>>", "file": "<<files.0.text>>"}}
    plan = await plans.publish(admin, "Leave", rule)
    assert (await plans.settled(member, await plans.run_plan(member, "Leave")))["status"] == "completed"
    later = {"name": "Leave", "steps": [rule, decision], "result": result}
    body(await admin.put(f"{plans.PLANS}/{plan['id']}", json=later))
    upload = body(await member.post("/api/plans/uploads", files={"files": ("request.txt", b"Three days in June.")}))
    run = await plans.settled(member, await plans.run_plan(member, "Leave", uploadKey=upload["uploadKey"]))
    assert run["status"] == "waiting", run
    site.kept["plan run"] = run


async def _written_answers(site, admin, member):
    for role in ("chat", "vision"):
        body(await admin.put(f"/api/admin/ai/{role}", json=site.chat.form(apiKey=SECRETS["chat"])))
    site.chat.replies["answer"] = "Employees get 25 days of annual leave each year [1]."
    image = f"data:image/png;base64,{base64.b64encode(_picture('olive')).decode()}"
    first = await member.ask(LEAVE_QUESTION, images=[image], lookIn="documents")
    await member.ask(LEAVE_QUESTION, conversationId=first["conversationId"], lookIn="documents")
    site.kept["member's paths"].append(f"/api/chat/runs/{first['runId']}/images/1")

    async def summary():
        return body(await member.get(f"/api/chat/conversations/{first['conversationId']}/summary"))["summary"]

    await eventually(summary)


async def _tools(site, admin, member):
    body(await admin.patch("/api/admin/settings", json={"toolHosts": [site.warehouse.url]}))
    form = {"name": "warehouse", "kind": "http", "url": site.warehouse.url, "headers": {"X-Key": SECRETS["tool"]}}
    service = body(await admin.post("/api/admin/tool-services", json=form))
    tool = {"name": "cancel_order", "description": "Cancel an order.", "method": "DELETE", "path": "/orders/{id}"}
    body(
        await admin.post(
            f"/api/admin/tool-services/{service['id']}/tools", json=tool | {"parameters": [{"name": "id"}]}
        )
    )
    access = {"enabled": True, "visibility": "private", "groups": ["finance"]}
    body(await admin.patch("/api/admin/tools/cancel_order", json=access))
    site.chat.script(Say(calls=[("cancel_order", {"id": "17"})]))
    site.kept["approval"] = answer = await member.ask("Cancel order 17.", canWait=True, lookIn="documents")
    assert [each["kind"] for each in answer["pending"]] == ["approval"], answer


async def _unfinished_rebuild(site, admin):
    reached, _ = site.embeddings.hold(EMBEDDER, WORDS["leave.md"])
    body(await admin.put("/api/admin/ai/embedding", json=site.embeddings.form(EMBEDDER, apiKey=SECRETS["embedding"])))
    await asyncio.wait_for(reached.wait(), 120)


async def leave_an_upload_queued(site, admin):
    """A scan, since reading it takes far longer than stopping the server."""
    scan = pdfs.saved(pdfs.photographed(pdfs.text(60, 700, "The fire drill is on Tuesday.", size=20)), "PNG")
    site.kept["queued"] = body(await admin.send_file("drill.png", scan, "Private"))["id"]
