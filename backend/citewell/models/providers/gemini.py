"""The Gemini API."""

from google.genai import Client
from google.genai.types import HttpOptions, HttpRetryOptions
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from citewell.models.providers.adapter import Adapter, Endpoint
from citewell.models.providers.sdk import UNSENT_KEY, Connection, SdkAdapter


def connect(endpoint: Endpoint) -> Adapter:
    connection = Connection(endpoint, "x-goog-api-key")
    options = HttpOptions(
        base_url=endpoint.base_url,
        api_version="v1beta",
        httpx_async_client=connection.client,
        retry_options=HttpRetryOptions(attempts=1),
    )
    client = Client(vertexai=False, api_key=UNSENT_KEY, http_options=options)
    return SdkAdapter(GoogleModel(endpoint.model, provider=GoogleProvider(client=client)), connection)
