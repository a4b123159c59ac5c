"""Running plans, and following their runs."""

from typing import Annotated, Any
from uuid import UUID

from litestar import Controller, delete, get, post
from litestar.params import FromPath, JSONBody, QueryParameter
from litestar.response import Stream
from msgspec import Meta, field

from citewell.api.access import GUESTS, AnyRequest
from citewell.api.channels import channel_of
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.api.event_stream import LastEventId, documented_events, event_stream
from citewell.api.limits import limit_questions
from citewell.api.overload import admit, admit_plan
from citewell.core.shapes import Page, Shape
from citewell.db.run_tables import RunStatus
from citewell.plans.running.shapes import PlanEvent, PlanRunListing, PlanRunRecord

_MAX_BODY_BYTES = 2 * 2**20
_LONGEST_WAIT_SECONDS = 55
_GUARDS = admit_plan, limit_questions

Name = Annotated[str, Meta(max_length=200)]


class RunRequest(Shape, frozen=True):
    tool_name: Name
    """The plan's tool name, or its name."""
    service_group: Name = "default"
    parameters: dict[str, Any] | None = field(default_factory=dict)
    upload_key: Name | None = None
    conversation_id: UUID | None = None
    """A conversation of the caller's, which gets the result as a turn."""
    wait: bool = True
    """Returns when the run has ended or waits for a person, or after 55 seconds with the run still going."""


class PlanRunController(Controller):
    path = "/plans/runs"
    tags = ("Plans",)
    opt = GUESTS

    @post(status_code=200, request_max_body_size=_MAX_BODY_BYTES, guards=_GUARDS, operation_id="runPlan")
    async def begin(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, data: JSONBody[RunRequest]
    ) -> PlanRunRecord:
        await admit(backend, caller, searches=False)
        run_id = await backend.plan_runs.begin(
            caller,
            data.tool_name,
            data.service_group,
            data.parameters or {},
            upload_key=data.upload_key,
            conversation_id=data.conversation_id,
            channel=channel_of(request),
        )
        return await backend.plan_runs.settled(caller, run_id, _LONGEST_WAIT_SECONDS if data.wait else 0)

    @get(operation_id="listPlanRuns")
    async def page(
        self,
        backend: TheBackend,
        caller: TheCaller,
        window: TheWindow,
        plan_id: Annotated[UUID | None, QueryParameter(name="planId")] = None,
        status: Annotated[RunStatus | None, QueryParameter()] = None,
    ) -> Page[PlanRunListing]:
        """The caller's own, newest first."""
        return await backend.plan_records.page(caller, window, plan_id, status)

    @get("/{id:uuid}", operation_id="getPlanRun")
    async def one(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> PlanRunRecord:
        return await backend.plan_records.get(caller, id)

    @get("/{id:uuid}/events", responses=documented_events(PlanEvent), operation_id="followPlanRun")
    async def follow(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], after: LastEventId = 0
    ) -> Stream:
        record = await backend.plan_records.get(caller, id)
        return event_stream(backend.plan_runs.follow(caller, record, after))

    @post("/{id:uuid}/cancel", status_code=200, operation_id="cancelPlanRun")
    async def cancel(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> PlanRunRecord:
        await backend.plan_runs.cancel(caller, id)
        return await backend.plan_records.get(caller, id)

    @post("/{id:uuid}/retry", status_code=200, guards=_GUARDS, operation_id="retryPlanRun")
    async def retry(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, id: FromPath[UUID]
    ) -> PlanRunRecord:
        """Completed steps are kept. A risky call is asked for anew."""
        await backend.plan_runs.retry(caller, id, channel_of(request))
        return await backend.plan_records.get(caller, id)

    @delete("/{id:uuid}", operation_id="deletePlanRun")
    async def remove(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> None:
        """One that has not ended is cancelled first."""
        await backend.plan_runs.delete(caller, id)
