"""A user's own nickname, language and picture."""

from dataclasses import dataclass
from uuid import UUID

from litestar import Controller, Response, delete, get, put
from litestar.datastructures import UploadFile
from litestar.params import FromPath, JSONBody, MultipartBody

from citewell.accounts.profiles import AVATAR_TYPE, MAX_AVATAR_BYTES, ProfileChange
from citewell.accounts.users import Account
from citewell.api.access import SESSIONS, SIGNED_IN
from citewell.api.dependencies import TheAccount, TheBackend

_ROOM_FOR_THE_FORM = 64 * 1024


@dataclass
class AvatarUpload:
    file: UploadFile


class ProfileController(Controller):
    tags = ("Account",)

    @put("/auth/profile", opt=SESSIONS, operation_id="changeProfile")
    async def change(self, backend: TheBackend, account: TheAccount, data: JSONBody[ProfileChange]) -> Account:
        await backend.profiles.change(account.id, data)
        return await backend.users.account(account.id)

    @put(
        "/auth/avatar",
        opt=SESSIONS,
        request_max_body_size=MAX_AVATAR_BYTES + _ROOM_FOR_THE_FORM,
        operation_id="setAvatar",
    )
    async def set_avatar(self, backend: TheBackend, account: TheAccount, data: MultipartBody[AvatarUpload]) -> Account:
        """A PNG, JPEG, WebP or GIF, of which a small square is kept."""
        await backend.profiles.set_avatar(account.id, await data.file.read())
        return await backend.users.account(account.id)

    @delete("/auth/avatar", opt=SESSIONS, operation_id="removeAvatar")
    async def remove_avatar(self, backend: TheBackend, account: TheAccount) -> None:
        await backend.profiles.remove_avatar(account.id)

    @get("/users/{id:uuid}/avatar", opt=SIGNED_IN, media_type=AVATAR_TYPE, operation_id="getAvatar")
    async def avatar(self, backend: TheBackend, id: FromPath[UUID]) -> Response[bytes]:
        return Response(await backend.profiles.avatar(id), media_type=AVATAR_TYPE)
