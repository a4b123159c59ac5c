"""Handing in files for a run of a plan."""

from dataclasses import dataclass, field

from litestar import post
from litestar.datastructures import UploadFile
from litestar.params import MultipartBody

from citewell.api.access import GUESTS
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.api.limits import limit_questions
from citewell.api.overload import admit_upload
from citewell.plans.uploads import MAX_BYTES, UploadReceipt

_ROOM_FOR_THE_FORM = 64 * 1024


@dataclass
class PlanFiles:
    files: list[UploadFile] = field(default_factory=list)


@post(
    "/plans/uploads",
    tags=["Plans"],
    opt=GUESTS,
    guards=[limit_questions, admit_upload],
    request_max_body_size=MAX_BYTES + _ROOM_FOR_THE_FORM,
    operation_id="uploadPlanFiles",
)
async def upload_plan_files(backend: TheBackend, caller: TheCaller, data: MultipartBody[PlanFiles]) -> UploadReceipt:
    """Returns once the files are read. The key serves one run, begun by the same caller."""
    return await backend.plan_uploads.add(caller, [(file.filename, await file.read()) for file in data.files])
