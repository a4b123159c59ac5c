"""Writing and publishing plans, and the list for those who run them."""

from dataclasses import dataclass
from uuid import UUID

from litestar import Controller, Response, delete, get, post, put
from litestar.datastructures import UploadFile
from litestar.params import FromPath, FromQuery, JSONBody, MultipartBody

from citewell.api.access import ADMINS, GUESTS
from citewell.api.dependencies import TheAccount, TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.plans.definition import PlanForm, Publication
from citewell.plans.drafting import draft
from citewell.plans.editing import PlanCheck, PlanInfo, PlanVersionInfo
from citewell.plans.store import RunnablePlan, runnable
from citewell.plans.yaml_files import MAX_FILE_BYTES, from_yaml, to_yaml

_SAVES_NOTHING = {"audited": False}


@dataclass
class PlanFile:
    file: UploadFile


class DraftWish(Shape, frozen=True):
    sentence: str


class RunnablePlanController(Controller):
    path = "/plans"
    tags = ("Plans",)
    opt = GUESTS

    @get(operation_id="listRunnablePlans")
    async def page(
        self, backend: TheBackend, caller: TheCaller, window: TheWindow, search: FromQuery[str | None] = None
    ) -> Page[RunnablePlan]:
        """Those that are published for the caller."""
        return await backend.plans.page(caller, window, search=search)

    @get("/{id:uuid}", operation_id="getRunnablePlan")
    async def one(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> RunnablePlan:
        """An admin also gets one that is not published."""
        return runnable(await backend.plans.get(caller, id))


class PlanController(Controller):
    path = "/admin/plans"
    tags = ("Plans",)
    opt = ADMINS

    @get(operation_id="listPlans")
    async def page(
        self, backend: TheBackend, window: TheWindow, search: FromQuery[str | None] = None
    ) -> Page[PlanInfo]:
        return await backend.plan_editing.page(window, search=search)

    @post(operation_id="createPlan")
    async def create(self, backend: TheBackend, account: TheAccount, data: JSONBody[PlanForm]) -> PlanInfo:
        return await backend.plan_editing.create(data, account.username)

    @post("/check", status_code=200, opt=_SAVES_NOTHING, operation_id="checkPlan")
    async def check(
        self, backend: TheBackend, data: JSONBody[PlanForm], id: FromQuery[UUID | None] = None
    ) -> PlanCheck:
        """Give the id of the plan that this would be a new version of, if there is one."""
        return await backend.plan_editing.check(data, id)

    @post("/draft", status_code=200, operation_id="draftPlan")
    async def write_draft(self, backend: TheBackend, data: JSONBody[DraftWish]) -> PlanCheck:
        """Needs a chat model, and saves nothing."""
        model = await backend.executors.guarded(await backend.models.chat())
        return await draft(model, data.sentence, await backend.plan_editing.surroundings())

    @post("/import", request_max_body_size=MAX_FILE_BYTES, operation_id="importPlan")
    async def import_file(
        self, backend: TheBackend, account: TheAccount, data: MultipartBody[PlanFile], replace: FromQuery[bool] = False
    ) -> PlanInfo:
        """With `replace`, it becomes a new version of the plan that has its tool name and service group."""
        return await backend.plan_editing.create(from_yaml(await data.file.read()), account.username, replacing=replace)

    @get("/{id:uuid}", operation_id="getPlan")
    async def one(self, backend: TheBackend, id: FromPath[UUID]) -> PlanInfo:
        return await backend.plan_editing.get(id)

    @put("/{id:uuid}", operation_id="changePlan")
    async def change(
        self, backend: TheBackend, account: TheAccount, id: FromPath[UUID], data: JSONBody[PlanForm]
    ) -> PlanInfo:
        return await backend.plan_editing.change(id, data, account.username)

    @delete("/{id:uuid}", operation_id="deletePlan")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """Its runs stay readable."""
        await backend.plan_editing.delete(id)

    @put("/{id:uuid}/publication", operation_id="publishPlan")
    async def publish(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[Publication]) -> PlanInfo:
        return await backend.plan_editing.publish(id, data)

    @get("/{id:uuid}/export", media_type="application/yaml", operation_id="exportPlan")
    async def export(self, backend: TheBackend, id: FromPath[UUID]) -> Response[str]:
        plan = await backend.plan_editing.get(id)
        return Response(to_yaml(plan), headers={"Content-Disposition": f'attachment; filename="{plan.tool_name}.yaml"'})

    @get("/{id:uuid}/versions", operation_id="listPlanVersions")
    async def versions(self, backend: TheBackend, id: FromPath[UUID], window: TheWindow) -> Page[PlanVersionInfo]:
        return await backend.plan_editing.versions(id, window)

    @get("/{id:uuid}/versions/{number:int}", operation_id="getPlanVersion")
    async def version(self, backend: TheBackend, id: FromPath[UUID], number: FromPath[int]) -> PlanVersionInfo:
        return await backend.plan_editing.version(id, number)

    @post("/{id:uuid}/versions/{number:int}/restore", status_code=200, operation_id="restorePlanVersion")
    async def restore(
        self, backend: TheBackend, account: TheAccount, id: FromPath[UUID], number: FromPath[int]
    ) -> PlanInfo:
        return await backend.plan_editing.restore(id, number, account.username)
