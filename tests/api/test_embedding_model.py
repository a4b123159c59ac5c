import asyncio
import json
import logging
import shutil
from contextlib import closing

import numpy as np
import pytest
from pydantic import SecretStr
from sqlalchemy import func, select, text

from citewell.db.index_tables import Chunk, ChunkEmbedding, IndexGeneration
from citewell.knowledge import index
from citewell.knowledge.terms import passage_text
from citewell.models.local import LocalModels
from citewell.models.manifest import DEFAULT_EMBEDDER, DEFAULT_MODELS, MANIFEST_FILE, export_folder
from citewell.server.worker import working
from tests.support.embeddings import embedding_service, vector_of
from tests.support.server import DOCUMENTS, Client, body, running_server
from tests.support.waiting import eventually

AI = "/api/admin/ai"
EMBEDDING = f"{AI}/embedding"
KEY = "sk-first-0123456789abcdef"
PARCELS = "The front desk signs for parcels."
LEAVE = "Every employee gets 27 days of annual leave a year."
ROOMS = "\n\n".join(f"# Room {number}\n\nRoom {number} has {number + 2} chairs." for number in range(70))


@pytest.fixture
async def service():
    async with embedding_service() as service:
        yield service


async def choose(admin, form):
    return body(await admin.put(EMBEDDING, json=form))


async def state(admin):
    return body(await admin.get(AI))["index"]


async def switched_to(admin, model):
    async def probe():
        now = await state(admin)
        return now["model"] == model and not now["rebuild"] and now

    return await eventually(probe)


async def assert_only_vectors_of(database, model):
    async def old_ones_gone():
        async with database.session() as session:
            return list(await session.scalars(select(IndexGeneration.model))) == [model]

    await eventually(old_ones_gone)
    async with database.session() as session:
        rows = await session.execute(
            select(Chunk.heading, Chunk.text, func.halfvec_send(ChunkEmbedding.embedding)).outerjoin(ChunkEmbedding)
        )
    rows = rows.all()
    assert rows
    for heading, words, packed in rows:
        expected = vector_of(model, passage_text(heading, words))
        assert np.frombuffer(packed, ">f2", offset=4) == pytest.approx(expected / np.linalg.norm(expected), abs=1e-3)


async def best(client, query):
    return (await client.search(query))[0]["document"]


async def test_the_index_follows_the_model_while_search_goes_on(admin, server, service, models, monkeypatch):
    database = server.backend.database
    await admin.upload("parcels.txt", PARCELS)
    await admin.upload("leave.txt", LEAVE)
    default = await models.embedder()
    # So that each generation gets an HNSW index, and is searched through it.
    monkeypatch.setattr(index, "EXACT_SCAN_LIMIT", 1)

    reached, release = service.hold("alpha-64", "parcels")
    chosen = await choose(admin, service.form("alpha-64"))
    await reached.wait()
    assert chosen["embedding"]["model"] == "alpha-64"
    assert chosen["index"]["model"] == DEFAULT_EMBEDDER
    assert chosen["index"]["rebuild"] == {"done": 0, "total": 2, "error": None}
    assert await best(admin, "vacation") == "leave.txt"
    release.set()

    for model in ("alpha-64", "beta-64", "large-3072"):
        await choose(admin, service.form(model))
        assert (await switched_to(admin, model))["dimensions"] == len(vector_of(model, ""))
        await assert_only_vectors_of(database, model)
        async with database.session() as session:
            indexes = await session.scalars(text("SELECT indexname FROM pg_indexes WHERE indexname LIKE '%hnsw%'"))
            assert len(indexes.all()) == 1
        assert len(service.embedded(model, PARCELS)) == 1
        # In a language that the reranker does not know, the order is the vectors' own.
        assert (await best(admin, "wo ist zorp"), await best(admin, "wo ist blick")) == ("parcels.txt", "leave.txt")
    assert await models.embedder() is not default

    body(await admin.delete(EMBEDDING))
    await switched_to(admin, DEFAULT_EMBEDDER)
    assert body(await admin.get(AI))["embedding"]["provider"] == "local"
    assert await best(admin, "vacation") == "leave.txt"


