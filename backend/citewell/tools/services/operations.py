"""The tools of a stored service: discovered, imported or defined by hand. A tool keeps the name that it first got."""

from collections.abc import Sequence
from uuid import UUID

import msgspec
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError
from citewell.core.text import storable
from citewell.core.waiting import Risk
from citewell.db.connection import Database
from citewell.db.tool_tables import ToolEntry, ToolService
from citewell.tools.names import free_name
from citewell.tools.services.calling import operation_of
from citewell.tools.services.http_definition import HttpDefinition
from citewell.tools.services.http_definition import operation_of as defined_operation
from citewell.tools.services.service import Discovery, Operation, Skipped
from citewell.tools.toolbox import RISKS, Toolbox

MOST_TOOLS = 1000
"""Of one service."""


class Operations:
    def __init__(self, database: Database, toolbox: Toolbox) -> None:
        self._database = database
        self._toolbox = toolbox

    async def replace(self, asked: ToolService, discovery: Discovery) -> None:
        """With what the service offers now. New tools are off, and the toolbox holds back those that changed."""
        reserved = await self._toolbox.reserved_names()
        async with self._database.begin() as session:
            service = await locked_service(session, asked.id)
            if service.url != asked.url:
                return
            for gone in await _merge(session, service, discovery.operations, reserved, enabled=None):
                await session.delete(gone)
            service.skipped, service.error, service.refreshed_at = _listed(discovery.skipped), None, func.now()

    async def add(self, service_id: UUID, operations: Sequence[Operation], skipped: Sequence[Skipped]) -> None:
        """Those that were imported before are brought up to date, and keep their switches."""
        reserved = await self._toolbox.reserved_names()
        async with self._database.begin() as session:
            service = await _http_service(session, service_id)
            others = await _merge(session, service, operations, reserved, enabled=True)
            _check_count(len(others) + len(operations))
            service.skipped, service.refreshed_at = _listed(skipped), func.now()

    async def define(self, service_id: UUID, definition: HttpDefinition, *, replacing: str | None = None) -> str:
        operation, reserved = defined_operation(definition), await self._toolbox.reserved_names()
        async with self._database.begin() as session:
            service = await _http_service(session, service_id)
            if operation.name != replacing and operation.name in reserved | await _held_names(session):
                raise ConflictError(f"There is already a tool named “{operation.name}”. Choose another name.")
            if replacing is None:
                _check_count(1 + len(await _entries(session, service)))
                entry = ToolEntry(owner=str(service.id), service_id=service.id, enabled=True)
            elif (entry := await _entry(session, service, replacing)).definition is None:
                raise InvalidInputError("This tool was imported. Import its OpenAPI file again to change it.")
            _set_operation(entry, operation)
            if definition.risk and definition.risk != _defined_risk(entry):
                entry.risk = None
            entry.name, entry.definition = operation.name, msgspec.json.encode(definition).decode()
            session.add(entry)
        return operation.name

    async def remove(self, service_id: UUID, name: str) -> None:
        async with self._database.begin() as session:
            await session.delete(await _entry(session, await _http_service(session, service_id), name))


async def locked_service(session: AsyncSession, service_id: UUID) -> ToolService:
    service = await session.get(ToolService, service_id, with_for_update=True)
    if service is None:
        raise NotFoundError("There is no such service. It may have been deleted.")
    return service


async def _http_service(session: AsyncSession, service_id: UUID) -> ToolService:
    service = await locked_service(session, service_id)
    if service.kind != "http":
        raise InvalidInputError("This service lists its own tools. Switch off those that you do not want.")
    return service


async def _entries(session: AsyncSession, service: ToolService) -> list[ToolEntry]:
    return list(await session.scalars(select(ToolEntry).where(ToolEntry.service_id == service.id)))


async def _entry(session: AsyncSession, service: ToolService, name: str) -> ToolEntry:
    entry = await session.get(ToolEntry, (str(service.id), storable(name)))
    if entry is None:
        raise NotFoundError("This service has no such tool. It may have been deleted.")
    return entry


async def _held_names(session: AsyncSession) -> set[str]:
    """No other transaction can take a name until this one ends."""
    await session.execute(select(func.pg_advisory_xact_lock(func.hashtext("citewell tool names"))))
    return set(await session.scalars(select(ToolEntry.name).where(ToolEntry.service_id.is_not(None))))


async def _merge(
    session: AsyncSession,
    service: ToolService,
    operations: Sequence[Operation],
    reserved: set[str],
    *,
    enabled: bool | None,
) -> list[ToolEntry]:
    """Returns the service's other tools."""
    _check_count(len(operations))
    taken, entries = reserved | await _held_names(session), await _entries(session, service)
    known = {operation_of(entry).name: entry for entry in entries if entry.definition is None}
    for operation in {each.name: each for each in operations}.values():
        if (entry := known.pop(operation.name, None)) is None:
            taken.add(name := free_name(service.name, operation.name, taken))
            entry = ToolEntry(owner=str(service.id), name=name, service_id=service.id, enabled=enabled)
            session.add(entry)
        _set_operation(entry, operation)
    return [*known.values(), *(entry for entry in entries if entry.definition)]


def _set_operation(entry: ToolEntry, operation: Operation) -> None:
    # The admin judged the risk of what it was.
    if entry.operation and entry.risk and RISKS.index(operation.risk) > RISKS.index(operation_of(entry).risk):
        entry.risk = max(entry.risk, operation.risk, key=RISKS.index)
    entry.operation = msgspec.json.encode(operation).decode()


def _defined_risk(entry: ToolEntry) -> Risk | None:
    return msgspec.json.decode(entry.definition, type=HttpDefinition).risk if entry.definition else None


def _check_count(count: int) -> None:
    if count > MOST_TOOLS:
        raise InvalidInputError(f"That makes {count:,} tools, and a service may have {MOST_TOOLS:,}. Choose fewer.")


def _listed(skipped: Sequence[Skipped]) -> list[dict[str, str]]:
    return [{"name": storable(each.name)[:200], "reason": storable(each.reason)[:500]} for each in skipped[:MOST_TOOLS]]
