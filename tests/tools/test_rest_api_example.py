import asyncio

import pytest

from examples.rest_api.bring_in import bring_in
from examples.rest_api.orders_api import app
from tests.support.chat_server import Say
from tests.support.loopback import on_loopback
from tests.support.server import body


async def test_an_imported_api_answers_for_the_asker_and_its_404_reaches_the_model(server, admin, guest, chat_server):
    async with on_loopback(app) as shop:
        names = await asyncio.to_thread(bring_in, server.url, server.admin_token, f"{shop}/openapi.yaml")
        assert sorted(names) == ["shop_cancelOrder", "shop_getOrder", "shop_listOrders"]

        chat_server.script(
            Say(calls=[("shop_getOrder", {"id": 2001})]),
            Say(calls=[("shop_getOrder", {"id": 1001})]),
            "The desk lamp has been shipped [1].",
        )
        guest.headers["X-Customer-Token"] = "first-customer"
        answer = await guest.ask("Where is my order 2001, or was it 1001?")
        tried = body(await admin.post("/api/admin/tools/shop_listOrders/try", json={"arguments": {"status": "open"}}))

    first, second, third = chat_server.asked()
    assert "shop_getOrder" in first.tools
    assert "shop_cancelOrder" not in first.tools
    assert "404 Not Found" in second.messages[-1]["content"]
    assert "You have no order 2001." in second.messages[-1]["content"]
    assert '"item":"Desk lamp","status":"shipped"' in third.messages[-1]["content"]
    assert "first-customer" not in str(third.body)
    assert "desk lamp has been shipped" in answer["answer"]
    assert not tried["ok"]
    assert "401 Unauthorized" in tried["text"]


@pytest.mark.slow
async def test_citewells_own_specification_loads_whole(admin):
    document = await admin.get("/api/schema/openapi.json")
    preview = body(await admin.post("/api/admin/tool-services/previews", json={"text": document.text}))

    described = [each["operationId"] for path in document.json()["paths"].values() for each in path.values()]
    assert preview["skipped"] == []
    assert [each["name"] for each in preview["operations"]] == described
