"""The HTTP proxy through which model services are reached."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx
from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert

from citewell.core.errors import InvalidInputError, SetupError
from citewell.core.secrets import SecretBox, mask
from citewell.db.account_tables import Setting
from citewell.db.connection import Database

_KEY = "sealedModelProxy"
_HIDDEN = mask("")


class ModelProxy:
    def __init__(self, database: Database, secrets: SecretBox) -> None:
        self._database = database
        self._secrets = secrets

    async def for_address(self, base_url: str | None) -> str | None:
        return None if base_url and _is_loopback(base_url) else await self._read()

    async def masked(self) -> str | None:
        try:
            url = await self._read()
        except SetupError:
            return _HIDDEN
        return url and _masked(url)

    async def save(self, address: str) -> None:
        """Sending the masked address back keeps its credentials."""
        address = address.strip()
        if _HIDDEN in address:
            if address != await self.masked():
                raise InvalidInputError("A saved password is sent only to the proxy it was saved for. Enter it again.")
            return
        sealed = self._secrets.seal(_checked(address))
        row = insert(Setting).values(key=_KEY, value=sealed)
        async with self._database.begin() as session:
            await session.execute(row.on_conflict_do_update(index_elements=[Setting.key], set_={"value": sealed}))

    async def remove(self) -> None:
        async with self._database.begin() as session:
            await session.execute(delete(Setting).where(Setting.key == _KEY))

    async def _read(self) -> str | None:
        async with self._database.session() as session:
            row = await session.get(Setting, _KEY)
        return self._secrets.open(str(row.value)) if row else None


def mounts_for(base_url: str) -> dict[str, None]:
    """Exempts loopback from the proxy that HTTP_PROXY and its kin name."""
    return dict.fromkeys(("all://", "http://", "https://") if _is_loopback(base_url) else ())


def _is_loopback(base_url: str) -> bool:
    host = urlsplit(base_url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _checked(address: str) -> str:
    try:
        url = httpx.URL(address if "://" in address else f"http://{address}")
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    is_bare = url.raw_path == b"/" and not url.fragment
    if url.scheme not in {"http", "https"} or not url.host or not is_bare or not 0 <= (url.port or 0) < 2**16:
        raise InvalidInputError(
            "That is not a usable proxy. Give one like http://user:password@proxy:3128, "
            "with any /, ? or # in the password percent-encoded."
        )
    return str(url).rstrip("/")


def _masked(address: str) -> str:
    url = httpx.URL(address)
    return f"{url.scheme}://{_HIDDEN}@{url.netloc.decode()}" if url.userinfo else address
