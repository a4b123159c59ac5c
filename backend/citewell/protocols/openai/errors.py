"""Errors in OpenAI's shape."""

from typing import Any

from litestar import Response

from citewell.api.access import AnyRequest
from citewell.api.problems import as_problem
from citewell.core.errors import InvalidFieldsError, InvalidInputError, NotFoundError

MODEL = "citewell"
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_CODES = {401: "invalid_api_key", 413: "request_too_large", 429: "rate_limit_exceeded"}


class UnknownModelError(NotFoundError):
    code = "model_not_found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no model “{name[:100]}”. Ask the model “{MODEL}”.")


class FilteredError(InvalidInputError):
    code = "content_filter"


def refusal(param: str, message: str) -> InvalidFieldsError:
    return InvalidFieldsError(message, errors={param: message})


def as_openai_error(request: AnyRequest, error: Exception) -> Response[dict[str, Any]]:
    response = as_problem(request, error)
    problem = response.content
    # OpenAI's clients know no 415.
    status = 400 if problem.status == 415 else problem.status
    body = {
        "message": problem.detail,
        "type": _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error"),
        "param": next(iter(problem.errors or ()), None),
        "code": error.code if isinstance(error, UnknownModelError | FilteredError) else _CODES.get(status),
    }
    return Response({"error": body}, status_code=status, headers=response.headers, media_type="application/json")
