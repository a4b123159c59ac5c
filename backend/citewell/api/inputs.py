"""What runs wait for: the inbox, and answering."""

from typing import Annotated
from uuid import UUID

from litestar import Controller, get, post
from litestar.params import FromPath, JSONBody, QueryParameter

from citewell.api.access import GUESTS
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page
from citewell.core.waiting import InputAnswer
from citewell.runs.inbox import InputInfo, StateFilter

_MAX_BODY_BYTES = 2 * 2**20


class InputsController(Controller):
    path = "/inputs"
    tags = ("Chat",)
    opt = GUESTS

    @get(operation_id="listInputs")
    async def page(
        self,
        backend: TheBackend,
        caller: TheCaller,
        window: TheWindow,
        wanted: Annotated[StateFilter | None, QueryParameter(name="state")] = None,
    ) -> Page[InputInfo]:
        """The caller's own confirmations and approvals, and every approval if the caller is an approver."""
        return await backend.inbox.page(caller, window, wanted)

    @get("/{id:uuid}", operation_id="getInput")
    async def one(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> InputInfo:
        return await backend.inbox.get(caller, id)

    @post("/{id:uuid}", status_code=200, request_max_body_size=_MAX_BODY_BYTES, operation_id="answerInput")
    async def answer(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[InputAnswer]
    ) -> InputInfo:
        """With its last input the run goes on: follow it from the id of its `final` event."""
        return await backend.inputs.answer(caller, id, data)
