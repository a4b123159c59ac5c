"""One pipeline and one access filter, whichever way a question comes."""

import asyncio
import json
from contextlib import asynccontextmanager

import openai
import pytest
from a2a.helpers import get_data_parts

from tests.support.a2a import agent_at, send
from tests.support.accounts import signed_in_as
from tests.support.audiences import collection
from tests.support.chat_server import Say
from tests.support.mcp import mcp_client
from tests.support.server import DOCUMENTS, body
from tests.support.widgets import add_widget, token_for, visitor

pytestmark = pytest.mark.slow

BONUS = "# Bonus\n\nThe retention bonus for directors is paid from the Quillon fund."
# Close enough to the question that an outsider's model is asked too.
PAYDAY = "# Payday\n\nThe retention bonus for directors is paid in December."
QUESTION = "Which fund is the retention bonus for directors paid from?"
CHANNELS = ("portal", "widget", "openai", "mcp", "a2a")


class Asker:
    """Each channel gives the answer's citations, and all that came back as text."""

    def __init__(self, user, page):
        self._user = user
        self._page = page

    async def portal(self):
        return await _streamed(self._user)

    async def widget(self):
        return await _streamed(self._page)

    async def openai(self):
        key = self._user.headers["Authorization"].removeprefix("Bearer ")
        async with openai.AsyncOpenAI(base_url=str(self._user.base_url.join("/v1")), api_key=key) as client:
            messages = [{"role": "user", "content": QUESTION}]
            completion = await client.chat.completions.create(model="citewell", messages=messages)
        return completion.citewell["citations"], completion.model_dump_json()

    async def mcp(self):
        async with mcp_client(self._user) as session:
            answer = await session.call_tool("ask", {"question": QUESTION})
            found = await session.call_tool("search", {"query": QUESTION})
        return answer.structured_content["citations"], answer.model_dump_json() + found.model_dump_json()

    async def a2a(self):
        task = await send(await agent_at(self._user), QUESTION)
        return get_data_parts(task.artifacts[0].parts)[0]["citations"], str(task)


async def _streamed(client):
    events = await client.ask_streaming(QUESTION)
    return events[-1].data["citations"], json.dumps([event.data for event in events])


@asynccontextmanager
async def asker(server, widget, name, groups):
    async with (
        signed_in_as(server, name, groups=groups) as user,
        visitor(server, widget, token=token_for(widget, sub=name, groups=groups)) as page,
    ):
        yield Asker(user, page)


@pytest.fixture
async def private_document(admin):
    await collection(admin, "People", groups=["hr"])
    private, _ = await asyncio.gather(admin.upload("zenith.md", BONUS, "People"), admin.upload("payday.md", PAYDAY))
    return private


@pytest.fixture
async def askers(server, admin, private_document):
    widget = await add_widget(admin, collections=["People", "Public"], groups=["hr"])
    async with asker(server, widget, "insider", ["hr"]) as insider, asker(server, widget, "outsider", []) as outsider:
        yield insider, outsider


def private_words_in(text):
    return [word for word in ("quillon", "zenith") if word in text.lower()]


async def check_every_channel(insider, outsider, requests):
    """`requests` gains what the chat model receives. Gives how many of them were for the outsider."""
    expected, _ = await insider.portal()
    assert [each["document"] for each in expected] == ["zenith.md"]
    for_outsider = 0
    for channel in CHANNELS:
        citations, reply = await getattr(insider, channel)()
        before = len(requests)
        _, withheld = await getattr(outsider, channel)()
        received = [request for request in requests[before:] if request.purpose != "title"]

        assert (channel, citations, private_words_in(reply)) == (channel, expected, ["quillon", "zenith"])
        assert (channel, private_words_in(withheld + json.dumps([each.body for each in received]))) == (channel, [])
        for_outsider += bool(received)
    return for_outsider


async def test_a_quoted_answer_has_the_same_sources_everywhere_until_its_document_is_deleted(
    admin, askers, private_document
):
    insider, outsider = askers
    await check_every_channel(insider, outsider, [])

    body(await admin.delete(f"{DOCUMENTS}/{private_document['id']}"))

    for channel in CHANNELS:
        assert (channel, private_words_in((await getattr(insider, channel)())[1])) == (channel, [])


async def test_a_written_answer_has_the_same_sources_and_an_outsiders_model_reads_nothing_private(askers, chat_server):
    def reply(request):
        if "Quillon" in request.text:
            return "The retention bonus for directors is paid from the Quillon fund [1]."
        if request.messages[-1]["role"] == "tool":
            return "The documents do not name the fund."
        return Say(calls=[("search_knowledge", {"query": "retention bonus fund"})])

    chat_server.replies["answer"] = reply

    assert await check_every_channel(*askers, chat_server.requests) == len(CHANNELS)
