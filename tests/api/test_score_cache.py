import asyncio

import pytest
from redis.asyncio import Redis

from citewell.models.graph import Graph
from citewell.models.manifest import DEFAULT_EMBEDDER
from citewell.models.score_cache import ScoreCache
from citewell.models.stand_ins import StandIns, standing_in
from tests.support.accounts import signed_in_as
from tests.support.server import COLLECTIONS, DOCUMENTS, body

QUESTION = "When does the canteen open?"
NOON = "The canteen opens at noon."


@pytest.fixture
def judged(monkeypatch):
    """One entry for each text that the reranker or the reader really reads."""
    names, run = [], Graph.run

    def counting(graph, encoding):
        if graph.manifest.name != DEFAULT_EMBEDDER:
            names.append(graph.manifest.name)
        return run(graph, encoding)

    monkeypatch.setattr(Graph, "run", counting)
    return names


async def test_a_question_asked_again_is_spared_the_models_only_within_its_scope(admin, guest, server, judged):
    await admin.upload("canteen.md", NOON)
    first = await guest.ask(QUESTION)
    cost = len(judged)

    again = await guest.ask(QUESTION)
    assert "noon" in again["answer"]
    assert (again["answer"], again["citations"]) == (first["answer"], first["citations"])
    assert len(judged) == cost > 0

    await admin.ask(QUESTION)
    assert len(judged) == 2 * cost

    redis = server.backend.redis
    keys = await redis.keys("citewell:scores:*")
    assert 0 < await redis.ttl(keys[0]) <= 3600
    assert "noon" not in "".join(await redis.mget(keys))
    await redis.flushall()
    assert (await guest.ask(QUESTION))["answer"] == first["answer"]
    assert len(judged) == 3 * cost


async def test_a_change_of_setting_or_document_is_never_answered_from_the_cache(admin):
    await admin.upload("canteen.md", NOON)
    assert "**noon**" in (await admin.ask(QUESTION))["answer"]

    body(await admin.patch("/api/admin/settings", json={"answerThreshold": 50}))
    assert (await admin.ask(QUESTION))["outcome"] == "not_found"
    body(await admin.patch("/api/admin/settings", json={"answerThreshold": 0}))

    document = await admin.upload("canteen.md", "From May, the canteen opens at eleven.")
    assert "**eleven**" in (await admin.ask(QUESTION))["answer"]

    body(await admin.delete(f"{DOCUMENTS}/{document['id']}"))
    assert (await admin.ask(QUESTION))["outcome"] == "not_found"


async def test_a_lost_permission_is_never_answered_from_the_cache(admin, server):
    async with signed_in_as(server, "cook", groups=["Kitchen"]) as cook:
        form = {"name": "Menus", "visibility": "private", "groups": ["Kitchen"]}
        collection = body(await admin.post(COLLECTIONS, json=form))
        await admin.upload("canteen.md", NOON, "Menus")
        assert "noon" in (await cook.ask(QUESTION))["answer"]
        assert await cook.search(QUESTION)

        # The collection changes, so the cook's scope reads the same as before.
        body(await admin.patch(f"{COLLECTIONS}/{collection['id']}", json={"groups": []}))

        assert (await cook.ask(QUESTION))["outcome"] == "not_found"
        assert await cook.search(QUESTION) == []


async def test_a_rehearsal_neither_reads_nor_fills_the_cache(urls, models, judged):
    reranker = await models.reranker()
    async with Redis.from_url(urls.redis_url) as redis:
        with ScoreCache(redis).open_to("guest"):
            await reranker.score(QUESTION, [NOON])
            with standing_in(StandIns()):
                await reranker.score(QUESTION, [NOON])
                await reranker.score("And on Sundays?", [NOON])

        assert (len(judged), await redis.dbsize()) == (3, 1)


@pytest.mark.parametrize("state", ["gone", "silent"])
async def test_without_redis_the_scores_are_the_same_and_it_is_tried_once(models, tmp_path, caplog, state):
    reranker = await models.reranker()
    expected = await reranker.score(QUESTION, [NOON])

    async def listen(reader, writer):
        await reader.read()
        writer.close()

    async with await asyncio.start_server(listen, "127.0.0.1", 0) as silent:
        urls = {"gone": f"unix://{tmp_path}/gone", "silent": f"redis://127.0.0.1:{silent.sockets[0].getsockname()[1]}"}
        async with Redis.from_url(urls[state]) as redis:
            with ScoreCache(redis).open_to("guest"):
                assert [await reranker.score(QUESTION, [NOON]) for _ in range(2)] == [expected, expected]

    assert caplog.text.count("without the cache") == 1
