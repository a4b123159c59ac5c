"""Rating an answer; and for admins the ratings, the gaps and the answers that they write."""

from datetime import datetime
from uuid import UUID

from litestar import Controller, get, post, put
from litestar.di import Provide
from litestar.params import FromPath, FromQuery, JSONBody
from litestar.response import Stream

from citewell.api.access import ADMINS, GUESTS
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.api.limits import limit_ratings
from citewell.api.logs import TheFilter, Words, csv_download
from citewell.console.logs import Log, LogFilter
from citewell.core.answers import Outcome
from citewell.core.shapes import Page
from citewell.db.feedback_tables import Rating, Thumb
from citewell.evaluation.feedback import RatingEntry, RatingForm
from citewell.evaluation.gaps.inbox import GapInfo, GapOrder, GapStatus
from citewell.evaluation.gaps.written import AnswerText, NewAnswer, WrittenAnswerInfo

_LARGEST_RATING = 2**16


@post(
    "/chat/runs/{id:uuid}/rating",
    status_code=204,
    tags=["Chat"],
    opt=GUESTS,
    guards=[limit_ratings],
    request_max_body_size=_LARGEST_RATING,
    operation_id="rateAnswer",
)
async def rate_answer(backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[RatingForm]) -> None:
    """Shows the question, its answer and the comment to admins."""
    await backend.feedback.rate(caller, id, data)


async def _rating_filter(
    *,
    since: FromQuery[datetime | None] = None,
    until: FromQuery[datetime | None] = None,
    text: Words = None,
    actor: Words = None,
    thumb: FromQuery[Thumb | None] = None,
    outcome: FromQuery[Outcome | None] = None,
) -> LogFilter:
    return LogFilter(since, until, text, {"actor": actor, "thumb": thumb, "outcome": outcome})


def _ratings(backend: Backend) -> Log[RatingEntry]:
    return Log(backend.database, Rating, RatingEntry, ["question", "answer", "comment", "sources"])


class RatingController(Controller):
    path = "/admin/feedback/ratings"
    tags = ("Feedback",)
    opt = ADMINS
    dependencies = {"wanted": Provide(_rating_filter)}  # noqa: RUF012

    @get(operation_id="listRatings")
    async def page(self, backend: TheBackend, wanted: TheFilter, window: TheWindow) -> Page[RatingEntry]:
        """Newest first, from `since` up to but not including `until`."""
        return await _ratings(backend).page(wanted, window)

    @get("/export", media_type="text/csv", operation_id="exportRatings", audited=True)
    async def export(self, backend: TheBackend, wanted: TheFilter) -> Stream:
        return csv_download("ratings.csv", _ratings(backend).as_csv(wanted))


class GapController(Controller):
    path = "/admin/feedback/gaps"
    tags = ("Feedback",)
    opt = ADMINS

    @get(operation_id="listGaps")
    async def page(
        self,
        backend: TheBackend,
        window: TheWindow,
        status: FromQuery[GapStatus] = "open",
        sort: FromQuery[GapOrder] = "count",
        search: Words = None,
    ) -> Page[GapInfo]:
        return await backend.gaps.page(status, sort, search, window)

    @post("/recheck", status_code=202, operation_id="recheckGaps")
    async def recheck(self, backend: TheBackend) -> None:
        """As after an ingestion. For a change of access, settings or models."""
        await backend.gaps.recheck()

    @post("/{id:uuid}/dismiss", status_code=204, operation_id="dismissGap")
    async def dismiss(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.gaps.dismiss(id)

    @post("/{id:uuid}/reopen", status_code=204, operation_id="reopenGap")
    async def reopen(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.gaps.reopen(id)


class WrittenAnswerController(Controller):
    """One is moved, narrowed and deleted like any other document."""

    path = "/admin/feedback/answers"
    tags = ("Feedback",)
    opt = ADMINS

    @get(operation_id="listWrittenAnswers")
    async def page(self, backend: TheBackend, window: TheWindow) -> Page[WrittenAnswerInfo]:
        return await backend.written_answers.page(window)

    @post(operation_id="writeAnswer")
    async def write(self, backend: TheBackend, data: JSONBody[NewAnswer]) -> WrittenAnswerInfo:
        return await backend.written_answers.write(data)

    @get("/{id:uuid}", operation_id="getWrittenAnswer")
    async def one(self, backend: TheBackend, id: FromPath[UUID]) -> WrittenAnswerInfo:
        return await backend.written_answers.get(id)

    @put("/{id:uuid}", operation_id="editWrittenAnswer")
    async def edit(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[AnswerText]) -> WrittenAnswerInfo:
        return await backend.written_answers.edit(id, data)
