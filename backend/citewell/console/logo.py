"""The site's logo. Only its pixels are kept, so nothing else in the file reaches a browser."""

import asyncio
from hashlib import sha256
from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from citewell.core.errors import InvalidInputError, NotFoundError, TooLargeError, UnsupportedFormatError
from citewell.db.connection import Database
from citewell.db.log_tables import Logo

MAX_LOGO_BYTES = 5 * 2**20
_MAX_PIXELS = 25_000_000
_KEPT_SIZE = (1024, 256)


async def save_logo(database: Database, upload: bytes) -> None:
    data = await asyncio.to_thread(_as_png, upload)
    values = {"digest": sha256(data).hexdigest()[:16], "data": data}
    row = insert(Logo).values(place="site", **values)
    async with database.begin() as session:
        await session.execute(row.on_conflict_do_update(index_elements=[Logo.place], set_=values))


async def remove_logo(database: Database) -> None:
    async with database.begin() as session:
        await session.execute(delete(Logo))


async def read_logo(database: Database) -> Logo:
    async with database.session() as session:
        logo: Logo | None = await session.scalar(select(Logo))
    if logo is None:
        raise NotFoundError("This site has no logo of its own. An admin can upload one.")
    return logo


async def logo_url(database: Database, base_path: str) -> str | None:
    """It changes with the logo."""
    async with database.session() as session:
        digest = await session.scalar(select(Logo.digest))
    return digest and f"{base_path}/api/logo?v={digest}"


def _as_png(upload: bytes) -> bytes:
    if len(upload) > MAX_LOGO_BYTES:
        raise TooLargeError(f"The logo is larger than {MAX_LOGO_BYTES // 2**20} MB. Scale it down.")
    too_many_pixels = TooLargeError(f"The logo has over {_MAX_PIXELS // 10**6} megapixels. Scale it down.")
    try:
        with Image.open(BytesIO(upload), formats=["PNG", "JPEG", "WEBP", "GIF"]) as picture:
            if picture.width * picture.height > _MAX_PIXELS:
                raise too_many_pixels
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise too_many_pixels from error
    except UnidentifiedImageError as error:
        raise UnsupportedFormatError(
            "The logo is not a PNG, JPEG, WebP or GIF. Save it as one of these; an SVG can hold scripts."
        ) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InvalidInputError("The logo is damaged or incomplete. Save it again and upload that.") from error
    upright.thumbnail(_KEPT_SIZE)
    upright.info.clear()
    saved = BytesIO()
    upright.save(saved, "PNG")
    return saved.getvalue()
