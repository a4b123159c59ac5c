"""OpenAI's chat completions, and the many servers that imitate them."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from openai import AsyncOpenAI, omit
from openai.types.chat import ChatCompletionChunk
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIChatModelSettings, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from citewell.models.chat import ChatRequest, Delta
from citewell.models.providers.adapter import Adapter, Endpoint, ProviderError
from citewell.models.providers.sdk import UNSENT_KEY, Connection, SdkAdapter


def connect(endpoint: Endpoint) -> Adapter:
    connection = Connection(endpoint, "authorization", "Bearer ")
    client = AsyncOpenAI(api_key=UNSENT_KEY, base_url=endpoint.base_url, http_client=connection.client, max_retries=0)
    profile = OpenAIModelProfile(
        openai_chat_streaming_requires_finish_reason=True,
        openai_chat_streaming_repeats_usage_totals=True,
        openai_chat_supports_multiple_system_messages=False,
        openai_supports_strict_tool_definition=False,
    )
    provider = OpenAICompatibleProvider(endpoint.provider, openai_client=client, profile=profile)
    # Ollama and DeepSeek silently ignore the newer name, and OpenAI's reasoning models refuse the older one.
    is_openai = endpoint.provider == "azure" or client.base_url.host == "api.openai.com"
    limit_field = "max_completion_tokens" if is_openai else "max_tokens"
    return _Compatible(_Model(endpoint.model, provider=provider), connection, limit_field)


class _Stream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        """Some servers give every tool call the index 0, or none, and tell them apart by id alone."""
        places: dict[str, int] = {}
        latest: dict[int, int] = {}
        async for chunk in super().validate_chunks():
            delta = chunk.choices[0].delta if chunk.choices else None
            for call in (delta and delta.tool_calls) or ():
                is_named = call.function and call.function.name
                if call.id in places:
                    latest[call.index] = places[call.id]
                elif is_named or call.index not in latest:
                    latest[call.index] = places[call.id or f"#{len(places)}"] = len(places)
                call.index = latest[call.index]
            yield chunk


class _Model(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream


class _Compatible(SdkAdapter):
    def __init__(self, model: OpenAIChatModel, connection: Connection, limit_field: str) -> None:
        super().__init__(model, connection)
        self._limit_field = limit_field
        self._asks_for_usage = True
        self._reasons_with_tools = not model.profile.get("openai_chat_function_tools_require_reasoning_off")

    async def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        tried = set()
        while True:
            tried.add((self._limit_field, self._asks_for_usage))
            limit_field = self._limit_field
            try:
                async with aclosing(super().stream(request)) as deltas:
                    async for delta in deltas:
                        yield delta
                return
            except ProviderError as error:
                if error.status not in {400, 422}:
                    raise
                if "stream_options" in str(error):
                    self._asks_for_usage = False
                elif limit_field == "max_tokens" and "max_completion_tokens" in str(error) and "support" in str(error):
                    self._limit_field = "max_completion_tokens"
                elif limit_field == "max_completion_tokens" and limit_field in str(error):
                    self._limit_field = "max_tokens"
                if (self._limit_field, self._asks_for_usage) in tried:
                    raise

    def _settings(self, request: ChatRequest) -> ModelSettings:
        body: dict[str, object] = {self._limit_field: request.max_tokens} if request.max_tokens else {}
        if not self._asks_for_usage:
            body["stream_options"] = omit
        settings = OpenAIChatModelSettings(extra_body=body)
        if request.tools and not self._reasons_with_tools:
            settings["openai_reasoning_effort"] = "none"
        return settings

    def _is_whole(self, response: ModelResponse) -> bool:
        """The profile has raised if there was no finish reason, and servers invent reasons of their own."""
        return True
