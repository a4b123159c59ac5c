"""Every tool, its switches, and trying one."""

import json
import time
from typing import Annotated, Any
from uuid import uuid4

import msgspec
from litestar import Controller, get, patch, post
from litestar.params import FromPath, JSONBody
from msgspec import Meta

from citewell.api.access import ADMINS, AnyRequest
from citewell.api.audit_notes import audit_note
from citewell.api.channels import channel_of
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.core.errors import ConflictError, InvalidInputError
from citewell.core.shapes import Shape
from citewell.core.waiting import InputAnswer, InputRequest
from citewell.models.chat import ToolCall
from citewell.tools.catalog import ToolChange, ToolInfo, ToolList


class ToolsChange(ToolChange, frozen=True, kw_only=True):
    names: Annotated[list[str], Meta(min_length=1, max_length=5000)]


class ToolTrial(Shape, frozen=True):
    arguments: dict[str, Any] = msgspec.field(default_factory=dict)
    confirmed: bool = False
    """Needed above low risk, since the call is real."""


class ToolTrialResult(Shape, frozen=True):
    ok: bool
    text: str
    """As a model would get it."""
    duration_ms: int


class ToolController(Controller):
    path = "/admin/tools"
    tags = ("Tools",)
    opt = ADMINS

    @get(operation_id="listTools")
    async def listing(self, backend: TheBackend) -> ToolList:
        return await backend.tools.listing()

    @patch(operation_id="changeTools")
    async def change_many(
        self, backend: TheBackend, request: AnyRequest, data: JSONBody[ToolsChange]
    ) -> list[ToolInfo]:
        """All of them or none."""
        audit_note(request).target = ", ".join(data.names)
        await backend.tools.change(data.names, data)
        return await backend.tools.describe(data.names)

    @patch("/{name:str}", operation_id="changeTool")
    async def change(
        self, backend: TheBackend, request: AnyRequest, name: FromPath[str], data: JSONBody[ToolChange]
    ) -> ToolInfo:
        audit_note(request).target = name
        await backend.tools.change([name], data)
        return (await backend.tools.describe([name]))[0]

    @post("/{name:str}/try", status_code=200, operation_id="tryTool")
    async def try_out(
        self,
        backend: TheBackend,
        caller: TheCaller,
        request: AnyRequest,
        name: FromPath[str],
        data: JSONBody[ToolTrial],
    ) -> ToolTrialResult:
        """A real call in the admin's name, also of a tool that is switched off."""
        audit_note(request).target = name
        [found] = await backend.tools.find([name])
        tool = found.tool if found.tool.run else await backend.knowledge_trials.tool(name, caller.scope)
        if tool is None:
            raise InvalidInputError(f"{name} runs only inside a question. Ask one about your data in the portal.")
        if tool.risk != "low" and not data.confirmed:
            raise ConflictError(f"{name} has {tool.risk} risk, and trying it is a real call. Confirm it to go ahead.")

        async def decide(_: InputRequest) -> InputAnswer:
            return InputAnswer(accept=data.confirmed)

        executor = await backend.executors.for_caller(caller, [tool], channel=channel_of(request), decide=decide)
        began = time.perf_counter()
        result = await executor.run(ToolCall(uuid4().hex, name, json.dumps(data.arguments, ensure_ascii=False)))
        return ToolTrialResult(result.ok, result.text, round((time.perf_counter() - began) * 1000))
