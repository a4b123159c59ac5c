"""Queries for a written answer: a verified example, or the chat model's SQL, or failing that the plain reading."""

import asyncio
from collections.abc import Sequence
from functools import partial

import sqlglot

from citewell.assistant.agent.guards import Budget
from citewell.assistant.agent.prompts import listed
from citewell.assistant.agent.side_calls import complete
from citewell.assistant.data import replies
from citewell.assistant.data.inquiry import FromDocuments, Inquiry
from citewell.assistant.memory.fitting import TokenMeter, reply_room
from citewell.assistant.middleware import BlockedError
from citewell.assistant.sources import Source, Sources
from citewell.business_data.dataset import Dataset
from citewell.business_data.footprint import tables_in
from citewell.business_data.relevance import Relevant
from citewell.business_data.schema import Example
from citewell.business_data.writing import NoWorkingQueryError, SqlWriter, UnanswerableError
from citewell.core.answers import Reply
from citewell.core.errors import CitewellError, NotFoundError
from citewell.core.events import TableEvent
from citewell.core.results import ResultTable
from citewell.core.sayings import say
from citewell.models.chat import ChatModel, Message, ModelUnavailableError
from citewell.tools.business_data import business_data_tool
from citewell.tools.tool import Tool

_MOST_FOLLOW_UPS = 5
_MOST_FOR_SQL = 4096
_MOST_PROMPT_TOKENS = 16_000
_LONGEST_RESULT = 8000


