"""The built web app."""

import mimetypes
import re
from pathlib import Path

from litestar import Response, Router, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath
from litestar.response import File

from citewell.api.access import OPEN, AnyRequest
from citewell.api.addresses import public_path
from citewell.core.errors import SetupError
from citewell.server.headers import page

FOLDER = Path(__file__).with_name("web")
_INDEX = "index.html"
# The app's own addresses have no dot, and keep clear of those that programs call.
_PAGE = re.compile(r"(?!(api|v1|mcp|metrics)(/|$))[\w/-]*")


def web_router() -> Router:
    return Router("/", route_handlers=[_file], opt=OPEN, include_in_schema=False)


def _rooted(html: str, base_path: str) -> str:
    """The build's addresses are relative, which suits all but the page: that is served at every depth."""
    return html.replace('="./', f'="{base_path}/').replace("<html ", f'<html data-base-path="{base_path}" ', 1)


@get(["/", "/{path:path}"])
async def _file(request: AnyRequest, path: FromPath[str] = "") -> File | Response[str]:
    name = path.strip("/")
    if _PAGE.fullmatch(name) or name == _INDEX:
        if not (FOLDER / _INDEX).is_file():
            raise SetupError("The web app has not been built. Run scripts/setup.")
        return page(_rooted((FOLDER / _INDEX).read_text(encoding="utf-8"), public_path(request, "")))
    if not re.fullmatch(r"([\w-]{1,50}/){0,4}[\w-][\w.-]{1,200}", name, re.ASCII) or not (FOLDER / name).is_file():
        raise NotFoundException
    # Only the names under assets/ change with their content.
    caching = "public, max-age=31536000, immutable" if name.startswith("assets/") else "no-cache"
    return File(
        FOLDER / name,
        media_type=mimetypes.guess_type(name)[0] or "application/octet-stream",
        content_disposition_type="inline",
        headers={"Cache-Control": caching},
    )
