"""`citewell.extract`."""

import asyncio
import json
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from citewell.assistant.agent.prompts import as_data
from citewell.assistant.extraction import extract_as
from citewell.core.errors import InvalidInputError
from citewell.core.text import storable
from citewell.library.images import ImageSource, read_images
from citewell.library.model import Model, connected
from citewell.models.chat import Message, ModelUnavailableError, SystemMessage, UserMessage
from citewell.tools.python_schemas import problems_of, schema_of

Value = TypeVar("Value")


async def extract(
    source: str | ImageSource, shape: type[Value], *, model: Model, instructions: str = "", timeout: float = 120
) -> Value:
    """A string is the text itself. Bytes and a path are an image."""
    adapter = TypeAdapter(shape)

    def convert(value: Any) -> Value:
        try:
            return adapter.validate_json(json.dumps(value))
        except ValidationError as error:
            raise ValueError(problems_of(error)) from None

    messages: list[Message] = [SystemMessage(instructions)] if instructions else []
    messages.append(await _message(source))
    try:
        async with asyncio.timeout(timeout), connected(model) as chat:
            return await extract_as(chat, messages, schema_of(adapter), convert)
    except TimeoutError:
        raise ModelUnavailableError(f"The model gave no result within {timeout:g} s. Raise timeout.") from None


async def _message(source: str | ImageSource) -> UserMessage:
    if not isinstance(source, str):
        return UserMessage("Extract the data from this image.", await read_images([source]))
    if not source.strip():
        raise InvalidInputError("The text is empty, so there is nothing to extract.")
    return UserMessage(as_data(storable(source)))
