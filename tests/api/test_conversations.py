from tests.support.server import Client, body

CONVERSATIONS = "/api/chat/conversations"


async def titles(client):
    return [conversation["title"] for conversation in body(await client.get(CONVERSATIONS))["items"]]


async def test_a_browser_lists_renames_and_deletes_its_own_conversations(server, guest):
    await guest.get("/api/portal")
    first, second = (await guest.ask("Hello"))["conversationId"], (await guest.ask("Thanks"))["conversationId"]
    assert await titles(guest) == ["Thanks", "Hello"]

    body(await guest.patch(f"{CONVERSATIONS}/{first}", json={"title": " <b>Mine</b>\0 "}))
    body(await guest.delete(f"{CONVERSATIONS}/{second}"))

    assert await titles(guest) == ["<b>Mine</b>"]
    assert (await guest.get(f"{CONVERSATIONS}/{second}/messages")).status_code == 404
    async with Client(server.url) as stranger:
        assert await titles(stranger) == []
        await stranger.get("/api/portal")
        assert await titles(stranger) == []


async def test_history_is_paged_newest_first(guest):
    conversation = (await guest.ask("Hi"))["conversationId"]
    for question in ["Hello", "Thanks", "Good morning"]:
        await guest.ask(question, conversationId=conversation)

    page = body(await guest.get(f"{CONVERSATIONS}/{conversation}/messages", params={"limit": 2, "offset": 1}))

    assert page["total"] == 4
    assert [(item["question"], item["answer"]["outcome"]) for item in page["items"]] == [
        ("Thanks", "answered"),
        ("Hello", "answered"),
    ]
    assert (await guest.get(CONVERSATIONS, params={"limit": 1001})).status_code == 400


async def test_a_conversation_that_a_user_continues_is_closed_to_guests(admin, guest):
    conversation = (await guest.ask("Hello"))["conversationId"]

    run = (await admin.ask("Thanks", conversationId=conversation))["runId"]

    assert await titles(admin) == ["Hello"]
    for response in [
        await guest.post("/api/chat", json={"question": "Hi", "conversationId": conversation}),
        await guest.get(f"{CONVERSATIONS}/{conversation}/messages"),
        await guest.patch(f"{CONVERSATIONS}/{conversation}", json={"title": "Taken"}),
        await guest.delete(f"{CONVERSATIONS}/{conversation}"),
        await guest.get(f"/api/chat/runs/{run}/events"),
        await guest.post(f"/api/chat/runs/{run}/stop"),
    ]:
        assert response.status_code == 404
