"""Vectors are kept only in the space that they were made in."""

import numpy as np
import pytest
from sqlalchemy import text

from citewell.knowledge.terms import passage_text
from tests.support.embeddings import embedding_service, vector_of
from tests.support.exports import exported, imported, members_of
from tests.support.server import DOCUMENTS, body
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

EMBEDDING = "/api/admin/ai/embedding"
PARCELS = "Parcels arrive at noon."


@pytest.fixture
async def archive(admin, service):
    """Made with alpha-64."""
    body(await admin.put(EMBEDDING, json=service.form("alpha-64")))
    await admin.upload("parcels.md", PARCELS)
    service.calls.clear()
    return await exported(admin)


async def spaces(admin):
    """For each stored vector: its generation's model, its status, and whether that model made it."""
    query = text("""
        SELECT model, status, heading, text, embedding::real[] FROM chunk_embeddings
        JOIN chunks ON chunks.id = chunk_id JOIN index_generations AS made ON made.id = generation_id
        WHERE text LIKE 'Parcels%' AND status <> 'retired'
    """)
    async with admin.server.backend.database.session() as session:
        rows = (await session.execute(query)).all()
    own = [vector_of(row.model, passage_text(row.heading, row.text)) for row in rows]
    cosines = [np.dot(row.embedding, vector) / np.linalg.norm(vector) for row, vector in zip(rows, own, strict=True)]
    return {(row.model, row.status, cosine > 0.999) for row, cosine in zip(rows, cosines, strict=True)}


async def until_in(admin, model):
    async def is_there():
        return await spaces(admin) == {(model, "active", True)}

    await eventually(is_there)


async def parcels(admin):
    return body(await admin.get(DOCUMENTS, params={"search": "parcels"}))["items"][0]


async def test_the_same_service_is_not_called(archive, target, service):
    body(await target.put(EMBEDDING, json=service.form("alpha-64", apiKey="another key")))
    service.calls.clear()

    assert (await imported(target, archive))["passagesToEmbed"] == 0

    assert service.calls == []
    assert await spaces(target) == {("alpha-64", "active", True)}
    assert service.url.encode() not in b"".join(members_of(archive).values())


@pytest.mark.parametrize("is_the_same", [True, False])
async def test_a_namesake_at_another_address_must_give_the_same_vectors(archive, target, is_the_same):
    def other_vectors(call):
        return 200, {"data": [{"embedding": vector_of("other-64", each).tolist()} for each in call.texts]}

    async with embedding_service() as elsewhere:
        if not is_the_same:
            elsewhere.script = other_vectors
        body(await target.put(EMBEDDING, json=elsewhere.form("alpha-64")))

        assert (await imported(target, archive))["passagesToEmbed"] == (0 if is_the_same else 1)

        await target.settled((await parcels(target))["id"])
        assert await spaces(target) == {("alpha-64", "active", is_the_same)}


@pytest.mark.parametrize("model", ["beta-64", "beta-96"])
async def test_another_model_embeds_again_while_keywords_serve(archive, target, service, model):
    body(await target.put(EMBEDDING, json=service.form(model)))
    service.script = lambda call: PARCELS in call.texts[0] and (401, "Wrong key")

    report = await imported(target, archive)

    assert (report["passagesToEmbed"], report["archiveModel"], report["model"]) == (1, "alpha-64", model)

    async def waiting():
        return "Waiting to try again" in ((await parcels(target))["error"] or "")

    await eventually(waiting)
    assert (await parcels(target))["awaitsVectors"]
    assert await spaces(target) == set()
    assert [hit["text"] for hit in await target.search("parcels")] == [PARCELS]
    assert (await imported(target, await exported(target), name="Half done"))["passagesToEmbed"] == 1
    service.script = lambda _: None
    for document in body(await target.get(DOCUMENTS))["items"]:
        assert (await target.settled(document["id"]))["error"] is None
    assert await spaces(target) == {(model, "active", True)}
    assert [hit["text"] for hit in await target.search("zorp")] == [PARCELS] * 2


@pytest.mark.parametrize(("old", "new"), [("alpha-64", "beta-64"), ("beta-64", "alpha-64")])
async def test_spaces_never_mix_while_a_generation_is_built(archive, target, service, old, new):
    body(await target.put(EMBEDDING, json=service.form(old)))
    await target.upload("keys.md", "Keys hang by the door.", "Other")
    reached, release = service.hold(new, "Keys")
    body(await target.put(EMBEDDING, json=service.form(new)))
    await reached.wait()
    service.calls.clear()

    await imported(target, archive)

    await target.settled((await parcels(target))["id"])
    assert await spaces(target) == {
        (old, "active", True),
        ("alpha-64", "active" if old == "alpha-64" else "building", True),
    }
    release.set()
    await until_in(target, new)
    assert service.embedded("alpha-64", "Parcels") == []


async def test_a_switch_in_the_middle_of_an_import_is_followed(archive, target, service, monkeypatch):
    body(await target.put(EMBEDDING, json=service.form("alpha-64")))
    files = target.server.backend.files
    put = files.put

    async def switch_first(key, data):
        body(await target.put(EMBEDDING, json=service.form("beta-64")))
        await put(key, data)

    monkeypatch.setattr(files, "put", switch_first)

    report = await imported(target, archive)

    assert (report["passagesToEmbed"], report["model"]) == (1, "beta-64")
    await until_in(target, "beta-64")
