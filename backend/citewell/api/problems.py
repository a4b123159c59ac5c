"""Every error leaves as `application/problem+json`, with a `detail` that a person can act on."""

import logging
from http import HTTPStatus

from litestar import Response
from litestar.exceptions import HTTPException, ValidationException

from citewell.api.access import AnyRequest
from citewell.core import errors
from citewell.core.observing import current_origin
from citewell.core.shapes import Shape
from citewell.core.text import storable
from citewell.db.outages import explain

# The first that fits decides.
_STATUSES: tuple[tuple[type[errors.CitewellError], int], ...] = (
    (errors.TooLargeError, 413),
    (errors.UnsupportedFormatError, 415),
    (errors.InvalidInputError, 400),
    (errors.NotSignedInError, 401),
    (errors.ForbiddenError, 403),
    (errors.NotFoundError, 404),
    (errors.ConflictError, 409),
    (errors.RateLimitedError, 429),
    (errors.DiskFullError, 507),
    (errors.CitewellError, 503),
)
_OUTAGE_RETRY_SECONDS = 5

logger = logging.getLogger(__name__)


class Problem(Shape, frozen=True, omit_defaults=True):
    status: int
    title: str
    detail: str
    errors: dict[str, str] | None = None
    """What is wrong with each field, where that is known."""


def as_problem(request: AnyRequest, error: Exception) -> Response[Problem]:
    headers: dict[str, str] = {}
    if known := explain(error):
        status, detail = next(status for kind, status in _STATUSES if isinstance(known, kind)), str(known)
        if status in {429, 503}:
            headers["Retry-After"] = str(getattr(known, "retry_after", _OUTAGE_RETRY_SECONDS))
        elif status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        if status in {503, 507} and not isinstance(known, errors.BusyError):
            logger.warning("A request could not be served: %s", known)
    elif isinstance(error, HTTPException) and error.status_code < 500:
        status, detail, headers = error.status_code, _explain_refusal(request, error), error.headers or {}
    elif isinstance(error, RecursionError):
        status, detail = 400, "The request is not valid: it is nested too deeply."
    else:
        logger.error("%s %r failed", request.method, request.scope["path"], exc_info=error)
        under = f" under the request id {request_id}" if (request_id := current_origin().request_id) else ""
        status, detail = 500, f"Something went wrong. Try again; the server's log has the cause{under}."
    faults = known.errors if isinstance(known, errors.InvalidFieldsError) else None
    problem = Problem(status, HTTPStatus(status).phrase, storable(detail), faults)
    return Response(problem, status_code=status, headers=headers, media_type="application/problem+json")


def _explain_refusal(request: AnyRequest, error: HTTPException) -> str:
    if error.status_code == 413:
        megabytes = (request.route_handler.resolve_request_max_body_size() or 0) // 2**20
        return f"That is larger than {megabytes} MB. Split it, and send the parts."
    if error.status_code == 404:
        return "There is nothing at this address. Check the path, and any id in it."
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        faults = [
            f"{fault['key']}: {fault['message']}" if "key" in fault else fault["message"] for fault in error.extra
        ]
        return f"The request is not valid. {'; '.join(faults[:5])[:500]}."
    return f"The request is not valid: {error.detail[:500]}."
