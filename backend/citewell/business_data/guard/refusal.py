from citewell.core.errors import InvalidInputError


class RefusedSqlError(InvalidInputError):
    """Its message says what to change, to a person or to a model."""