async def test_changes_during_a_rebuild_and_across_the_switch_reach_the_new_index(admin, server, service):
    await choose(admin, service.form("old-32"))
    await admin.upload("leave.txt", "Leave is 20 days.")
    doomed = await admin.upload("doomed.txt", "This one is doomed.")

    building, finish_building = service.hold("new-48", "doomed")
    await choose(admin, service.form("new-48"))
    await building.wait()
    await admin.upload("leave.txt", LEAVE)
    await admin.upload("parcels.txt", PARCELS)
    body(await admin.delete(f"{DOCUMENTS}/{doomed['id']}"))
    uploading, finish_upload = service.hold("old-32", "straddles")
    late = body(await admin.send_file("late.txt", "This upload straddles the switch."))
    await uploading.wait()
    searching, finish_search = service.hold("old-32", "zorp")
    search = asyncio.create_task(best(admin, "wo ist zorp"))
    await searching.wait()

    finish_building.set()
    await assert_only_vectors_of(server.backend.database, "new-48")
    finish_upload.set()
    finish_search.set()
    assert await search == "parcels.txt"
    assert (await admin.settled(late["id"]))["status"] == "ready"
    assert (await state(admin))["chunks"] == 3
    await assert_only_vectors_of(server.backend.database, "new-48")


async def test_a_rebuild_can_be_cancelled_overtaken_and_resumed_by_another_worker(config, urls, models, service):
    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(server.url, server.admin_token) as admin,
    ):
        async with working(server.backend):
            await choose(admin, service.form("first-16", apiKey=KEY))
            await admin.upload("rooms.md", ROOMS)

            reached, release = service.hold("cancelled-16", "Room 40")
            await choose(admin, service.form("cancelled-16"))
            await reached.wait()
            body(await admin.delete(f"{EMBEDDING}/rebuild"))
            release.set()
            assert body(await admin.get(AI))["embedding"] == service.form("first-16", apiKey="sk-f****cdef")
            await assert_only_vectors_of(server.backend.database, "first-16")
            assert (await admin.delete(f"{EMBEDDING}/rebuild")).status_code == 409

            for model in ("overtaken-16", "last-16"):
                reached, _ = service.hold(model, "Room 40")
                await choose(admin, service.form(model))
                await reached.wait()
            assert (await state(admin))["rebuild"] == {"done": 32, "total": 70, "error": None}

        service.release_all()
        async with working(server.backend):
            await assert_only_vectors_of(server.backend.database, "last-16")
        assert len(service.embedded("last-16", "Room 3 ")) == 1
        assert not service.embedded("cancelled-16", "Room 69") + service.embedded("overtaken-16", "Room 69")


async def test_an_outage_leaves_keyword_answers_and_makes_work_wait_with_its_reason(admin, guest, service):
    await choose(admin, service.form("alpha-32"))
    await admin.upload("leave.txt", LEAVE)
    service.script = lambda call: "leave" in " ".join(call.texts) and (402, {"error": {"message": "No credit left"}})

    events = await guest.ask_streaming("How many days of annual leave do employees get?")
    assert events[-1].data["citations"][0]["quote"] == LEAVE
    search = [event.data for event in events if event.data.get("stage") == "search"][-1]
    assert "keywords alone" in search["detail"]
    assert service.url not in json.dumps([event.data for event in events])

    waiting = body(await admin.send_file("sick.txt", "Sick leave needs a note."))
    await choose(admin, service.form("beta-32"))

    async def both_say_why():
        document, rebuild = body(await admin.get(f"{DOCUMENTS}/{waiting['id']}")), (await state(admin))["rebuild"]
        reasons = (document["error"], rebuild["error"])
        return document["status"] == "queued" and all("No credit left" in (reason or "") for reason in reasons)

    await eventually(both_say_why)
    service.script = lambda call: None
    await switched_to(admin, "beta-32")
    document = await admin.settled(waiting["id"])
    assert (document["status"], document["error"]) == ("ready", None)


async def test_keys_stay_secret_and_a_new_one_embeds_nothing_again(admin, server, service, urls, models, caplog):
    caplog.set_level(logging.INFO)
    masked = (await choose(admin, service.form("alpha-32", apiKey=KEY)))["embedding"]
    assert masked["apiKey"] == "sk-f****cdef"
    await admin.upload("parcels.txt", PARCELS)
    await choose(admin, masked)
    assert {call.key for call in service.calls} == {KEY}

    async with embedding_service() as elsewhere:
        for method, path in (("PUT", EMBEDDING), ("POST", f"{EMBEDDING}/test")):
            refusal = await admin.request(method, path, json=masked | {"baseUrl": elsewhere.url})
            assert "Enter the whole key" in refusal.json()["detail"]
        assert not elsewhere.calls

    second = "sk-second-0123456789abcdef"
    assert (await choose(admin, service.form("alpha-32", apiKey=second)))["index"]["rebuild"] is None
    await admin.search("zorp")
    assert service.calls[-1].key == second
    assert len(service.embedded("alpha-32", PARCELS)) == 1

    service.script = lambda call: (400, {"error": {"message": f"Bad key {call.key}"}})
    assert "Bad key ****" in (await admin.post(f"{EMBEDDING}/test", json=masked | {"apiKey": KEY})).json()["detail"]
    await admin.search("zorp")
    service.script = lambda call: None
    async with server.backend.database.session() as session:
        stored = await session.scalar(text("SELECT c::text || g::text FROM model_choices c, index_generations g"))
    assert "0123456789" not in stored + caplog.text

    other_secret = server.backend.config.model_copy(update={"secret_key": SecretStr("another")})
    async with (
        running_server(other_secret, urls, models, worker=False) as replica,
        Client(replica.url, replica.admin_token) as there,
    ):
        await replica.backend.embedding.warm_up()
        shown = body(await there.get(AI))["embedding"]
        assert "CITEWELL_SECRET_KEY" in (await there.put(EMBEDDING, json=shown)).json()["detail"]
        assert await best(there, "parcels") == "parcels.txt"


