import base64
import sys

from sqlalchemy import text

from citewell.models.chat import ChatRequest, ToolSpec
from tests.support.chat_server import Refuse, scripted_chat
from tests.support.providers import KEY, QUESTION, deltas_of, text_of
from tests.support.server import body

AI = "/api/admin/ai"
MASK = "sk-0****cdef"
PLUG_IN = """
from citewell.models.chat import Finished, TextDelta

class Echo:
    def __init__(self, endpoint):
        self.endpoint = endpoint

    async def stream(self, request):
        yield TextDelta(f"{self.endpoint.model}: {request.messages[-1].text}")
        yield Finished()

    async def close(self):
        pass
"""


async def stored(server):
    async with server.backend.database.session() as session:
        return str([(await session.execute(text(f"TABLE {name}"))).all() for name in ("model_choices", "settings")])


async def test_chat_models_are_saved_unasked_and_hold_at_once(server, admin, guest):
    models = server.backend.models
    async with scripted_chat() as service:
        assert (await guest.put(f"{AI}/chat", json=service.form())).status_code == 401
        pasted = service.form(apiKey=f" {KEY}\n", baseUrl=f"{service.url}/chat/completions")
        saved = body(await admin.put(f"{AI}/chat", json=pasted))["chat"]
        assert saved == service.form(apiKey=MASK, contextTokens=128_000, callsTools=True)
        body(await admin.put(f"{AI}/fallback", json=saved | {"model": "spare", "contextTokens": 4096}))
        assert not service.requests
        assert KEY not in await stored(server)

        service.script(Refuse(404), "Nine.")
        model = await models.chat()
        assert (text_of(await deltas_of(model)), model.context_tokens) == ("Nine.", 4096)
        assert [(each.body["model"], each.headers["authorization"]) for each in service.requests] == [
            ("scripted", f"Bearer {KEY}"),
            ("spare", f"Bearer {KEY}"),
        ]

        service.script(Refuse(400, "scripted does not support tools"), "Nine.")
        await deltas_of(await models.chat(), ChatRequest(QUESTION.messages, [ToolSpec("a", "A.", {"type": "object"})]))
        assert not (await models.chat()).calls_tools

        for wrong, cause in [
            (saved | {"baseUrl": f"{service.url}/elsewhere"}, "whole key"),
            ({"provider": "local", "model": "x"}, "must be one of"),
            ({"provider": "azure", "model": "x"}, "address"),
            (saved | {"contextTokens": 5}, "contextTokens"),
        ]:
            refused = await admin.put(f"{AI}/chat", json=wrong)
            assert (refused.status_code, cause in refused.text) == (400, True), refused.text
        assert (await admin.put(f"{AI}/poetry", json=saved)).is_client_error

    body(await admin.delete(f"{AI}/chat"))
    assert (await models.chat(), await models.vision()) == (None, None)


async def test_a_connection_test_gives_the_cause_and_saves_nothing(admin):
    async with scripted_chat() as service:
        service.script("OK", "OK", Refuse(401, f"Incorrect API key: {KEY[:12]}"), Refuse(404, "No such model"))
        form = service.form(apiKey=KEY)

        assert body(await admin.post(f"{AI}/chat/test", json=form))["callsTools"] is True
        body(await admin.post(f"{AI}/vision/test", json=form))
        wrong_key, wrong_model = [(await admin.post(f"{AI}/chat/test", json=form)).json()["detail"] for _ in range(2)]

    assert service.requests[1].messages[0]["content"][1]["type"] == "image_url"
    assert wrong_key == "The model service answered with error 401. Check the key."
    assert "No such model" in wrong_model
    assert body(await admin.get(AI))["chat"] is None


