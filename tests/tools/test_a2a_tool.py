import asyncio
import json
import re

import pytest

from citewell.core.errors import ForbiddenError, InvalidInputError, UnavailableError
from citewell.tools.services import a2a
from citewell.tools.services.service import Endpoint
from tests.support.a2a import caterer
from tests.support.chat_server import Say
from tests.support.recorder import recording
from tests.support.server import body
from tests.support.waiting import eventually

KEY = "a-long-secret-key"


@pytest.mark.parametrize("version", ["1.0", "0.3"])
async def test_a_remote_agent_is_asked_and_each_ending_is_told_plainly(version):
    async with caterer(version) as agent:
        progress = []
        endpoint = Endpoint(f"{agent.url}/", [agent.url], {"X-Api-Key": KEY}, progress.append)
        (operation,) = (await a2a.discover(endpoint)).operations

        async def ask(message, **more):
            return await a2a.call(endpoint, operation, {"message": message, **more})

        assert (operation.risk, "Lunch: Books lunch." in operation.description) == ("medium", True)
        assert await ask("Hello") == "Good day."
        asked_back = await ask("Book lunch")
        assert asked_back.endswith("For how many?")
        task_id = re.search(r"task_id ([\w-]+)", asked_back)[1]
        text, data = (await ask("Four", task_id=task_id)).splitlines()
        assert (text, json.loads(data, parse_float=str)) == (
            "Lunch is soup.",
            {"for": "Four", "order": 17, "price": "2.5"},
        )
        with pytest.raises(UnavailableError, match=r"task failed\. No oven for") as failure:
            await ask("Bake")
        assert (set(agent.keys), KEY in str(failure.value)) == ({KEY}, False)
        with pytest.raises(UnavailableError, match="not found"):
            await ask("Four", task_id="nothing")

        progress.clear()
        waiting = asyncio.create_task(ask("Simmer"))
        await eventually(lambda: progress == ["Cooking"])
        waiting.cancel()
        await eventually(agent.cancelled.is_set, timeout=15)


async def test_a_card_cannot_send_the_call_or_its_key_elsewhere():
    async with caterer() as agent, recording() as other:
        endpoint = Endpoint(f"{agent.url}/.well-known/agent-card.json", [agent.url], {"X-Api-Key": KEY})
        (operation,) = (await a2a.discover(endpoint)).operations
        agent.card.supported_interfaces[0].url = other.url

        for attempt in (a2a.discover(endpoint), a2a.call(endpoint, operation, {"message": "Hello"})):
            with pytest.raises(ForbiddenError, match=f"may not reach {other.host}"):
                await attempt
        assert not other.received

        allowed = Endpoint(agent.url, [agent.url, other.url], endpoint.headers)
        with pytest.raises(UnavailableError, match="answered with an error"):
            await a2a.call(allowed, operation, {"message": "Hello"})
        assert "x-api-key" not in other.received[0].headers
        with pytest.raises(InvalidInputError, match="not an agent card"):
            await a2a.discover(Endpoint(other.url, [other.url]))
        with pytest.raises(UnavailableError, match="HTTP 404"):
            await a2a.discover(Endpoint(f"{agent.url}/rpc", [agent.url]))


@pytest.mark.slow
async def test_an_added_agent_becomes_a_source_of_an_answer(admin, chat_server):
    async with caterer() as agent:
        body(await admin.patch("/api/admin/settings", json={"toolHosts": [agent.url]}))
        body(await admin.post("/api/admin/tool-services", json={"name": "Caterer", "kind": "a2a", "url": agent.url}))
        body(await admin.patch("/api/admin/tools/caterer_ask", json={"enabled": True}))
        assert "caterer_ask" not in (await admin.get("/v1/tools")).text
        body(await admin.patch("/api/admin/tools/caterer_ask", json={"risk": "low"}))
        assert "caterer_ask" in (await admin.get("/v1/tools")).text
        chat_server.script(Say(calls=[("caterer_ask", {"message": "What is for lunch?"})]), "Lunch is soup [1].")

        answer = await admin.ask("What is for lunch?")

    assert answer["answer"] == "Lunch is soup [1]."
    assert "caterer_ask" in answer["citations"][0]["document"]
