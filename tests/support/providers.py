"""Chat models at scripted servers, without the app around them."""

from contextlib import asynccontextmanager

from citewell.models.chat import ChatRequest, Restarted, TextDelta, UserMessage
from citewell.models.failover import Failover, Member
from citewell.models.providers.adapter import Endpoint
from citewell.models.providers.pool import Adapters
from tests.support.chat_server import scripted_chat

KEY = "sk-0123456789abcdef"
QUESTION = ChatRequest([UserMessage("When does the office open?")])


class Bench:
    def __init__(self, service):
        self.service = service
        self.adapters = Adapters()

    def model(self, *names, provider="openai", key=KEY):
        """Each name is the fallback of the one before it."""
        url = self.service.url if provider == "openai" else self.service.url.removesuffix("/v1")
        return Failover([_member(Endpoint(provider, name, url, key)) for name in names or ["first"]], self.adapters.at)


def _member(endpoint):
    async def reach():
        return endpoint

    async def remember():
        pass

    return Member(endpoint.model, 128_000, True, reach, remember)


@asynccontextmanager
async def open_bench():
    async with scripted_chat() as service:
        bench = Bench(service)
        try:
            yield bench
        finally:
            await bench.adapters.close()


async def deltas_of(model, request=QUESTION):
    return [delta async for delta in model.stream(request)]


def text_of(deltas, kind=TextDelta):
    """What stands after the last restart."""
    text = ""
    for delta in deltas:
        text = "" if isinstance(delta, Restarted) else text + (delta.text if isinstance(delta, kind) else "")
    return text
