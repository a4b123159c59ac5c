"""An admin's test of a model, which saves nothing."""

import asyncio
import io
import time
from contextlib import aclosing

from citewell.core.errors import InvalidInputError, SetupError, UnavailableError
from citewell.core.shapes import Shape
from citewell.db.model_tables import ChatRole
from citewell.models.chat import ChatRequest, Image, ToolSpec, UserMessage
from citewell.models.choices import Choice
from citewell.models.failover import ChatFailedError
from citewell.models.registry import Models

_SECONDS = 90
_TOOL = ToolSpec("search", "Searches documents.", {"type": "object", "properties": {"query": {"type": "string"}}})


class Trial(Shape, frozen=True):
    duration_ms: int
    calls_tools: bool | None = None
    """Whether a chat model accepted a request that offers a tool."""


async def try_chat(models: Models, role: ChatRole, choice: Choice) -> Trial:
    model, began = models.chat_from({role: choice}, trial=True), time.perf_counter()
    images, tools = ((_white_square(),), ()) if role == "vision" else ((), (_TOOL,))
    request = ChatRequest([UserMessage("Reply with the word OK.", images)], tools, max_tokens=256)
    try:
        async with asyncio.timeout(_SECONDS), aclosing(model.stream(request)) as deltas:
            async for _ in deltas:
                pass
    except ChatFailedError as failure:
        raise InvalidInputError(failure.detail) from failure
    except TimeoutError:
        raise InvalidInputError(f"The model did not finish a short reply within {_SECONDS} seconds.") from None
    return Trial(_since(began), model.calls_tools if tools else None)


async def try_reranker(models: Models, choice: Choice) -> Trial:
    try:
        reranker = await models.reranker(choice)
        began = time.perf_counter()
        await reranker.score("When does the office open?", ["The office opens at nine.", "Parcels arrive at noon."])
    except (SetupError, UnavailableError) as error:
        raise InvalidInputError(str(error)) from error
    return Trial(_since(began))


def _since(began: float) -> int:
    return round((time.perf_counter() - began) * 1000)


def _white_square() -> Image:
    from PIL.Image import new

    file = io.BytesIO()
    new("RGB", (64, 64), "white").save(file, "PNG")
    return Image(file.getvalue(), "image/png")
