"""The console's first page."""

from typing import Annotated

from litestar import Controller, get, patch
from litestar.params import JSONBody, QueryParameter

from citewell.api.access import ADMINS
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.console.checklist import Checklist, ChecklistChange, change_checklist, read_checklist
from citewell.console.dashboard import Dashboard, read_dashboard


class DashboardController(Controller):
    path = "/admin"
    tags = ("Dashboard",)
    opt = ADMINS

    @get("/dashboard", operation_id="getDashboard")
    async def dashboard(
        self,
        backend: TheBackend,
        days: Annotated[int, QueryParameter(ge=1, le=366)] = 30,
        time_zone: Annotated[str, QueryParameter(name="timeZone", max_length=64)] = "UTC",
    ) -> Dashboard:
        return await read_dashboard(backend.database, days=days, time_zone=time_zone)

    @get("/checklist", operation_id="getChecklist")
    async def checklist(self, backend: TheBackend) -> Checklist:
        return await _checklist(backend)

    @patch("/checklist", operation_id="changeChecklist")
    async def change(self, backend: TheBackend, data: JSONBody[ChecklistChange]) -> Checklist:
        await change_checklist(backend.database, data)
        return await _checklist(backend)


async def _checklist(backend: Backend) -> Checklist:
    has_chat_model = await backend.models.choices.read("chat") is not None
    return await read_checklist(backend.database, await backend.settings.read(), has_chat_model=has_chat_model)
