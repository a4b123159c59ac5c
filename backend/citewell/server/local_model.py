"""The chat model that `citewell model install` has set up."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from citewell.api.backend import Backend
from citewell.core.errors import SetupError
from citewell.embedded.ollama_api import ollama_api

logger = logging.getLogger(__name__)


@asynccontextmanager
async def loading_local_model(backend: Backend) -> AsyncIterator[None]:
    """In the background, so that it neither delays nor prevents the start."""
    loading = asyncio.create_task(_load(backend))
    try:
        yield
    finally:
        loading.cancel()
        with suppress(asyncio.CancelledError):
            await loading


async def _load(backend: Backend) -> None:
    choice = await backend.models.choices.read("chat")
    if choice and choice.is_own_ollama:
        try:
            async with ollama_api(await backend.ollama.url()) as api:
                await api.load(choice.model)
        except SetupError as error:
            logger.warning("The local model %s is not available; see `citewell doctor`. %s", choice.model, error)
