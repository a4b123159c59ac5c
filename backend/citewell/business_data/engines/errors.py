from citewell.core.errors import InvalidInputError


class QueryError(InvalidInputError):
    """The database did not give what was asked of it."""


class QueryTimeoutError(QueryError):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The query was stopped at the limit of {seconds:g} s. Ask for less, such as a shorter period."
        )


class SourceDownError(QueryError):
    """No fault of the SQL, so rewriting it would not help."""


def rejected(cause: object) -> QueryError:
    return QueryError(f"The database rejected the query: {_sentence(str(cause))}")


def unreachable(cause: object, password: str | None = None) -> SourceDownError:
    text = str(cause).replace(password, "***") if password else str(cause)
    return SourceDownError(
        f"Cannot reach the database: {_sentence(text or 'it did not answer in time')} "
        "Check that it is running, and the address and login of the data source."
    )


def _sentence(text: str) -> str:
    return text.replace("\0", "")[:300].rstrip(". ") + "."
