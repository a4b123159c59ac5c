"""From the data URLs of a question to images that any model or browser can take."""

import base64
import re
from collections.abc import Sequence
from io import BytesIO

from PIL import ExifTags, ImageOps, UnidentifiedImageError
from PIL import Image as Pillow

from citewell.core.errors import InvalidInputError, TooLargeError, UnsupportedFormatError
from citewell.models.chat import Image

MAX_IMAGES = 4
MAX_IMAGE_BYTES = 10 * 2**20
MAX_IMAGE_PIXELS = 50_000_000

_KEPT_BYTES = 3 * 2**20
_KEPT_PIXELS = 4_000_000
_KEPT_SIDE = 8000
_KEPT_FORMATS = {"PNG": "image/png", "JPEG": "image/jpeg", "WEBP": "image/webp"}
_DATA_URL = re.compile(r"data:[^,]{0,200};base64,", re.IGNORECASE)


def decode_images(urls: Sequence[str]) -> list[Image]:
    if len(urls) > MAX_IMAGES:
        raise InvalidInputError(f"A question can have {MAX_IMAGES} images at most. Remove some.")
    return [_decode(f"Image {number}", url) for number, url in enumerate(urls, 1)]


def _decode(name: str, url: str) -> Image:
    if not (opening := _DATA_URL.match(url)):
        raise InvalidInputError(f"{name} is not a data URL. Send it as data:image/png;base64,... and not as a link.")
    try:
        data = base64.b64decode(url[opening.end() :])
    except ValueError as error:
        raise InvalidInputError(f"{name} is damaged or incomplete. Attach it again.") from error
    return read_image(name, data)


def read_image(name: str, data: bytes) -> Image:
    too_many_pixels = TooLargeError(f"{name} has over {MAX_IMAGE_PIXELS // 10**6} megapixels. Scale it down.")
    try:
        if len(data) > MAX_IMAGE_BYTES:
            raise TooLargeError(f"{name} is larger than {MAX_IMAGE_BYTES // 2**20} MB. Scale it down.")
        with Pillow.open(BytesIO(data), formats=[*_KEPT_FORMATS, "GIF"]) as picture:
            if picture.width * picture.height > MAX_IMAGE_PIXELS:
                raise too_many_pixels
            return _as_kept(picture, data)
    except Pillow.DecompressionBombError as error:
        raise too_many_pixels from error
    except UnidentifiedImageError as error:
        raise UnsupportedFormatError(f"{name} is not a PNG, JPEG, WebP or GIF. Save it as one of these.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InvalidInputError(f"{name} is damaged or incomplete. Attach it again.") from error


def _as_kept(picture: Pillow.Image, data: bytes) -> Image:
    """One that is large, turned or moving becomes a plain JPEG."""
    scale = min(1, (_KEPT_PIXELS / (picture.width * picture.height)) ** 0.5, _KEPT_SIDE / max(picture.size))
    is_plain = picture.getexif().get(ExifTags.Base.Orientation, 1) == 1 and not getattr(picture, "is_animated", False)
    if is_plain and scale == 1 and len(data) <= _KEPT_BYTES and picture.format in _KEPT_FORMATS:
        picture.load()
        return Image(data, _KEPT_FORMATS[picture.format])
    side = max(1, int(max(picture.size) * scale))
    picture.thumbnail((side, side))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    flat, saved = Pillow.new("RGB", upright.size, "white"), BytesIO()
    flat.paste(upright, mask=upright)
    flat.save(saved, "JPEG", quality=88)
    return Image(saved.getvalue(), "image/jpeg")
