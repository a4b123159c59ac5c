"""Each provider against a server that speaks as its documentation does."""

import asyncio
import base64
import json

import pytest

from citewell.models.chat import (
    AssistantMessage,
    ChatRequest,
    Image,
    ModelUnavailableError,
    Restarted,
    SystemMessage,
    TextDelta,
    ThinkingDelta,
    ToolMessage,
    ToolSpec,
    UserMessage,
)
from tests.support.chat_server import Raw, Refuse, Say
from tests.support.providers import KEY, QUESTION, deltas_of, text_of

SEARCH = ToolSpec("search", "Searches.", {"type": "object", "properties": {"query": {"type": "string"}}})
PICTURE = base64.b64encode(b"picture").decode()
SIGNATURE = base64.b64encode(b"signed").decode()
MODELS = {"openai": "first", "anthropic": "claude-sonnet-5-5", "gemini": "gemini-3.5-flash"}


def claude(*blocks, stop="end_turn"):
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": MODELS["anthropic"], "content": []}
    events = [("message_start", {"message": {**message, "usage": {"input_tokens": 25, "output_tokens": 1}}})]
    for index, (block, *deltas) in enumerate(blocks):
        events += [("content_block_start", {"index": index, "content_block": block}), ("ping", {})]
        events += [("content_block_delta", {"index": index, "delta": delta}) for delta in deltas]
        events += [("content_block_stop", {"index": index})] if stop else []
    if stop:
        events += [("message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 9}})]
        events += [("message_stop", {})]
    return Raw([(name, {"type": name, **data}) for name, data in events])


def gemini(*parts, stop="STOP"):
    events = [{"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0}]} for part in parts]
    if stop:
        events[-1]["candidates"][0]["finishReason"] = stop
        events[-1]["usageMetadata"] = {"promptTokenCount": 25, "candidatesTokenCount": 9, "totalTokenCount": 34}
    return Raw(events)


def saying(provider, *pieces, cut=False):
    if provider == "anthropic":
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
        return claude([{"type": "text", "text": ""}, *deltas], stop=None if cut else "end_turn")
    if provider == "gemini":
        return gemini(*({"text": piece} for piece in pieces), stop=None if cut else "STOP")
    return Say(pieces, cut=cut)


def sloppy(*deltas, stop="stop"):
    return Raw([*({"choices": [{"delta": delta}]} for delta in deltas), {"choices": [{"finish_reason": stop}]}])


async def two_steps(bench, provider, first_reply):
    """Asks with a picture, answers the model's two calls, and gives the second request."""
    bench.service.script(first_reply, saying(provider, "At ", "nine."))
    model = bench.model(MODELS[provider], provider=provider)
    messages = [SystemMessage("Be brief."), UserMessage("When?", (Image(b"picture", "image/png"),))]

    deltas = await deltas_of(model, ChatRequest(messages, [SEARCH], max_tokens=300))

    calls = deltas[-1].tool_calls
    assert [(call.name, json.loads(call.arguments)["query"]) for call in calls] == [("search", "a"), ("search", "b")]
    assert (text_of(deltas, ThinkingDelta), deltas[-1].input_tokens) == ("Look twice.", 25)
    messages += [AssistantMessage("", calls, deltas[-1].replay), *(ToolMessage("Nine.", call) for call in calls)]
    assert text_of(await deltas_of(model, ChatRequest(messages, [SEARCH], max_tokens=300))) == "At nine."
    return bench.service.requests[1]


async def test_openai_tool_calls_stream_in_and_are_replayed(bench):
    calls = [("search", {"query": "a"}), ("search", {"query": "b"})]

    sent = await two_steps(bench, "openai", Say(calls=calls, reasoning="Look twice.", input_tokens=25))

    assert (sent.path, sent.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (sent.tools, sent.body["max_tokens"]) == (["search"], 300)
    system, user, assistant, *results = sent.messages
    assert system == {"role": "system", "content": "Be brief."}
    assert user["content"][1]["image_url"]["url"] == f"data:image/png;base64,{PICTURE}"
    assert assistant["reasoning_content"] == "Look twice."
    assert [call["id"] for call in assistant["tool_calls"]] == ["call_1_0", "call_1_1"]
    assert results == [{"role": "tool", "tool_call_id": f"call_1_{n}", "content": "Nine."} for n in (0, 1)]


async def test_anthropic_tool_calls_stream_in_and_are_replayed_with_signed_thinking(bench):
    thinking = [
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "thinking_delta", "thinking": "Look twice."},
        {"type": "signature_delta", "signature": SIGNATURE},
    ]
    calls = [
        [{"type": "tool_use", "id": f"toolu_{query}", "name": "search", "input": {}}]
        + [{"type": "input_json_delta", "partial_json": piece} for piece in ("", '{"que', f'ry": "{query}"}}')]
        for query in "ab"
    ]

    sent = await two_steps(bench, "anthropic", claude(thinking, *calls, stop="tool_use"))

    assert (sent.path, sent.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert sent.headers["anthropic-version"]
    assert (sent.body["max_tokens"], sent.body["tools"][0]["input_schema"]["type"]) == (300, "object")
    assert "Be brief." in json.dumps(sent.body["system"])
    user, assistant, results = (message["content"] for message in sent.messages)
    assert user[1]["source"] == {"type": "base64", "media_type": "image/png", "data": PICTURE}
    assert assistant[0] == {"type": "thinking", "thinking": "Look twice.", "signature": SIGNATURE}
    assert [block["input"] for block in assistant[1:]] == [{"query": "a"}, {"query": "b"}]
    assert [block["tool_use_id"] for block in results] == ["toolu_a", "toolu_b"]


async def test_gemini_tool_calls_stream_in_and_are_replayed_with_their_signature(bench):
    first, second = ({"functionCall": {"name": "search", "args": {"query": query}}} for query in "ab")
    reply = gemini({"text": "Look twice.", "thought": True}, {**first, "thoughtSignature": SIGNATURE}, second)

    sent = await two_steps(bench, "gemini", reply)

    assert sent.path == "/v1beta/models/gemini-3.5-flash:streamGenerateContent"
    assert sent.headers["x-goog-api-key"] == KEY
    assert sent.body["systemInstruction"]["parts"] == [{"text": "Be brief."}]
    assert sent.body["tools"][0]["functionDeclarations"][0]["name"] == "search"
    user, assistant, results = (content["parts"] for content in sent.body["contents"])
    assert user[1]["inlineData"]["data"] == PICTURE
    assert [part.get("thoughtSignature") for part in assistant if "functionCall" in part] == [SIGNATURE, None]
    assert [part["functionResponse"]["name"] for part in results] == ["search", "search"]


@pytest.mark.parametrize("provider", MODELS)
async def test_a_rate_limit_is_waited_out_and_a_cut_stream_begun_again(bench, provider):
    error = {"error": {"type": "rate_limit_error", "code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Slow down"}}
    limited = Refuse(429, error, {"retry-after": "1"})
    bench.service.script(limited, saying(provider, "At ", "ni", cut=True), saying(provider, "At ", "nine."))

    deltas = await deltas_of(bench.model(MODELS[provider], provider=provider))

    assert deltas[:-1] == [TextDelta("At "), TextDelta("ni"), Restarted(), TextDelta("At "), TextDelta("nine.")]
    first, second, _ = bench.service.requests
    assert second.at - first.at >= 1


@pytest.mark.parametrize("provider", MODELS)
async def test_leaving_a_stream_closes_its_connection(bench, provider):
    reply = saying(provider, "At ", cut=True)
    bench.service.script(Raw(reply.events, hang=True) if isinstance(reply, Raw) else Say("At ", hang=True))
    stream = bench.model(MODELS[provider], provider=provider).stream(QUESTION)

    assert await anext(stream) == TextDelta("At ")
    await stream.aclose()

    await asyncio.wait_for(bench.service.requests[0].closed.wait(), 10)


@pytest.mark.parametrize("provider", MODELS)
async def test_nothing_from_the_environment_is_sent(bench, provider, monkeypatch):
    for vendor in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI"):
        for name in ("API_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{vendor}_{name}", "stray")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "Authorization: stray\nX-Team: stray")
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{bench.service.url}/stray")
    monkeypatch.setenv("http_proxy", bench.service.url.replace("//", "//stray:stray@").removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    bench.service.script(saying(provider, "Nine."))

    assert text_of(await deltas_of(bench.model(MODELS[provider], provider=provider, key=None))) == "Nine."

    (sent,) = bench.service.requests
    assert "stray" not in f"{sent.path} {sent.headers}"
    assert not {"authorization", "proxy-authorization", "x-api-key", "x-goog-api-key"} & sent.headers.keys()


@pytest.mark.parametrize(
    "marks",
    [
        ({"index": 0}, {"index": 1}),
        ({"index": 0, "id": "x"}, {"index": 1, "id": "x"}),
        ({}, {}),
        ({"index": 0, "id": "x"}, {"index": 0, "id": "y"}),
        ({"id": "x"}, {"id": "y"}),
    ],
)
async def test_tool_calls_are_told_apart_however_a_server_marks_them(bench, marks):
    fragments = [
        {"tool_calls": [{**mark, "function": function}]}
        for mark, query in zip(marks, "ab", strict=True)
        for function in ({"name": "search", "arguments": '{"query": '}, {"arguments": f'"{query}"}}'})
    ]
    bench.service.script(sloppy({"content": None}, *fragments, stop="eos"))

    (finished,) = await deltas_of(bench.model(), ChatRequest(QUESTION.messages, [SEARCH]))

    assert [call.arguments for call in finished.tool_calls] == ['{"query": "a"}', '{"query": "b"}']
    assert len({call.id for call in finished.tool_calls if call.id}) == 2
    assert finished.input_tokens is None


async def test_arguments_come_as_the_model_wrote_them(bench):
    bench.service.script(Say(calls=[("search", '{"query": "a')], finish_reason="length"))

    (finished,) = await deltas_of(bench.model(), ChatRequest(QUESTION.messages, [SEARCH]))

    assert (finished.tool_calls[0].arguments, finished.cut_short) == ('{"query": "a', True)
    bench.service.script("Nine.")
    await deltas_of(bench.model(), ChatRequest([AssistantMessage("", finished.tool_calls)], [SEARCH]))
    replayed = bench.service.requests[1].messages[0]["tool_calls"][0]["function"]["arguments"]
    assert json.loads(replayed) == {"invalid_json": '{"query": "a'}


async def test_a_line_separator_in_the_text_does_not_end_an_event(bench):
    bench.service.script(Raw(['{"choices": [{"delta": {"content": "At\u2028nine."}, "finish_reason": "stop"}]}']))

    assert text_of(await deltas_of(bench.model())) == "At\u2028nine."


async def test_a_server_that_does_not_stream_is_understood(bench):
    bench.service.script(Refuse(200, {"choices": [{"message": {"content": "Nine."}, "finish_reason": "stop"}]}))

    assert text_of(await deltas_of(bench.model())) == "Nine."


async def test_an_error_inside_a_stream_is_a_failure(bench):
    error = {"error": {"message": "The server had an error", "type": "server_error"}}
    bench.service.script(Raw([{"choices": [{"delta": {"content": "At te"}}]}, error, "[DONE]"]), "At\0 nine.")

    assert text_of(await deltas_of(bench.model())) == "At nine."


async def test_fields_that_a_server_refuses_are_dropped_for_good(bench):
    def strict(request):
        if "stream_options" in request.body:
            return Refuse(422, {"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs"}]})
        if "max_tokens" in request.body:
            return Refuse(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
        return "Nine."

    bench.service.replies["answer"] = strict
    for _ in range(2):
        assert text_of(await deltas_of(bench.model(), ChatRequest(QUESTION.messages, max_tokens=50))) == "Nine."

    assert len(bench.service.requests) == 4
    assert bench.service.requests[-1].body["max_completion_tokens"] == 50


async def test_a_page_that_is_no_stream_is_a_failure(bench):
    bench.service.replies["answer"] = Refuse(200, {"welcome": "to the home page"})

    with pytest.raises(ModelUnavailableError):
        await deltas_of(bench.model())
