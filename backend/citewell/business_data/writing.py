"""A chat model writes a query, and repairs it from what the guard or the database says."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date

from citewell.business_data import prompting
from citewell.business_data.engines import QueryError, QueryTimeoutError, SourceDownError
from citewell.business_data.extraction import sql_in
from citewell.business_data.guard import RefusedSqlError
from citewell.business_data.relevance import Relevant, TableIndex
from citewell.business_data.schema import Example
from citewell.core.errors import CitewellError, NotFoundError
from citewell.core.results import ResultTable
from citewell.core.sayings import say
from citewell.models.chat import AssistantMessage, Message, SystemMessage, UserMessage

MAX_REPAIRS = 2
_SHOWN_AGAIN = 2500
_LONGEST_PROBLEM = 600
_NO_SQL = "The reply held no SELECT statement."

RunSql = Callable[[str], Awaitable[ResultTable]]


class UnanswerableError(NotFoundError):
    """The model says that the tables do not hold the answer."""


class NoWorkingQueryError(CitewellError):
    pass


@dataclass(frozen=True)
class SqlWriter:
    complete: Callable[[Sequence[Message]], Awaitable[str]]
    """The model's reply, less its reasoning."""
    fits: Callable[[Sequence[Message]], bool]
    today: date

    async def answer(
        self, question: str, index: TableIndex, relevant: Relevant, previous: Example | None, run: RunSql
    ) -> ResultTable:
        repair: list[Message] = []
        for _ in range(1 + MAX_REPAIRS):
            prompt = await asyncio.to_thread(self._prompt, question, index, relevant, previous, repair)
            sql = sql_in(reply := await self.complete(prompt))
            if prompting.CANNOT in (sql or reply):
                raise UnanswerableError(say("data_lacks_this"))
            result = await _attempt(sql, run) if sql else _NO_SQL
            if isinstance(result, ResultTable):
                return result
            repair = [
                AssistantMessage((sql or reply)[:_SHOWN_AGAIN] or "…"),
                UserMessage(f"That did not work: {result}\nReply with the corrected SQL alone."),
            ]
        raise NoWorkingQueryError(say("no_query_after_tries", tries=1 + MAX_REPAIRS, error=result))

    def _prompt(
        self, question: str, index: TableIndex, relevant: Relevant, previous: Example | None, repair: Sequence[Message]
    ) -> list[Message]:
        def messages(task: str) -> list[Message]:
            return [SystemMessage(prompting.instructions(index.schema.dialect, self.today)), UserMessage(task), *repair]

        def fits(task: str) -> bool:
            return self.fits(messages(task))

        return messages(prompting.task(question, index.schema, index.values, relevant, previous, fits=fits))


async def _attempt(sql: str, run: RunSql) -> ResultTable | str:
    """The rows, or what is wrong with the SQL. No rewriting mends a source that is down or overloaded."""
    try:
        return await run(sql)
    except (SourceDownError, QueryTimeoutError):
        raise
    except (RefusedSqlError, QueryError) as error:
        return str(error)[:_LONGEST_PROBLEM]