async def test_services_are_reached_through_the_proxy_and_loopback_directly(server, admin):
    async with scripted_chat() as proxy, scripted_chat() as nearby:
        address = proxy.url.removesuffix("/v1")
        shown = body(await admin.put(f"{AI}/proxy", json={"url": address.replace("//", "//team:s3cret@")}))["proxy"]
        assert shown == address.replace("//", "//****@")
        body(await admin.put(f"{AI}/proxy", json={"url": shown}))
        for wrong in (f"{shown}0", "socks5://127.0.0.1:1", "http://team:a/b@127.0.0.1"):
            assert (await admin.put(f"{AI}/proxy", json={"url": wrong})).status_code == 400
        assert "s3cret" not in await stored(server)

        far = proxy.form(baseUrl="http://models.invalid/v1")
        scores = [{"index": index, "relevance_score": 0.5} for index in (0, 1)]
        proxy.script("OK", Refuse(200, {"results": scores}), Refuse(404))
        nearby.script("OK")
        body(await admin.post(f"{AI}/chat/test", json=far))
        body(await admin.post(f"{AI}/rerank/test", json=far))
        await admin.post(f"{AI}/embedding/test", json=far)
        body(await admin.post(f"{AI}/chat/test", json=nearby.form()))

    credentials = f"Basic {base64.b64encode(b'team:s3cret').decode()}"
    seen = [(each.headers["host"], each.headers["proxy-authorization"]) for each in proxy.requests]
    assert seen == [("models.invalid", credentials)] * 3
    body(await admin.delete(f"{AI}/proxy"))
    assert body(await admin.get(AI))["proxy"] is None


async def test_an_installed_package_adds_a_provider(server, admin, tmp_path, monkeypatch):
    (tmp_path / "echo_provider.py").write_text(PLUG_IN)
    (about := tmp_path / "echo_provider-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: echo-provider\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[citewell.chat_providers]\necho = echo_provider:Echo\n")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])

    body(await admin.put(f"{AI}/chat", json={"provider": "echo", "model": "parrot"}))

    assert text_of(await deltas_of(await server.backend.models.chat())) == "parrot: When does the office open?"


async def test_a_remote_reranker_orders_and_gates_with_one_call_a_question(admin):
    await admin.upload("hours.txt", "The office opens at nine in the morning.")
    await admin.upload("parcels.txt", "The front desk of the office signs for parcels.")
    question = "When does the office open?"

    def favouring(word, high, low, *, tei=False):
        def reply(request):
            texts = request.body["texts" if tei else "documents"]
            field = "score" if tei else "relevance_score"
            items = [{"index": n, field: high if word in each else low} for n, each in enumerate(texts)][::-1]
            return Refuse(200, items if tei else {"results": items})

        return reply

    async with scripted_chat() as service:
        body(await admin.put(f"{AI}/rerank", json=service.form("judge", provider="cohere", apiKey=KEY)))
        service.script(favouring("nine", 0.6, 0.01), favouring("nine", 0.19, 0.01))
        assert "nine in the morning" in (await admin.ask(question))["answer"]
        (sent,) = service.requests
        assert (sent.path, sent.body["model"], sent.headers["authorization"]) == (
            "/v1/rerank",
            "judge",
            f"Bearer {KEY}",
        )
        assert (await admin.ask(question))["outcome"] == "not_found"

        restored = body(await admin.patch("/api/admin/settings", json={"gateThresholds": None}))
        assert restored["gateThresholds"]["judge"] == 0.2
        body(await admin.patch("/api/admin/settings", json={"gateThresholds": {"judge": 0.1}}))
        body(await admin.put(f"{AI}/rerank", json=service.form("judge", provider="tei")))
        # As a logit, -1.5 is a relevance of 0.18.
        service.script(favouring("nine", -1.5, -900, tei=True), Refuse(200, [{"index": 7, "score": 1}]))
        assert "nine in the morning" in (await admin.ask(question))["answer"]

        events = await admin.ask_streaming(question)
        assert [each.data["status"] for each in events if each.data.get("stage") == "rerank"][-1] == "failed"
        assert "nine in the morning" in str(events[-1].data)

    body(await admin.delete(f"{AI}/rerank"))
    assert body(await admin.get(AI))["rerank"]["provider"] == "local"
