"""Why a single sign-on did not go through."""

from typing import Literal

from citewell.core.errors import InvalidInputError

Cause = Literal["off", "expired", "denied", "refused", "unreachable", "invalid", "deactivated", "busy"]


class SignOnError(InvalidInputError):
    """The message is for admins. A visitor is told only the cause, which the sign-in page puts into words."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause
