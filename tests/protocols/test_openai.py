import asyncio
import base64
import json
from io import BytesIO

import openai
import pytest
from PIL import Image

from citewell.api import event_stream
from tests.support.accounts import signed_in_as, with_key
from tests.support.business import business_databases
from tests.support.chat_server import Say
from tests.support.recorder import recording
from tests.support.server import Client, body
from tests.support.shop import SHOP, add_source
from tests.support.waiting import eventually

LEAVE = "# Leave\n\nEmployees get 25 days of annual leave each year."
QUESTION = "How many days of annual leave do employees get?"
ANSWER = "Employees get 25 days of annual leave each year [1]."
SOURCES = "\n\nSources:\n- [1] leave.md › Leave"
COMPLETIONS = "/v1/chat/completions"
WEATHER = {
    "type": "function",
    "function": {"name": "weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}},
}


def sdk(client):
    key = client.headers["Authorization"].removeprefix("Bearer ")
    return openai.AsyncOpenAI(base_url=str(client.base_url.join("/v1")), api_key=key, max_retries=0)


def user(content):
    return {"role": "user", "content": content}


def picture(url):
    return {"type": "image_url", "image_url": {"url": url, "detail": "auto"}}


async def complete(client, *messages, model="citewell", **fields):
    return await client.chat.completions.create(model=model, messages=list(messages), **fields)


async def streamed(client, *messages, **fields):
    """As the SDK itself adds the chunks up."""
    async with client.chat.completions.stream(model="citewell", messages=list(messages), **fields) as stream:
        return await stream.get_final_completion()


def content(completion):
    return completion.choices[0].message.content


async def test_the_stock_client_gets_the_portals_sources_under_its_keys_permissions(server, admin):
    await admin.upload("leave.md", LEAVE)
    await admin.upload("pay.md", "The director's bonus is 9,000 euros.", "Private")
    async with signed_in_as(server, "ada") as ada, with_key(server, ada, "ask") as key, sdk(key) as client:
        portal = await ada.ask(QUESTION)
        whole = await complete(client, user(QUESTION), temperature=0.2, n=1, stop=None, extra_body={"chat_id": "x"})
        parts = user([{"type": "text", "text": QUESTION}])
        chunks = [chunk async for chunk in await complete(client, parts, stream=True)]

        assert content(whole) == portal["answer"] + SOURCES
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == content(whole)
        assert whole.citewell["citations"] == chunks[-1].citewell["citations"] == portal["citations"]
        assert [chunk.choices[0].finish_reason for chunk in chunks if chunk.choices[0].finish_reason] == ["stop"]
        follow_up = await complete(client, user(QUESTION), whole.choices[0].message, user("Is that each year?"))
        assert content(follow_up).endswith(SOURCES)
        hidden = await complete(client, user("What is the director's bonus?"))
        assert (hidden.citewell["outcome"], "9,000" in hidden.to_json()) == ("not_found", False)
        assert body(await ada.get("/api/chat/conversations"))["total"] == 1

        assert [model.id async for model in client.models.list()] == [(await client.models.retrieve("citewell")).id]
        tools = body(await key.get("/v1/tools"))["data"]
        assert [tool["function"]["name"] for tool in tools] == ["search_knowledge", "read_document"]
        assert body(await key.get("/v1/health")) == {"status": "ok"}


async def test_refusals_come_in_openais_shape(server, admin):
    body(await admin.patch("/api/admin/settings", json={"userQuestionsPerMinute": 1, "blockedInputPatterns": ["zork"]}))
    async with Client(server.url) as browser:
        browser.cookies.set("citewell_session", server.admin_token)
        assert (await browser.get("/api/auth/me")).status_code == 200
        refused = [await browser.get(f"/v1/{path}") for path in ("models", "models/citewell", "tools", "health")]
        refused.append(await browser.post(COMPLETIONS, json={}, headers={"X-Requested-With": "fetch"}))
        assert {(each.status_code, each.json()["error"]["code"]) for each in refused} == {(401, "invalid_api_key")}

    async with sdk(admin) as client, recording() as elsewhere:
        with pytest.raises(openai.NotFoundError, match="gpt-4o") as error:
            await complete(client, user("Hello"), model="gpt-4o")
        assert error.value.code == "model_not_found"
        with pytest.raises(openai.NotFoundError, match="some/other"):
            await client.models.retrieve("some/other")
        with pytest.raises(openai.NotFoundError, match="Use the Chat Completions API"):
            await client.responses.create(model="citewell", input="Hello")
        for field, value in [("n", 2), ("response_format", {"type": "json_object"}), ("tool_choice", "required")]:
            with pytest.raises(openai.BadRequestError) as error:
                await complete(client, user("Hello"), **{field: value})
            assert error.value.param == field
        call = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
        for messages, cause in [
            ([], "messages"),
            ([{"role": "system", "content": "Be kind."}], "no question"),
            ([user(" ")], "empty"),
            ([user("x" * 5000)], "Shorten it"),
            ([user([picture(f"{elsewhere.url}/cat.png")])], "not a data URL"),
            ([user([picture("data:image/png;base64,AAAA")])], "not a PNG"),
            ([user([{"type": "file", "file": {"file_id": "1"}}])], "upload files"),
            ([user("Hello"), {"role": "assistant", "content": "Well,"}], "cannot be continued"),
            ([user("Hello"), {"role": "assistant", "tool_calls": [call]}], "has no result"),
            ([user("Hello"), {"role": "tool", "tool_call_id": "a", "content": "1"}], "answers no call"),
            ([user("What is zork?")], "not allowed here"),
        ]:
            with pytest.raises(openai.BadRequestError, match=cause):
                await complete(client, *messages)
        assert not elsewhere.received
        with pytest.raises(openai.APIError, match="not allowed here") as error:
            await streamed(client, user("What is zork?"))
        assert error.value.code == "content_filter"

    assert (await admin.post(COMPLETIONS, content=b"{")).json()["error"]["type"] == "invalid_request_error"
    huge = await admin.post(COMPLETIONS, content=bytes(60 * 2**20))
    assert (huge.status_code, huge.json()["error"]["code"]) == (413, "request_too_large")
    async with signed_in_as(server, "ada") as ada, sdk(ada) as client:
        # Three, in case a minute ends between two of them.
        tries = await asyncio.gather(*(complete(client, user("Hello")) for _ in range(3)), return_exceptions=True)
        limited = next(each for each in tries if isinstance(each, openai.RateLimitError))
        assert (limited.code, int(limited.response.headers["Retry-After"]) > 0) == ("rate_limit_exceeded", True)


async def test_a_written_answer_is_streamed_as_checked_and_a_disconnect_stops_the_model(
    admin, chat_server, monkeypatch
):
    await admin.upload("leave.md", LEAVE)
    async with sdk(admin) as client:
        draft = f"{ANSWER} Managers get 99 days of annual leave [1]."
        retracted = Say("Employees get plenty of ", calls=[("search_knowledge", {"query": "leave"})], input_tokens=100)
        chat_server.script(draft, retracted, Say(draft, input_tokens=200))
        portal = await admin.ask(QUESTION)
        history = [
            {"role": "developer", "content": "Write for apprentices."},
            {"role": "assistant", "content": "Welcome!"},
            user([picture("data:image/png;base64,AAAA")]),
            user("Who approves travel?"),
            {"role": "assistant", "content": "The bursar does [1].\n\nSources:\n- [1] travel.md"},
        ]
        answer = await streamed(client, *history, user(QUESTION), stream_options={"include_usage": True})

        assert content(answer) == portal["answer"] + SOURCES
        assert portal["answer"] != draft
        assert (answer.usage.prompt_tokens, answer.usage.completion_tokens, answer.usage.total_tokens) == (300, 2, 302)
        assert all(each["content"] for each in chat_server.asked()[1].messages)
        told = chat_server.asked()[-1].text
        assert [each in told for each in ("apprentices", "The bursar does", "travel.md")] == [True, True, False]

        chat_server.script(Say("Employees ", hang=True), Say("Employees ", hang=True))
        waiting = asyncio.create_task(complete(client, user(QUESTION)))
        await eventually(lambda: len(chat_server.asked()) == 4)
        waiting.cancel()
        await eventually(chat_server.asked()[-1].closed.is_set, timeout=15)

    monkeypatch.setattr(event_stream, "PING_SECONDS", 0.05)
    async with admin.stream("POST", COMPLETIONS, json={"messages": [user(QUESTION)], "stream": True}) as response:
        async for line in response.aiter_lines():
            if line == ": ping" and len(chat_server.asked()) == 5:
                break
    await eventually(chat_server.asked()[-1].closed.is_set, timeout=15)


async def test_the_clients_own_tools_come_back_as_calls_and_their_results_are_cited(admin, chat_server):
    asked = user("What is the weather in Oslo?")
    calling = Say(calls=[("weather", {"city": "Oslo"}), ("weather", {"city": "Rome"})])
    chat_server.script(calling, calling, "It is sunny in Oslo [1].", "NOT_FOUND")
    async with sdk(admin) as client:
        both = (await complete(client, asked, tools=[WEATHER])).choices[0]
        chunks = [
            chunk.choices[0]
            async for chunk in await complete(client, asked, tools=[WEATHER], parallel_tool_calls=False, stream=True)
        ]
        cities = [json.loads(call.function.arguments)["city"] for call in both.message.tool_calls]
        assert (both.finish_reason, both.message.content, cities) == ("tool_calls", None, ["Oslo", "Rome"])
        (call,) = [call for chunk in chunks for call in chunk.delta.tool_calls or ()]
        assert (call.index, call.function.name, chunks[-1].finish_reason) == (0, "weather", "tool_calls")

        results = [
            {"role": "tool", "tool_call_id": call.id, "content": f"It is sunny in {city}."}
            for call, city in zip(both.message.tool_calls, cities, strict=True)
        ]
        answer = await complete(client, asked, both.message, *results, tools=[WEATHER])
        assert content(answer).startswith("It is sunny in Oslo [1].\n\nSources:\n- [1] weather")

        await complete(client, asked, tools=[WEATHER], tool_choice="none")
        assert ["weather" in request.tools for request in chat_server.asked()] == [True, True, True, False]


@pytest.mark.slow
async def test_an_image_reaches_the_vision_model(admin, chat_server):
    body(await admin.put("/api/admin/ai/vision", json=chat_server.form()))
    Image.new("RGB", (64, 64), "red").save(saved := BytesIO(), "PNG")
    url = f"data:image/png;base64,{base64.b64encode(saved.getvalue()).decode()}"
    chat_server.script("The square is red.", purpose="image")
    chat_server.script("The square is red [1].")
    async with sdk(admin) as client:
        answer = await complete(client, user([{"type": "text", "text": "What colour is the square?"}, picture(url)]))

    assert url in json.dumps(chat_server.asked("image")[0].body)
    assert content(answer).startswith("The square is red [1].\n\nSources:\n- [1] Image")


@pytest.mark.slow
async def test_a_data_answer_holds_its_table_and_a_choice_is_made_by_the_next_message(
    request, databases, config, admin
):
    async with business_databases(request, databases, config.home / "databases") as business, sdk(admin) as client:
        await add_source(admin, await business.make("sqlite", *SHOP), "North")
        await add_source(admin, await business.make("sqlite", *SHOP, "DELETE FROM orders WHERE id = 4"), "South *2*")
        asked = user("How many orders are there?")
        tie = (await complete(client, asked)).choices[0].message

        for reply in ("2", " south *2*. "):
            assert "|--:|\n| 3 |\n" in content(await complete(client, asked, tie, user(reply)))
        listed = await complete(client, user("List the customers"), extra_body={"data_source": "North"})
        assert r"| \[Cedar\](x) \*Yard\* \<b\> |" in content(listed)
        assert "North" in content(listed).splitlines()[-1]