async def test_a_bad_choice_is_refused_with_its_cause_and_changes_nothing(admin, guest, service, tmp_path):
    before = body(await admin.get(AI))
    service.script = lambda call: {
        "locked-8": (401, {"error": {"message": "Incorrect API key"}}),
        "missing-8": (404, {"error": {"message": "No such model"}}),
        "page-8": (200, "<html>Welcome</html>"),
        "zero-8": (200, {"data": [{"index": 0, "embedding": [0, 0]}]}),
        "single-8": (200, {"data": [{"index": 0, "embedding": [1, 0]}]}),
        "moved-8": (307, "", {"location": f"{service.url}/embeddings"}),
    }.get(call.model)
    async with embedding_service() as stopped:
        pass
    for form, cause in [
        (service.form("locked-8"), "Check the key"),
        (service.form("missing-8"), "No such model"),
        (service.form("page-8"), "did not answer with embeddings"),
        (service.form("zero-8"), "empty vector"),
        (service.form("single-8"), "1 vectors for 2 texts"),
        (service.form("moved-8"), "redirects"),
        (service.form("wide-16001"), "16,000 or fewer"),
        (service.form("alpha-8", baseUrl=service.url.removesuffix("/v1")), "ends in /v1"),
        (service.form("alpha-8", baseUrl=service.url.removeprefix("http://")), "not a usable address"),
        (service.form("alpha-8", baseUrl=service.url.replace("//", "//me:secret@")), "cannot hold a password"),
        (service.form("alpha-8", apiKey="two\nlines"), "Paste it again"),
        (service.form(" "), "name is empty"),
        (stopped.form("alpha-8"), "cannot be reached"),
        ({"provider": "local", "model": str(tmp_path / "absent")}, "cannot open a folder"),
        ({"provider": "other", "model": "alpha-8"}, "provider"),
    ]:
        response = await admin.put(EMBEDDING, json=form)
        assert (response.status_code, cause in response.json()["detail"]) == (400, True), response.text

    pasted = service.form("alpha-8", baseUrl=f" {service.url}/embeddings/ ")
    assert body(await admin.post(f"{EMBEDDING}/test", json=pasted))["dimensions"] == 8
    assert (await guest.put(EMBEDDING, json=pasted)).status_code == 401
    assert body(await admin.get(AI)) == before


async def test_a_local_model_with_a_narrower_window_still_sees_the_end_of_a_chunk(config, urls, models, tmp_path):
    await asyncio.gather(models.embedder(), models.reranker())
    cache, name = tmp_path / "cache", "example/narrow"
    for task, model in DEFAULT_MODELS:
        export_folder(cache, task, model).parent.mkdir(parents=True, exist_ok=True)
        export_folder(cache, task, model).symlink_to(export_folder(config.cache, task, model))
    narrow = shutil.copytree(export_folder(cache, "embedder", DEFAULT_EMBEDDER), export_folder(cache, "embedder", name))
    manifest = json.loads((narrow / MANIFEST_FILE).read_text())
    (narrow / MANIFEST_FILE).write_text(json.dumps(manifest | {"name": name, "max_tokens": 24}))
    opening = "These notes were taken at the weekly meeting, and were sent to all who came, and to some who did not. "

    with closing(LocalModels(cache)) as local:
        async with running_server(config, urls, local) as server, Client(server.url, server.admin_token) as admin:
            await admin.upload("a.txt", opening + "Puppies and terriers may be walked in the yard.")
            await admin.upload("b.txt", opening + "Trucks and sedans may be parked in the yard.")
            await choose(admin, {"provider": "local", "model": name})
            await switched_to(admin, name)
            assert (await best(admin, "wo ist dog"), await best(admin, "wo ist car")) == ("a.txt", "b.txt")
