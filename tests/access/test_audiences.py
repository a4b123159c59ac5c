import json

from tests.support.audiences import collection, found_by, narrow
from tests.support.chat_server import Say
from tests.support.pdfs import pdf
from tests.support.server import COLLECTIONS, DOCUMENTS, body
from tests.support.shop import SOURCES

SEVERANCE = "The severance scheme HR-4471 is called Quillfeather."
QUESTION = "What is the severance scheme called?"
SECRETS = ("quillfeather", "layoffs", '"people"')


async def test_an_outsider_gets_neither_word_nor_title_just_after_an_insider_did(admin, guest, person, chat_server):
    await collection(admin, "People", groups=["HR"])
    await admin.upload("layoffs.md", SEVERANCE, "People")
    await admin.upload("pension.md", "The pension scheme is called Evergreen.")
    narrowed = {"collection": "Public", "groups": "hr"}
    sent = await admin.post(DOCUMENTS, files={"file": ("layoffs-copy.md", SEVERANCE)}, data=narrowed)
    assert (await admin.settled(body(sent)["id"]))["groups"] == ["HR"]
    insider, outsider = await person("insider", groups=["hr"]), await person("outsider", groups=["Sales"])
    calls = [("search_knowledge", {"query": "severance HR-4471"}), ("read_document", {"name": "offs.md"})]
    calls.append(("read_document", {"name": ".md"}))

    def echo(request):
        return Say(calls=calls) if request.messages[-1]["role"] == "user" else Say("NOT_FOUND", reasoning=request.text)

    async def all_told(client):
        chat_server.requests.clear()
        told = [
            await client.ask(QUESTION),
            [event.data for event in await client.ask_streaming(QUESTION, collections=["People", "Public"])],
            await client.search(QUESTION),
            body(await client.get("/api/portal")),
        ]
        return json.dumps([told, [request.body for request in chat_server.requests]]).lower()

    chat_server.replies["answer"] = echo
    for has_model in (True, False):
        told = await all_told(insider)
        assert all(word in told for word in SECRETS)
        told = await all_told(outsider) + await all_told(guest)
        assert "evergreen" in told
        assert ("no document has that name" in told) is has_model
        assert not [word for word in SECRETS if word in told]
        body(await admin.delete("/api/admin/ai/chat"))

    async def as_user(user):
        return await admin.post("/api/admin/search", json={"query": QUESTION, "user": user})

    assert body(await as_user(" Insider"))["hits"] == await insider.search(QUESTION)
    assert body(await as_user("outsider"))["hits"] == body(await as_user(None))["hits"] == await guest.search(QUESTION)
    audited = body(await admin.get("/api/admin/logs/audit", params={"action": "searchAs"}))["items"]
    assert [entry["target"] for entry in audited] == ["(guest)", "outsider", "insider"]
    assert (await as_user("nobody")).status_code == 404
    assert (await insider.post("/api/admin/search", json={"query": QUESTION, "user": "admin"})).status_code == 403


async def test_a_citation_opens_and_is_then_denied(admin, person):
    await collection(admin, "People", groups=["HR"])
    document = await admin.upload("layoffs.pdf", pdf(SEVERANCE), "People")
    reader = await person("reader", groups=["HR"])
    [citation] = (await reader.ask(QUESTION))["citations"]
    path = f"/api/documents/{citation['documentId']}"

    async def statuses():
        responses = [
            await reader.get(f"/api/passages/{citation['chunkId']}"),
            await reader.post(f"{path}/view", json={}),
            await reader.get(f"{path}/text?version=1"),
            await reader.get(f"{path}/pages/1?version=1"),
            await reader.post(f"{path}/pages/1/marks?version=1", json={"quote": citation["quote"]}),
            await reader.get(f"{path}/download"),
        ]
        assert all(each.headers["cache-control"] == "no-store" for each in responses if each.is_success)
        return {response.status_code for response in responses}

    assert await statuses() == {200}
    await narrow(admin, ["Board"], document)
    assert await statuses() == {404}
    await narrow(admin, None, document)
    assert await statuses() == {200}
    body(await admin.patch(reader.account, json={"groups": []}))
    assert await statuses() == {404}


async def test_nothing_widens_an_audience_but_being_told_to(admin, guest, person):
    staff = await collection(admin, "Staff", "signed-in")
    await collection(admin, "Open", "public")
    document = await admin.upload("scheme.md", SEVERANCE, "Staff")
    readers = {
        "guest": guest,
        "hr": await person("hr", groups=["HR"]),
        "sales": await person("sales", groups=["Sales"]),
    }

    async def who_reads():
        return {name for name, client in readers.items() if body(await client.get("/api/portal"))["documentCount"]}

    async def change(**fields):
        return await admin.patch(f"{COLLECTIONS}/{staff['id']}", json=fields)

    assert await who_reads() == {"hr", "sales"}
    for refused in (
        await change(visibility="signed-in", groups=["HR"]),
        await admin.post(COLLECTIONS, json={"name": "Both", "visibility": "public", "groups": ["HR"]}),
    ):
        assert (refused.status_code, "Make it “private”" in refused.json()["detail"]) == (400, True)
    assert body(await change(groups=["sales"])) == staff | {
        "visibility": "private",
        "groups": ["Sales"],
        "documentCount": 1,
    }
    assert body(await change(name="Team"))["groups"] == ["Sales"]
    assert await who_reads() == {"sales"}
    await narrow(admin, ["HR"], document)
    assert await who_reads() == set()

    body(await admin.post(f"{DOCUMENTS}/move", json={"ids": [document["id"]], "collection": "Open"}))
    assert (await admin.upload("scheme.md", f"{SEVERANCE} It is new.", "Open"))["groups"] == ["HR"]
    assert await who_reads() == {"hr"}

    for group in body(await admin.get("/api/admin/groups"))["items"]:
        body(await admin.delete(f"/api/admin/groups/{group['id']}"))
    body(await admin.patch(readers["sales"].account, json={"groups": ["HR", "Sales"]}))
    assert await who_reads() == set()
    assert body(await admin.get(f"{DOCUMENTS}/{document['id']}"))["groups"] == []
    assert body(await readers["sales"].get("/api/portal"))["collections"] == ["Open"]
    await narrow(admin, None, document)
    assert await found_by(guest, QUESTION) == {"scheme.md"}


async def test_a_source_made_from_a_document_is_never_wider_than_the_document(admin, person):
    await collection(admin, "People", groups=["HR"])
    document = await admin.upload("pay.csv", "name,pay\nA,10\nB,20\n", "People")
    source = body(await admin.post(f"{SOURCES}/from-document", json={"documentId": document["id"]}))
    readers = [await person("hr", groups=["HR"]), await person("sales", groups=["Sales"])]

    async def listed():
        return [body(await reader.get("/api/portal"))["dataSources"] for reader in readers]

    assert (source["policy"]["groups"], await listed()) == (["HR"], [["pay"], []])
    policy = f"{SOURCES}/{source['id']}/policy"
    assert (await admin.put(policy, json=source["policy"] | {"visibility": "public"})).status_code == 400
    body(await admin.put(policy, json=source["policy"] | {"visibility": "public", "groups": []}))
    assert await listed() == [["pay"], []]
    await narrow(admin, ["Board"], document)
    assert await listed() == [[], []]
