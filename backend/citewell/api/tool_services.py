"""The HTTP APIs, MCP servers and A2A agents whose tools Citewell may call."""

from dataclasses import dataclass
from uuid import UUID

from litestar import Controller, delete, get, patch, post, put
from litestar.datastructures import UploadFile
from litestar.params import FromPath, JSONBody, MultipartBody

from citewell.api.access import ADMINS, AnyRequest
from citewell.api.audit_notes import audit_note
from citewell.api.dependencies import TheBackend, TheWindow
from citewell.core.shapes import Page
from citewell.tools.catalog import ToolInfo
from citewell.tools.services.http_definition import HttpDefinition
from citewell.tools.services.imports import ImportChoice, SpecificationPreview, SpecificationSource
from citewell.tools.services.openapi.specification import MAX_SPECIFICATION_BYTES
from citewell.tools.services.store import NewService, ServiceChange, ServiceInfo

_LARGEST_BODY = MAX_SPECIFICATION_BYTES + 2**20


@dataclass
class SpecificationUpload:
    file: UploadFile


class ToolServiceController(Controller):
    path = "/admin/tool-services"
    tags = ("Tools",)
    opt = ADMINS

    @get(operation_id="listToolServices")
    async def listing(self, backend: TheBackend, window: TheWindow) -> Page[ServiceInfo]:
        services = await backend.tool_services.all()
        return Page(services[window.offset : window.offset + window.limit], len(services))

    @post(operation_id="createToolService")
    async def create(self, backend: TheBackend, request: AnyRequest, data: JSONBody[NewService]) -> ServiceInfo:
        """An MCP server or an A2A agent is asked for its tools at once. If that fails, `error` says why."""
        return _noted(request, await backend.tool_services.info(await backend.tool_services.create(data)))

    @patch("/{id:uuid}", operation_id="changeToolService")
    async def change(
        self, backend: TheBackend, request: AnyRequest, id: FromPath[UUID], data: JSONBody[ServiceChange]
    ) -> ServiceInfo:
        await backend.tool_services.change(id, data)
        return _noted(request, await backend.tool_services.info(id))

    @delete("/{id:uuid}", operation_id="deleteToolService")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """With its tools."""
        await backend.tool_services.delete(id)

    @post("/{id:uuid}/refresh", status_code=200, operation_id="refreshToolService")
    async def refresh(self, backend: TheBackend, id: FromPath[UUID]) -> ServiceInfo:
        """New and changed tools are off until an admin switches them on. On an `error`, the tools stay as they were."""
        await backend.tool_services.refresh(id)
        return await backend.tool_services.info(id)

    @post("/previews", request_max_body_size=_LARGEST_BODY, operation_id="previewOpenApi")
    async def preview(self, backend: TheBackend, data: JSONBody[SpecificationSource]) -> SpecificationPreview:
        """Its operations can be imported for an hour."""
        return await backend.tool_imports.preview(data)

    @post("/previews/file", request_max_body_size=_LARGEST_BODY, operation_id="previewOpenApiFile")
    async def preview_file(self, backend: TheBackend, data: MultipartBody[SpecificationUpload]) -> SpecificationPreview:
        return await backend.tool_imports.preview_file(await data.file.read())

    @post("/{id:uuid}/import", status_code=200, operation_id="importOpenApi")
    async def take(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[ImportChoice]) -> ServiceInfo:
        """Operations that were imported before are brought up to date, and keep their switches."""
        await backend.tool_imports.take(id, data)
        return await backend.tool_services.info(id)

    @post("/{id:uuid}/tools", operation_id="defineHttpTool")
    async def define(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[HttpDefinition]) -> ToolInfo:
        return (await backend.tools.describe([await backend.tool_operations.define(id, data)]))[0]

    @put("/{id:uuid}/tools/{name:str}", operation_id="redefineHttpTool")
    async def redefine(
        self, backend: TheBackend, id: FromPath[UUID], name: FromPath[str], data: JSONBody[HttpDefinition]
    ) -> ToolInfo:
        return (await backend.tools.describe([await backend.tool_operations.define(id, data, replacing=name)]))[0]

    @delete("/{id:uuid}/tools/{name:str}", operation_id="deleteHttpTool")
    async def remove_tool(self, backend: TheBackend, id: FromPath[UUID], name: FromPath[str]) -> None:
        await backend.tool_operations.remove(id, name)


def _noted(request: AnyRequest, service: ServiceInfo) -> ServiceInfo:
    """Only the host, since the rest of an address can hold a key."""
    audit_note(request).detail = {
        "kind": service.kind,
        "host": service.host,
        "headers": service.header_names,
        "forwardHeaders": service.forward_headers,
        "forwardCookies": service.forward_cookies,
    }
    return service
