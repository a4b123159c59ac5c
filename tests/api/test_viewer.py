import asyncio
from base64 import b64decode
from io import BytesIO
from urllib.parse import unquote

from PIL import Image

from citewell.api import viewer
from citewell.ingestion.page_cache import MAX_WAITING
from citewell.ingestion.pages import Pages, RenderedPage
from tests.support.pdfs import pdf
from tests.support.server import COLLECTIONS, DOCUMENTS, body
from tests.support.waiting import eventually

WARRANTY = "The kettle has a warranty of three years."
QUESTION = "How long is the warranty of the kettle?"
KETTLE = pdf("Thank you for choosing the kettle.", f"Keep the receipt.\n\n\n{WARRANTY}")


def view(client, citation):
    cited = {"chunkId": citation["chunkId"], "quote": citation["quote"]}
    return client.post(f"/api/documents/{citation['documentId']}/view", json={"cited": cited})


def image(client, document_id, page, version=1):
    return client.get(f"/api/documents/{document_id}/pages/{page}", params={"version": version})


def marks(client, document_id, page, quote):
    return client.post(f"/api/documents/{document_id}/pages/{page}/marks?version=1", json={"quote": quote})


def text(client, document_id, version=1, **window):
    return client.get(f"/api/documents/{document_id}/text", params={"version": version, **window})


def download(client, document_id):
    return client.get(f"/api/documents/{document_id}/download")


def saved_name(response):
    kind, plain, encoded = response.headers["content-disposition"].split("; ")
    assert (kind, plain.count('"')) == ("attachment", 2)
    return unquote(encoded.removeprefix("filename*=UTF-8''"))


async def set_visibility(admin, visibility):
    [collection] = body(await admin.get(COLLECTIONS))["items"]
    body(await admin.patch(f"{COLLECTIONS}/{collection['id']}", json={"visibility": visibility}))


async def test_citation_opens_its_page_until_the_reader_loses_access(admin, guest):
    id = (await admin.upload("kettle.pdf", KETTLE))["id"]
    [citation] = (await guest.ask(QUESTION))["citations"]

    opened = body(await view(guest, citation))
    assert (opened["pageCount"], opened["spot"]["page"]) == (2, 2)
    page = body(await image(guest, id, 2))
    picture = Image.open(BytesIO(b64decode(page["image"].partition(",")[2])))
    assert picture.size == (page["width"], page["height"])
    [mark] = body(await marks(guest, id, 2, WARRANTY))
    assert mark["top"] < (842 - 790 + 3 * 14 - 3) / 842 < mark["bottom"] < mark["top"] + 0.03
    assert body(await marks(guest, id, 1, "Descale it monthly.")) == []
    assert (await image(guest, id, 3)).status_code == 404

    async def statuses(client):
        requests = view(client, citation), image(client, id, 2), marks(client, id, 2, WARRANTY), text(client, id)
        responses = await asyncio.gather(*requests, download(client, id))
        assert all("no-store" in response.headers["cache-control"] for response in responses if response.is_success)
        return {response.status_code for response in responses}

    assert await statuses(guest) == {200}
    await set_visibility(admin, "private")
    assert await statuses(guest) == {404}
    assert await statuses(admin) == {200}


async def test_text_is_paged_and_a_quote_is_placed_in_it(admin, guest):
    sections = "".join(f"## Step {step}\n\nTurn the dial to {step}.\n\n" for step in range(30))
    id = (await admin.upload("kettle.md", f"# Kettle\n\n{sections}## Warranty\n\n{WARRANTY}"))["id"]
    other = (await admin.upload("pay.md", "The director earns 90,000 euros.", collection="Private"))["id"]
    [citation] = (await guest.ask(QUESTION))["citations"]

    assert body(await view(guest, citation)) == {
        "version": 1,
        "pageCount": 0,
        "chunkCount": 31,
        "spot": {"position": 30, "page": None},
    }
    last = body(await text(guest, id, offset=29, limit=5))
    assert ([chunk["text"] for chunk in last["items"]], last["total"]) == (["Turn the dial to 29.", WARRANTY], 31)
    assert (await image(guest, id, 1)).status_code == 404
    [secret] = await admin.chunks(other)
    assert body(await view(guest, {**citation, "chunkId": secret["id"], "quote": "90,000"}))["spot"] is None


