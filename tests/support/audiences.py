"""Setting who may read what, as an admin would."""

from tests.support.server import COLLECTIONS, DOCUMENTS, body


async def collection(admin, name, visibility="private", groups=()):
    return body(await admin.post(COLLECTIONS, json={"name": name, "visibility": visibility, "groups": groups}))


async def narrow(client, groups, *documents):
    form = {"ids": [document["id"] for document in documents], "groups": groups}
    return body(await client.post(f"{DOCUMENTS}/narrow", json=form))["count"]


async def found_by(client, query):
    return {hit["document"] for hit in await client.search(query)}
