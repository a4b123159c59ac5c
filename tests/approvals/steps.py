"""What a client does around a run that waits."""

from tests.support.chat_server import Say
from tests.support.server import body, events_of


async def open_tools(admin):
    names = ["order_status", "cancel_order", "refund"]
    body(await admin.patch("/api/admin/tools", json={"names": names, "enabled": True, "visibility": "public"}))


async def change_settings(admin, **changes):
    body(await admin.patch("/api/admin/settings", json=changes))


def cancel(order="AB-1234"):
    return "cancel_order", {"order": order}


def refund(euros=20):
    return "refund", {"order": "AB-1234", "euros": euros}


async def waiting(client, model, *calls, question="Please see to order AB-1234.", **fields):
    """The final event of a run whose model has made these calls."""
    model.script(Say(calls=calls))
    final = (await client.ask_streaming(question, canWait=True, **fields))[-1]
    assert final.data["outcome"] == "needs_input", final.data
    return final


def path_of(final, index=0):
    return f"/api/inputs/{final.data['pending'][index]['id']}"


async def answer(client, final, index=0, *, accept=True, value=None):
    return await client.post(path_of(final, index), json={"accept": accept, "value": value})


async def follow(client, final, *, after=None):
    headers = {"Last-Event-ID": str(final.id if after is None else after)}
    async with client.stream("GET", f"/api/chat/runs/{final.data['runId']}/events", headers=headers) as response:
        return [event async for event in events_of(response)]


async def ending(client, final):
    return (await follow(client, final))[-1].data


async def messages(client, final):
    return body(await client.get(f"/api/chat/conversations/{final.data['conversationId']}/messages"))["items"]
