"""A chat model as a program names it. The providers, retries and fallback are the server's."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import KW_ONLY, dataclass, field

from citewell.core.errors import InvalidInputError
from citewell.models.chat import ChatModel, ModelUnavailableError
from citewell.models.choices import checked_base_url
from citewell.models.failover import ChatFailedError, Failover, Member
from citewell.models.providers.adapter import Endpoint
from citewell.models.providers.catalog import is_plug_in, presets
from citewell.models.providers.pool import Adapters


@dataclass(frozen=True)
class Model:
    provider: str
    name: str
    _: KW_ONLY
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    """Unless given, and only for the provider's own address, that in a variable such as OPENAI_API_KEY."""
    context_tokens: int = 128_000
    fallback: "Model | None" = None

    def __post_init__(self) -> None:
        if self.context_tokens < 1024:
            raise InvalidInputError("A model needs context_tokens of 1024 or more.")
        _endpoint(self)


@asynccontextmanager
async def connected(model: Model) -> AsyncIterator[ChatModel]:
    """For one call, so that a Model is bound to no event loop and needs no closing."""
    adapters = Adapters()
    try:
        yield Failover(_members(model), adapters.at)
    except ChatFailedError as failure:
        raise ModelUnavailableError(failure.detail) from None
    finally:
        await adapters.close()


def _members(model: Model) -> list[Member]:
    async def endpoint() -> Endpoint:
        return _endpoint(model)

    async def remember_no_tools() -> None:
        """There is nowhere to keep it."""

    first = Member(model.name, model.context_tokens, True, endpoint, remember_no_tools)
    return [first, *(_members(model.fallback) if model.fallback else [])]


def _endpoint(model: Model) -> Endpoint:
    usual = {preset.provider: preset.base_url for preset in presets("chat")}
    if model.provider not in usual:
        raise InvalidInputError(f"The provider must be one of: {', '.join(usual)}. Not {model.provider!r}.")
    address = (model.base_url or "").strip() or usual[model.provider]
    if not address and not is_plug_in(model.provider):
        raise InvalidInputError(f"Give base_url: {model.provider} has no standard address.")
    base_url = checked_base_url(address, model.provider) if address else None
    key = model.api_key
    if key is None and base_url == usual[model.provider]:
        key = os.environ.get(f"{model.provider.upper()}_API_KEY")
    return Endpoint(model.provider, model.name, base_url, (key or "").strip() or None)
