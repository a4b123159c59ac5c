"""What a client's message says."""

import base64
from typing import Annotated
from uuid import UUID

import msgspec
from a2a.helpers import get_data_parts, get_text_parts
from a2a.types import Message, Part, Role
from a2a.utils.errors import ContentTypeNotSupportedError, InvalidParamsError

from citewell.api.chat import CollectionNames
from citewell.assistant.data.desk import Where
from citewell.core.shapes import Shape
from citewell.protocols.a2a.tasks import Said
from citewell.protocols.choosing import plain

_DECISIONS = {"yes": True, "y": True, "ok": True, "confirm": True, "no": False, "n": False, "decline": False}


class _Data(Shape, frozen=True, forbid_unknown_fields=True):
    collections: CollectionNames | None = None
    data_source: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    accept: bool | None = None
    id: UUID | None = None


def said_in(message: Message) -> Said:
    if message.role != Role.ROLE_USER:
        raise InvalidParamsError("Send the message with the role user.")
    text = "\n".join(get_text_parts(message.parts))
    images = [_image(part) for part in message.parts if part.WhichOneof("content") in {"raw", "url"}]
    try:
        (data,) = msgspec.convert(get_data_parts(message.parts) or [{}], tuple[_Data])
    except ValueError as error:
        advice = (
            "Send at most one, with `collections`, `dataSource`, `accept` or `id`. Put the question in a text part."
        )
        raise InvalidParamsError(f"The data part is not valid: {str(error)[:200]}. {advice}") from None
    accept = _DECISIONS.get(plain(text[:100])) if data.accept is None else data.accept
    return Said(text, images, Where(data.collections, data.data_source), accept, data.id)


def _image(part: Part) -> str:
    if part.HasField("url"):
        return part.url
    if part.media_type and not part.media_type.startswith("image/"):
        raise ContentTypeNotSupportedError("Only images can be attached. Upload other files to a collection.")
    return f"data:image/*;base64,{base64.b64encode(part.raw).decode()}"
