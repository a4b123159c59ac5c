"""sqlglot's parser and writer, held to a budget: some short, nested SQL costs them exponential time or memory."""

import time
from functools import cache
from typing import Any

from sqlglot import Dialect, Generator, Parser

from citewell.business_data.guard.refusal import TooComplexError

# Well above a pause of the garbage collector.
_CPU_SECONDS = 2
_MAX_WRITTEN_CHARACTERS = 200_000


def parser(dialect: Dialect) -> Parser:
    made: Parser = _combined(_Parsing, dialect.parser_class)(dialect=dialect)
    return made


def writer(dialect: Dialect, **options: object) -> Generator:
    made: Generator = _combined(_Writing, dialect.generator_class)(dialect=dialect, **options)
    return made


@cache
def _combined(budgeted: type, base: type) -> type:
    return type(base.__name__, (budgeted, base), {})


class _Budgeted:
    def __init__(self, **options: object) -> None:
        super().__init__(**options)
        self._deadline = time.monotonic() + _CPU_SECONDS
        self._cpu_deadline = time.thread_time() + _CPU_SECONDS

    def check_budget(self) -> None:
        # The first clock is cheap to read, and the second is fair on a busy machine.
        if time.monotonic() > self._deadline and time.thread_time() > self._cpu_deadline:
            raise TooComplexError


class _Parsing(_Budgeted):
    def validate_expression(self, *arguments: Any, **options: Any) -> Any:
        self.check_budget()
        return super().validate_expression(*arguments, **options)  # type: ignore[misc]


class _Writing(_Budgeted):
    def sql(self, *arguments: Any, **options: Any) -> str:
        self.check_budget()
        text: str = super().sql(*arguments, **options)  # type: ignore[misc]
        if len(text) > _MAX_WRITTEN_CHARACTERS:
            raise TooComplexError
        return text
