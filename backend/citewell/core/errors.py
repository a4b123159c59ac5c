"""Errors named by cause. Each message says what happened and what to do, and is safe to show."""


class CitewellError(Exception):
    """An error whose message is meant for a person."""


class InvalidInputError(CitewellError):
    pass


class InvalidFieldsError(InvalidInputError):
    def __init__(self, message: str, *, errors: dict[str, str]) -> None:
        super().__init__(message)
        self.errors = errors


class TooLargeError(InvalidInputError):
    pass


class UnsupportedFormatError(InvalidInputError):
    pass


class UnreadableDocumentError(InvalidInputError):
    """The file itself is at fault, so another try would not help."""


class NotFoundError(CitewellError):
    pass


class ConflictError(CitewellError):
    pass


class NotSignedInError(CitewellError):
    pass


class ForbiddenError(CitewellError):
    pass


class RateLimitedError(CitewellError):
    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnavailableError(CitewellError):
    """A service or model is down; the same request may work later."""


class BusyError(UnavailableError):
    """There is no room for more work. Nothing of the request was kept."""

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class DiskFullError(UnavailableError):
    pass


class SetupError(CitewellError):
    """Citewell cannot start until the operator acts."""
