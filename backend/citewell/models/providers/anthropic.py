"""Anthropic's Messages API."""

from collections.abc import AsyncGenerator

from anthropic import AsyncAnthropic
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from citewell.models.chat import ChatRequest, Delta
from citewell.models.providers.adapter import Adapter, Endpoint
from citewell.models.providers.sdk import UNSENT_KEY, Connection, SdkAdapter
from citewell.models.providers.transcript import without_tools


def connect(endpoint: Endpoint) -> Adapter:
    connection = Connection(endpoint, "x-api-key")
    client = AsyncAnthropic(
        api_key=UNSENT_KEY, base_url=endpoint.base_url, http_client=connection.client, max_retries=0
    )
    return _Anthropic(AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=client)), connection)


class _Anthropic(SdkAdapter):
    def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        # Tool blocks may be refused in a request that defines no tools.
        return super().stream(request if request.tools else without_tools(request))
