"""Images as a program holds them."""

import asyncio
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from citewell.core.errors import InvalidInputError
from citewell.models.chat import Image
from citewell.runs.attachments import MAX_IMAGE_BYTES, MAX_IMAGES, read_image

ImageSource = bytes | PathLike[str]


async def read_images(sources: Sequence[ImageSource]) -> tuple[Image, ...]:
    if len(sources) > MAX_IMAGES:
        raise InvalidInputError(f"Give a list of {MAX_IMAGES} images at most.")
    return tuple([await asyncio.to_thread(_read, source) for source in sources])


def _read(source: ImageSource) -> Image:
    if isinstance(source, bytes):
        return read_image("The image", source)
    path = Path(source)
    with path.open("rb") as file:
        return read_image(path.name, file.read(MAX_IMAGE_BYTES + 1))
