"""What users say of themselves: a nickname, a language and a picture."""

import asyncio
from io import BytesIO
from uuid import UUID

from msgspec import UNSET, UnsetType
from PIL import Image, ImageOps, UnidentifiedImageError
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from citewell.accounts.users import Nickname, clean_nickname, locked_user
from citewell.core.errors import InvalidInputError, NotFoundError, TooLargeError, UnsupportedFormatError
from citewell.core.languages import Language
from citewell.core.shapes import Shape
from citewell.db.account_tables import Avatar
from citewell.db.connection import Database

MAX_AVATAR_BYTES = 10 * 2**20
AVATAR_TYPE = "image/webp"

_MAX_PIXELS = 50_000_000
_SIDE = 256


class ProfileChange(Shape, frozen=True):
    """A field that is left out stays as it is, and null clears it."""

    nickname: Nickname | UnsetType | None = UNSET
    language: Language | UnsetType | None = UNSET


class Profiles:
    def __init__(self, database: Database) -> None:
        self._database = database
        # A picture at the limit takes 200 MB to decode.
        self._decoding = asyncio.Lock()

    async def change(self, user_id: UUID, change: ProfileChange) -> None:
        async with self._database.begin() as session:
            user = await locked_user(session, user_id)
            if change.nickname is not UNSET:
                user.nickname = clean_nickname(change.nickname)
            if change.language is not UNSET:
                user.language = change.language

    async def set_avatar(self, user_id: UUID, picture: bytes) -> None:
        async with self._decoding:
            image = await asyncio.to_thread(as_avatar, picture)
        row = insert(Avatar).values(user_id=user_id, image=image)
        async with self._database.begin() as session:
            await locked_user(session, user_id)
            await session.execute(row.on_conflict_do_update(index_elements=[Avatar.user_id], set_={"image": image}))

    async def remove_avatar(self, user_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.execute(delete(Avatar).where(Avatar.user_id == user_id))

    async def avatar(self, user_id: UUID) -> bytes:
        async with self._database.session() as session:
            image = await session.scalar(select(Avatar.image).where(Avatar.user_id == user_id))
        if image is None:
            raise NotFoundError("That user has no picture.")
        return image


def as_avatar(picture: bytes) -> bytes:
    """Only pixels are kept, so nothing else in the file, such as where it was taken, reaches anyone."""
    too_many_pixels = TooLargeError(f"The picture has over {_MAX_PIXELS // 10**6} megapixels. Scale it down.")
    try:
        with Image.open(BytesIO(picture), formats=["PNG", "JPEG", "WEBP", "GIF"]) as opened:
            if opened.width * opened.height > _MAX_PIXELS:
                raise too_many_pixels
            opened.draft(None, (_SIDE, _SIDE))
            square = ImageOps.fit(ImageOps.exif_transpose(opened).convert("RGBA"), (_SIDE, _SIDE))
    except Image.DecompressionBombError as error:
        raise too_many_pixels from error
    except UnidentifiedImageError as error:
        raise UnsupportedFormatError("The picture is not a PNG, JPEG, WebP or GIF. Save it as one of these.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InvalidInputError("The picture is damaged or incomplete. Choose it again, or another.") from error
    saved = BytesIO()
    square.save(saved, "WEBP", quality=85)
    return saved.getvalue()