class Querying:
    """For one question."""

    def __init__(self, inquiry: Inquiry, question: str, model: ChatModel, sources: Sources, budget: Budget) -> None:
        self._inquiry = inquiry
        self._question = question
        self._model = model
        self._sources = sources
        self._budget = budget
        self._failure: CitewellError | None = None
        self._tied: list[Dataset] = []
        self.is_data_only = inquiry.reach.is_data_only
        self.rows: Reply | None = None
        """The latest result, as an answer that needs no model."""
        self.notice: str | None = None

    def tool(self) -> Tool:
        async def ask(question: str, name: str | None) -> str:
            return listed([await self._ask(question, name)])

        return business_data_tool(self._inquiry.reach.datasets, ask)

    async def prepare(self, *, has_passages: bool) -> None:
        """Makes the query at once where the model is not to choose, or cannot."""
        if self.is_data_only or (not self._model.calls_tools and await self._is_called_for(has_passages)):
            try:
                await self._ask(self._question, None)
            except BlockedError:
                raise
            except CitewellError as error:
                self.notice = None if isinstance(error, NotFoundError) else str(error)

    async def instead(self, from_documents: FromDocuments) -> Reply:
        """The answer when the model gave none."""
        if self.rows:
            return self.rows
        if self._failure:
            return self._inquiry.failed(self._failure)
        reply = await self._inquiry.answer(self._question, from_documents)
        if reply.outcome == "not_found" and self.is_data_only and self._tied:
            return self._inquiry.ask_which(self._question, self._tied)
        return reply

    async def _is_called_for(self, has_passages: bool) -> bool:
        datasets = self._inquiry.reach.datasets
        if (await self._inquiry.read(self._question, datasets)).is_about_data:
            return True
        if has_passages:
            return False
        scores = [(await self._relevant(self._question, dataset)).score for dataset in datasets]
        return any(scores) or self._inquiry.before.last is not None

    async def _ask(self, question: str, name: str | None) -> Source:
        try:
            table = await self._query_somehow(question, self._named(name))
        except CitewellError as error:
            self._failure = None if isinstance(error, ModelUnavailableError | NotFoundError) else error
            raise
        return self._sources.add_rows(question, table, length=min(self._model.context_tokens // 2, _LONGEST_RESULT))

    async def _query_somehow(self, question: str, datasets: Sequence[Dataset]) -> ResultTable:
        try:
            self.rows = replies.rows_alone(await self._query(question, datasets))
        except (ModelUnavailableError, NoWorkingQueryError, UnanswerableError) as error:
            if len(understood := (await self._inquiry.read(question, datasets)).understood) != 1:
                raise
            self.rows = await self._inquiry.run_plain(question, *understood[0])
            cause = error if isinstance(error, ModelUnavailableError) else say("no_query")
            self.notice = say("cause_and_way", cause=cause, way=say("read_plainly"))
        assert self.rows.table
        return self.rows.table

    def _named(self, name: str | None) -> Sequence[Dataset]:
        datasets = self._inquiry.reach.datasets
        if name is None or len(datasets) == 1:
            return datasets
        if named := [dataset for dataset in datasets if dataset.name.casefold() == name.casefold()]:
            return named
        raise NotFoundError(f"There is no source named {name}. The sources are: {_names(datasets)}.")

    async def _query(self, question: str, datasets: Sequence[Dataset]) -> ResultTable:
        with self._inquiry.querying() as report:
            table = await self._verified(question, datasets) or await self._written(question, datasets)
            report.count = len(table.rows)
        self._inquiry.emit(TableEvent(table))
        return table

    async def _verified(self, question: str, datasets: Sequence[Dataset]) -> ResultTable | None:
        # A model that passes the question on in its own words must not lose the example for it.
        for asked in [question] if self.rows else [self._question, question]:
            for dataset in datasets:
                if example := (await self._inquiry.desk.index(dataset)).verified(asked):
                    return await self._inquiry.run(
                        dataset, example.sql, origin="verified", question=asked, thread=[asked]
                    )
        return None

    async def _written(self, question: str, datasets: Sequence[Dataset]) -> ResultTable:
        inquiry = self._inquiry
        dataset, relevant = await self._best(question, datasets)
        last = inquiry.previous(dataset)
        previous = Example(" / ".join(last.thread), last.sql) if last else None
        # What a model passes on stands alone. The asker's own words may lean on the questions before them.
        earlier = last.thread[-_MOST_FOLLOW_UPS:] if last and question == self._question else []
        run = partial(inquiry.run, dataset, origin="model", question=question, thread=[*earlier, question])
        max_tokens = min(reply_room(self._model.context_tokens), _MOST_FOR_SQL)
        writer = SqlWriter(
            partial(complete, self._model, max_tokens=max_tokens, purpose="sql"),
            partial(fits_a_query, limit=self._model.context_tokens),
            inquiry.today,
        )
        try:
            async with asyncio.timeout_at(self._budget.work_ends_at):
                return await writer.answer(question, await inquiry.desk.index(dataset), relevant, previous, run)
        except TimeoutError:
            raise ModelUnavailableError(say("query_late")) from None

    async def _best(self, question: str, datasets: Sequence[Dataset]) -> tuple[Dataset, Relevant]:
        """A follow-up names little, so the source of the previous query keeps it unless another fits far better."""
        found = [(dataset, await self._relevant(question, dataset)) for dataset in datasets]
        scores = [2 * each.score + 1 if self._inquiry.previous(dataset) else each.score for dataset, each in found]
        best = [each for each, score in zip(found, scores, strict=True) if score == max(scores)]
        if len(best) > 1:
            self._tied = [dataset for dataset, _ in best]
            raise NotFoundError(f"Say which source is meant: {_names(self._tied)}.")
        return best[0]

    async def _relevant(self, question: str, dataset: Dataset) -> Relevant:
        index, last, schema = await self._inquiry.desk.index(dataset), self._inquiry.previous(dataset), dataset.schema
        in_use = tables_in(schema, sqlglot.parse_one(last.sql, dialect=schema.dialect)) if last else []
        return await asyncio.to_thread(index.find, question, in_use=in_use)


def fits_a_query(messages: Sequence[Message], limit: int) -> bool:
    # No reported usage corrects this estimate, and names split into more tokens than prose does.
    return TokenMeter().estimate(messages) <= min((limit - reply_room(limit)) * 2 // 3, _MOST_PROMPT_TOKENS)


def _names(datasets: Sequence[Dataset]) -> str:
    return ", ".join(dataset.name for dataset in datasets)
