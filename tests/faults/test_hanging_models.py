"""Model services that take a request and never finish it. These tests wait out the real timeouts."""

import asyncio
import json

import pytest

from tests.faults.checker import faults_of
from tests.faults.site import LEAVE, PATIENCE
from tests.support.chat_server import Say, scripted_chat
from tests.support.embeddings import embedding_service
from tests.support.loopback import on_loopback
from tests.support.server import DOCUMENTS, body
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

AI = "/api/admin/ai"


async def never(_request):
    await asyncio.Event().wait()


async def written_again(traffic):
    async def is_written():
        return (await traffic.ask())["notice"] is None

    await eventually(is_written, timeout=PATIENCE)


async def steps_of_an_answer(traffic):
    events = []
    final = await traffic.ask(events.append)
    assert (final["outcome"], "25 days" in final["answer"]) == ("answered", True)
    return json.dumps([event.data for event in events])


@pytest.mark.parametrize("hanging", [never, Say("Every employee gets", hang=True)], ids=["at once", "midway"])
async def test_a_hanging_chat_model_holds_up_one_question_and_is_taken_back(site, traffic, monkeypatch, hanging):
    model, is_back = site.model, asyncio.Event()

    async def when_back(_request):
        await is_back.wait()
        return "OK"

    await site.set(timeBudgetSeconds=48)
    with monkeypatch.context() as patch:
        patch.setitem(model.replies, "answer", hanging)
        patch.setitem(model.replies, "title", never)
        patch.setitem(model.replies, "probe", when_back)
        model.requests.clear()
        first = await traffic.ask()
        waited_for = model.asked()
        second = await traffic.ask()
        is_back.set()

    for final in (first, second):
        assert LEAVE in final["answer"].replace("**", "")
        assert "quoted from the documents" in final["notice"]
    assert "did not answer in time" in first["notice"]
    assert ("stopped responding" in second["notice"], model.asked()) == (True, waited_for)
    await eventually(lambda: all(request.closed.is_set() for request in waited_for))
    await written_again(traffic)
    assert await faults_of(traffic) == []


async def test_the_fallback_answers_at_once_while_the_chat_model_hangs(site, traffic, monkeypatch):
    await site.set(timeBudgetSeconds=90)
    async with scripted_chat() as fallback:
        fallback.replies["answer"] = site.model.replies["answer"]
        body(await site.admin.put(f"{AI}/fallback", json=fallback.form("spare")))
        with monkeypatch.context() as patch:
            for purpose in ("answer", "title", "probe"):
                patch.setitem(site.model.replies, purpose, never)
            site.model.requests.clear()
            finals = [*await asyncio.gather(traffic.ask(), traffic.ask()), await traffic.ask()]

        assert ["the fallback model answers" in final["notice"] for final in finals] == [True] * 3
        assert (len(site.model.asked()), len(fallback.asked())) == (2, 3)
        await written_again(traffic)
        body(await site.admin.delete(f"{AI}/fallback"))


async def test_answers_go_on_without_a_hanging_reranker(site, traffic):
    is_up = asyncio.Event()

    async def service(_scope, receive, send):
        texts = json.loads((await receive())["body"])["documents"]
        await is_up.wait()
        scores = {"results": [{"index": index, "score": 0.9} for index in range(len(texts))]}
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": json.dumps(scores).encode()})

    is_up.set()
    async with on_loopback(service) as url:
        body(await site.admin.put(f"{AI}/rerank", json={"provider": "cohere", "baseUrl": url, "model": "scripted"}))
        is_up.clear()
        assert "The reranker failed" in await steps_of_an_answer(traffic)
        is_up.set()
        assert "The reranker failed" not in await steps_of_an_answer(traffic)
        body(await site.admin.delete(f"{AI}/rerank"))


async def test_with_a_hanging_embedding_model_answers_go_by_keywords_and_uploads_wait(site, traffic):
    async def is_switched():
        index = body(await site.admin.get(AI))["index"]
        return index["model"] == "alpha-64" and not index["rebuild"]

    async def reason():
        return body(await site.admin.get(f"{DOCUMENTS}/{entry.told['id']}"))["error"]

    entry = traffic.new_entry()
    async with embedding_service() as service:
        body(await site.admin.put(f"{AI}/embedding", json=service.form("alpha-64")))
        await eventually(is_switched, timeout=PATIENCE)
        service.hold("alpha-64", "")
        assert await traffic.upload(entry, traffic.new_version())

        assert "by keywords alone" in await steps_of_an_answer(traffic)
        assert "did not answer within" in await eventually(reason, timeout=PATIENCE)
        service.release_all()
        assert await faults_of(traffic) == []
        assert "by keywords alone" not in await steps_of_an_answer(traffic)
