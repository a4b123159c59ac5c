"""The site's logo."""

from dataclasses import dataclass

from litestar import Controller, Response, delete, get, put
from litestar.datastructures import UploadFile
from litestar.params import FromQuery, MultipartBody

from citewell.api.access import ADMINS, OPEN
from citewell.api.dependencies import TheBackend
from citewell.console.logo import MAX_LOGO_BYTES, logo_url, read_logo, remove_logo, save_logo
from citewell.core.shapes import Shape

_ROOM_FOR_THE_FORM = 64 * 1024


@dataclass
class LogoUpload:
    file: UploadFile


class SavedLogo(Shape, frozen=True):
    logo_url: str | None


class LogoController(Controller):
    tags = ("Settings",)

    @get("/logo", opt=OPEN, media_type="image/png", operation_id="getLogo")
    async def read(self, backend: TheBackend, v: FromQuery[str | None] = None) -> Response[bytes]:
        """At the address that the portal gives, it may be cached for ever."""
        logo = await read_logo(backend.database)
        caching = "public, max-age=31536000, immutable" if v == logo.digest else "no-cache"
        return Response(logo.data, media_type="image/png", headers={"cache-control": caching})

    @put("/admin/logo", opt=ADMINS, request_max_body_size=MAX_LOGO_BYTES + _ROOM_FOR_THE_FORM, operation_id="setLogo")
    async def save(self, backend: TheBackend, data: MultipartBody[LogoUpload]) -> SavedLogo:
        """A PNG, JPEG, WebP or GIF."""
        await save_logo(backend.database, await data.file.read())
        return SavedLogo(await logo_url(backend.database, backend.config.base_path))

    @delete("/admin/logo", opt=ADMINS, operation_id="removeLogo")
    async def remove(self, backend: TheBackend) -> None:
        await remove_logo(backend.database)
