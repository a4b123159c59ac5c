"""The provider that an admin has chosen."""

from ipaddress import ip_address
from typing import Annotated

import httpx
import msgspec
from msgspec import Meta, field
from msgspec.structs import replace
from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert

from citewell.core.errors import InvalidInputError, SetupError
from citewell.core.secrets import SecretBox, mask
from citewell.core.shapes import Shape
from citewell.core.text import storable, typed
from citewell.db.account_tables import Setting
from citewell.db.connection import Database

DISCOVERY_PATH = "/.well-known/openid-configuration"
MAX_GROUP_LENGTH = 100

_KEY = "singleSignOn"
_HIDDEN = mask("")

Line = Annotated[str, Meta(max_length=1000)]


class SsoSettings(Shape, frozen=True, forbid_unknown_fields=True):
    issuer: Line
    client_id: Line
    public_url: Line
    """Where people reach Citewell."""
    client_secret: Line = ""
    """Empty for a public client. It is read as ****, and sending that back keeps it."""
    label: Annotated[str, Meta(max_length=60)] = ""
    """The provider's name on the sign-in button."""
    scopes: Line = "openid profile email"
    groups_claim: Line = "groups"
    group_mapping: Annotated[dict[Line, Line], Meta(max_length=1000)] = field(default_factory=dict)
    """From the provider's group to Citewell's. If there is any, other groups are left out."""
    admin_group: Line = ""
    """As the provider names it."""

    @property
    def redirect_uri(self) -> str:
        return f"{self.public_url}/api/auth/oidc/callback"


class SsoSettingsStore:
    def __init__(self, database: Database, secrets: SecretBox, base_path: str = "") -> None:
        self._database = database
        self._secrets = secrets
        self._base_path = base_path

    async def read(self) -> SsoSettings | None:
        saved = await self._sealed()
        return saved and replace(saved, client_secret=saved.client_secret and self._secrets.open(saved.client_secret))

    async def masked(self) -> SsoSettings | None:
        saved = await self._sealed()
        return saved and replace(saved, client_secret=saved.client_secret and _HIDDEN)

    async def completed(self, form: SsoSettings) -> SsoSettings:
        """Checked, and with the saved secret in place of its mask."""
        settings = _checked(form, self._base_path)
        if settings.client_secret != _HIDDEN:
            return settings
        try:
            saved = await self.read()
        except SetupError as error:
            raise InvalidInputError(str(error)) from None
        if saved is None or saved.issuer != settings.issuer:
            raise InvalidInputError("A saved secret is sent only to the provider it was saved for. Enter it again.")
        return replace(settings, client_secret=saved.client_secret)

    async def save(self, form: SsoSettings) -> None:
        settings = await self.completed(form)
        sealed = settings.client_secret and self._secrets.seal(settings.client_secret)
        value = msgspec.to_builtins(replace(settings, client_secret=sealed))
        row = insert(Setting).values(key=_KEY, value=value)
        async with self._database.begin() as session:
            await session.execute(row.on_conflict_do_update(index_elements=[Setting.key], set_={"value": value}))

    async def remove(self) -> None:
        async with self._database.begin() as session:
            await session.execute(delete(Setting).where(Setting.key == _KEY))

    async def _sealed(self) -> SsoSettings | None:
        async with self._database.session() as session:
            row = await session.get(Setting, _KEY)
        if row is None:
            return None
        saved = msgspec.convert(row.value, SsoSettings)
        # The base path may have changed since.
        return replace(saved, public_url=_site(_parsed(saved.public_url), self._base_path))


def is_confidential(address: str) -> bool:
    """Whether what is sent there is safe from others on the network."""
    url = _parsed(address)
    if url.scheme != "http":
        return url.scheme == "https"
    try:
        return ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def _checked(form: SsoSettings, base_path: str) -> SsoSettings:
    issuer = _line(form.issuer).removesuffix(DISCOVERY_PATH).rstrip("/")
    if not is_confidential(issuer) or _parsed(issuer).query:
        raise InvalidInputError("The issuer must be an https address, such as https://login.example.com/realms/staff.")
    site = _parsed(_line(form.public_url))
    if site.scheme not in {"http", "https"} or site.raw_path.rstrip(b"/") not in {b"", base_path.encode()}:
        path = f"with no path but {base_path}" if base_path else "without a path"
        raise InvalidInputError(f"Give Citewell's address {path}, such as https://ask.example.com{base_path}.")
    return SsoSettings(
        issuer=issuer,
        client_id=typed(form.client_id, what="client ID", max_length=1000),
        public_url=_site(site, base_path),
        client_secret=_line(form.client_secret),
        label=_line(form.label),
        scopes=" ".join(dict.fromkeys(["openid", *_line(form.scopes).replace(",", " ").split()])),
        groups_claim=_line(form.groups_claim),
        group_mapping={
            _line(theirs): typed(ours, what="group name", max_length=MAX_GROUP_LENGTH)
            for theirs, ours in form.group_mapping.items()
        },
        admin_group=_line(form.admin_group),
    )


def _site(url: httpx.URL, base_path: str) -> str:
    return f"{url.scheme}://{url.netloc.decode()}{base_path}"


def _line(text: str) -> str:
    return storable(text).strip()


def _parsed(address: str) -> httpx.URL:
    """Empty if it is unusable."""
    try:
        url = httpx.URL(address)
        is_usable = url.host and not url.userinfo and not url.fragment and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        return httpx.URL()
    return url if is_usable else httpx.URL()
