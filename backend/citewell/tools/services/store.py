"""The services that admins added."""

import asyncio
from datetime import datetime
from typing import Annotated
from uuid import UUID

import msgspec
from msgspec import Meta
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import CitewellError, ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from citewell.core.secrets import SecretBox
from citewell.core.shapes import Shape
from citewell.core.text import storable, typed
from citewell.db.connection import Database
from citewell.db.settings_store import SettingsStore
from citewell.db.tool_tables import Kind, ToolEntry, ToolService
from citewell.tools.outbound import check_url, web_address
from citewell.tools.services.calling import Calling
from citewell.tools.services.forwarding import forwardable_cookies, forwardable_headers, header_name, header_value
from citewell.tools.services.operations import Operations, locked_service
from citewell.tools.services.service import Skipped

Names = Annotated[list[str], Meta(max_length=50)]
HeaderValue = Annotated[str, Meta(max_length=8000)]

_DISCOVERY_SECONDS = 30


class ServiceChange(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What is left out stays."""

    name: str | None = None
    url: str | None = None
    headers: Annotated[dict[str, HeaderValue | None], Meta(max_length=50)] | None = None
    """All of its secret headers. A null or empty value keeps the saved one, unless the host changes."""
    forward_headers: Names | None = None
    forward_cookies: Names | None = None


class NewService(ServiceChange, frozen=True, kw_only=True):
    kind: Kind
    name: str
    url: str


class ServiceInfo(Shape, frozen=True):
    id: UUID
    name: str
    kind: Kind
    url: str
    host: str
    """As it would stand among the allowed hosts."""
    host_allowed: bool
    header_names: list[str]
    forward_headers: list[str]
    forward_cookies: list[str]
    tool_count: int
    skipped: list[Skipped]
    error: str | None
    """Why the last discovery failed."""
    refreshed_at: datetime


class Services:
    def __init__(
        self, database: Database, secrets: SecretBox, settings: SettingsStore, calling: Calling, operations: Operations
    ) -> None:
        self._database = database
        self._secrets = secrets
        self._settings = settings
        self._calling = calling
        self._operations = operations

    async def all(self) -> list[ServiceInfo]:
        hosts = (await self._settings.read()).tool_hosts
        count = select(func.count()).where(ToolEntry.service_id == ToolService.id).scalar_subquery()
        async with self._database.session() as session:
            rows = await session.execute(select(ToolService, count).order_by(ToolService.folded_name))
        return [_describe(service, tool_count, hosts) for service, tool_count in rows]

    async def info(self, service_id: UUID) -> ServiceInfo:
        if found := next((each for each in await self.all() if each.id == service_id), None):
            return found
        raise NotFoundError("There is no such service. It may have been deleted.")

    async def create(self, new: NewService) -> UUID:
        """It is kept even if it cannot be reached, so that nothing has to be typed again."""
        service = ToolService(kind=new.kind, sealed_headers={})
        async with self._database.begin() as session:
            await self._save(session, service, new)
        if service.kind != "http":
            await self._discover(service)
        return service.id

    async def change(self, service_id: UUID, change: ServiceChange) -> None:
        async with self._database.begin() as session:
            service = await locked_service(session, service_id)
            before = (service.url, service.sealed_headers)
            await self._save(session, service, change)
        if service.kind != "http" and (service.error or before != (service.url, service.sealed_headers)):
            await self._discover(service)

    async def refresh(self, service_id: UUID) -> None:
        async with self._database.begin() as session:
            service = await locked_service(session, service_id)
        if service.kind == "http":
            raise InvalidInputError("An HTTP service cannot list its tools. Import its OpenAPI file again.")
        await self._discover(service)

    async def delete(self, service_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.delete(await locked_service(session, service_id))

    async def _save(self, session: AsyncSession, service: ToolService, change: ServiceChange) -> None:
        if change.name is not None:
            service.name = typed(" ".join(change.name.split()), what="name", max_length=100)
            service.folded_name = service.name.casefold()
        url = service.url if change.url is None else typed(change.url, what="address", max_length=2000)
        moves = web_address(url).origin != web_address(service.url or url).origin
        service.url = url
        headers = dict.fromkeys(service.sealed_headers) if change.headers is None else change.headers
        service.sealed_headers = dict(self._sealed(service, *header, moves=moves) for header in headers.items())
        if change.forward_headers is not None:
            service.forward_headers = forwardable_headers(change.forward_headers)
        if change.forward_cookies is not None:
            service.forward_cookies = forwardable_cookies(change.forward_cookies)
        taken = ConflictError(f"There is already a service named “{service.name}”. Choose another name.")
        session.add(service)
        try:
            await session.flush()
        except IntegrityError:
            raise taken from None

    def _sealed(self, service: ToolService, name: str, value: str | None, *, moves: bool) -> tuple[str, str]:
        name = header_name(name)
        if value:
            return name, self._secrets.seal(header_value(name, value))
        if name not in service.sealed_headers:
            raise InvalidInputError(f"The header “{name}” has no value. Enter one, or remove the header.")
        if moves:
            raise InvalidInputError(
                f"The saved header “{name}” is not sent to another host. Enter its value again, or remove it."
            )
        return name, service.sealed_headers[name]

    async def _discover(self, service: ToolService) -> None:
        try:
            async with asyncio.timeout(_DISCOVERY_SECONDS):
                discovery = await self._calling.discover(service)
            await self._operations.replace(service, discovery)
            return
        except TimeoutError:
            problem = f"The service did not list its tools within {_DISCOVERY_SECONDS} s. Check that it is up."
        except CitewellError as error:
            problem = self._secrets.hide(storable(str(error)))[:1000]
        async with self._database.begin() as session:
            (await locked_service(session, service.id)).error = problem


def _describe(service: ToolService, tool_count: int, allowed_hosts: list[str]) -> ServiceInfo:
    return ServiceInfo(
        service.id,
        service.name,
        service.kind,
        service.url,
        web_address(service.url).netloc.decode(),
        _is_allowed(service.url, allowed_hosts),
        sorted(service.sealed_headers),
        service.forward_headers,
        service.forward_cookies,
        tool_count,
        msgspec.convert(service.skipped, list[Skipped]),
        service.error,
        service.refreshed_at,
    )


def _is_allowed(url: str, allowed_hosts: list[str]) -> bool:
    try:
        check_url(url, allowed_hosts)
    except ForbiddenError:
        return False
    return True
