from citewell.core.errors import InvalidInputError


class RefusedSqlError(InvalidInputError):
    """Its message says what to change, to a person or to a model."""


class TooComplexError(RefusedSqlError):
    def __init__(self) -> None:
        super().__init__("The SQL is too complex to check. Write a simpler query.")