async def test_old_answer_keeps_its_quote_and_says_how_its_source_stands(admin, guest):
    id = (await admin.upload("kettle.md", WARRANTY))["id"]
    answer = await guest.ask(QUESTION)
    [citation] = answer["citations"]

    async def source(client=guest):
        [message] = body(await client.get(f"/api/chat/conversations/{answer['conversationId']}/messages"))["items"]
        [kept] = message["answer"]["citations"]
        assert kept["quote"] == WARRANTY
        assert [event["citation"] for event in message["events"] if event["type"] == "source"] == [kept]
        return kept["source"]

    assert citation["source"] == await source() == "current"
    assert (await admin.upload("kettle.md", "\n \n"))["status"] == "failed"
    assert await source() == "current"
    assert (await download(guest, id)).text == WARRANTY

    await admin.upload("kettle.md", f"# Care\n\nDescale it.\n\n# Cover\n\n{WARRANTY}")
    assert await source() == "changed"
    assert body(await view(guest, citation))["spot"]["position"] == 1
    assert (await text(guest, id, version=1)).status_code == 404
    await admin.upload("kettle.md", "The kettle has a warranty of one year.")
    assert body(await view(guest, citation))["spot"] is None

    await set_visibility(admin, "private")
    assert await source(admin) == "changed"
    body(await admin.delete(f"{DOCUMENTS}/{id}"))
    assert await source(admin) == "gone"


async def test_download_has_the_name_of_the_list_and_the_citation_and_never_runs(admin, guest):
    for number, name in enumerate(
        ["二〇二五年“员工手册”.txt", "a" * 116 + ".txt", 'say "hi"; it\'s 100%.txt', "page.html"]
    ):
        content = f"<p>Part KX-{number}41 has a warranty of three years.</p><script>alert(1)</script>".encode()
        document = await admin.upload(name, content)
        [citation] = (await guest.ask(f"How long is the warranty of KX-{number}41?"))["citations"]
        response = await download(guest, document["id"])

        assert document["name"] == citation["document"] == saved_name(response) == name
        assert response.content == content
        assert response.headers["content-type"] == "application/octet-stream"
        assert response.headers["x-content-type-options"] == "nosniff"
        assert response.headers["content-security-policy"].startswith("sandbox;")


async def test_guests_are_limited_and_do_not_hold_up_a_signed_in_reader(server, admin, guest, monkeypatch):
    id = (await admin.upload("kettle.pdf", KETTLE))["id"]
    release, drawn = asyncio.Event(), []

    async def slow_with_a_quote(self, name, content, page, quote):
        drawn.append(quote)
        if quote:
            await release.wait()
        return RenderedPage(b"image", "image/jpeg", 1, 1, [])

    monkeypatch.setattr(Pages, "render", slow_with_a_quote)
    crowd = [asyncio.create_task(marks(guest, id, 1, f"quote {number}")) for number in range(MAX_WAITING + 2)]
    refused = await next(asyncio.as_completed(crowd))
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
    assert (await image(admin, id, 1)).is_success
    assert (await image(guest, id, 1)).is_success

    async def one_guest_and_one_plain_page():
        return len(drawn) == 2 and drawn.count("") == 1

    await eventually(one_guest_and_one_plain_page)
    release.set()
    assert sum(response.is_success for response in await asyncio.gather(*crowd)) == MAX_WAITING + 1

    await server.backend.redis.delete(*await server.backend.redis.keys("citewell:allowance:*"))
    monkeypatch.setattr(viewer, "GUEST_VIEWS_PER_MINUTE", 1)
    monkeypatch.setattr(viewer, "GUEST_DOWNLOADS_PER_MINUTE", 1)
    for client, expected in (guest, [200, 429]), (admin, [200, 200]):
        assert [(await image(client, id, 1)).status_code for _ in range(2)] == expected
        assert [(await download(client, id)).status_code for _ in range(2)] == expected
