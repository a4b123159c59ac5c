"""OpenAPI in two steps. A preview is kept for a while, so that what is imported is what the admin saw."""

import asyncio
from typing import Annotated
from uuid import UUID, uuid4

import msgspec
from msgspec import Meta
from redis.asyncio import Redis

from citewell.core.errors import InvalidFieldsError, InvalidInputError, NotFoundError
from citewell.core.shapes import Shape
from citewell.core.text import typed
from citewell.core.waiting import Risk
from citewell.db.settings_store import SettingsStore
from citewell.tools.outbound import HostNotAllowedError
from citewell.tools.services.forwarding import header_name, header_value
from citewell.tools.services.openapi.specification import Specification, fetch_specification, read_specification
from citewell.tools.services.operations import MOST_TOOLS, Operations
from citewell.tools.services.service import Endpoint, Skipped

_KEPT_SECONDS = 3600


class SpecificationSource(Shape, frozen=True, forbid_unknown_fields=True):
    """Either an address or the text."""

    url: str | None = None
    text: str | None = None
    headers: Annotated[dict[str, str], Meta(max_length=50)] = msgspec.field(default_factory=dict)
    """For fetching it. They are not kept."""


class PreviewedOperation(Shape, frozen=True):
    name: str
    description: str
    method: str
    path: str
    risk: Risk


class SpecificationPreview(Shape, frozen=True):
    id: UUID
    title: str
    description: str
    base_url: str
    """Empty if the file names no whole address."""
    operations: list[PreviewedOperation]
    skipped: list[Skipped]


class ImportChoice(Shape, frozen=True):
    preview_id: UUID
    operations: Annotated[list[str], Meta(min_length=1, max_length=MOST_TOOLS)]


class Imports:
    def __init__(self, redis: Redis, settings: SettingsStore, operations: Operations) -> None:
        self._redis = redis
        self._settings = settings
        self._operations = operations

    async def preview(self, source: SpecificationSource) -> SpecificationPreview:
        if bool(source.url) == bool(source.text):
            raise InvalidInputError("Give either the specification's address or its text.")
        if source.text:
            return await self.preview_file(source.text)
        url = typed(source.url or "", what="address", max_length=2000)
        headers = {header_name(name): header_value(name, value) for name, value in source.headers.items()}
        try:
            specification = await fetch_specification(Endpoint(url, (await self._settings.read()).tool_hosts, headers))
        except HostNotAllowedError as error:
            raise InvalidFieldsError(str(error), errors={"host": error.host}) from None
        return await self._keep(specification)

    async def preview_file(self, content: bytes | str) -> SpecificationPreview:
        return await self._keep(await asyncio.to_thread(read_specification, content))

    async def take(self, service_id: UUID, choice: ImportChoice) -> None:
        if (kept := await self._redis.get(_key(choice.preview_id))) is None:
            raise NotFoundError("That preview has expired. Load the specification again.")
        specification = msgspec.json.decode(kept, type=Specification)
        offered = {operation.name: operation for operation in specification.operations}
        if unknown := [name for name in choice.operations if name not in offered]:
            raise InvalidInputError(f"The preview has no operation “{unknown[0][:100]}”. Nothing was imported.")
        chosen = [offered[name] for name in dict.fromkeys(choice.operations)]
        await self._operations.add(service_id, chosen, specification.skipped)

    async def _keep(self, specification: Specification) -> SpecificationPreview:
        preview_id = uuid4()
        await self._redis.set(_key(preview_id), msgspec.json.encode(specification), ex=_KEPT_SECONDS)
        operations = [
            PreviewedOperation(each.name, each.description, each.binding["method"], each.binding["path"], each.risk)
            for each in specification.operations
        ]
        return SpecificationPreview(
            preview_id,
            specification.title,
            specification.description,
            specification.base_url,
            operations,
            specification.skipped,
        )


def _key(preview_id: UUID) -> str:
    return f"openapi-preview:{preview_id}"
