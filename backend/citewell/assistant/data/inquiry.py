"""One turn's business with the data sources, and how a question goes to them or the documents with no chat model."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime

from msgspec.structs import replace

from citewell.assistant.data import replies
from citewell.assistant.data.desk import DataDesk, Reach
from citewell.business_data.dataset import Dataset
from citewell.business_data.footprint import footprint, of_source, quoted_from
from citewell.business_data.plain.readings import Reading, Unclear, Understood, Unrelated
from citewell.business_data.queries import Origin
from citewell.core.answers import Reply
from citewell.core.errors import CitewellError
from citewell.core.events import Emit, ErrorEvent, StageResult, TableEvent, stage
from citewell.core.results import ResultTable
from citewell.core.sayings import say
from citewell.runs.callers import Caller
from citewell.runs.data_use import DataUse, LastQuery

_ABOUT_THE_DATA = 0.5

FromDocuments = Callable[[], Awaitable[Reply]]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Readings:
    understood: list[tuple[Dataset, Understood]]
    """More than one is a tie."""
    unclear: tuple[Dataset, Unclear] | None
    """The one that explains most."""

    @property
    def is_about_data(self) -> bool:
        return bool(self.understood) or (self.unclear is not None and self.unclear[1].share >= _ABOUT_THE_DATA)


@dataclass(frozen=True)
class Inquiry:
    desk: DataDesk
    reach: Reach
    caller: Caller
    before: DataUse
    """Of the turn before this one."""
    use: DataUse
    """Of this turn, filled in as it goes."""
    emit: Emit
    today: date = field(default_factory=lambda: datetime.now().astimezone().date())

    async def answer(self, question: str, from_documents: FromDocuments) -> Reply:
        """What is understood goes to the data. What is bare or unclear does only if the documents have no answer."""
        readings = await self.read(question, self.reach.datasets)
        is_bare = readings.understood and all(reading.is_bare for _, reading in readings.understood)
        if is_bare and not self.reach.is_data_only and (reply := await from_documents()).outcome != "not_found":
            return reply
        if len(readings.understood) == 1:
            try:
                return await self.run_plain(question, *readings.understood[0])
            except CitewellError as error:
                return self.failed(error)
        if readings.understood:
            return self.ask_which(question, [dataset for dataset, _ in readings.understood])
        nearest = []
        if not self.reach.is_data_only:
            reply = await from_documents()
            if reply.outcome != "not_found" or not readings.is_about_data:
                return reply
            nearest = reply.nearest
        if readings.unclear is None:
            return self._without_rows(replies.unrelated(self.reach.datasets), self.reach.datasets)
        dataset, reading = readings.unclear
        said = "\n".join([reading.problem, *(f"{choice.label}\n{choice.question}" for choice in reading.choices)])
        self.use.read |= await asyncio.to_thread(quoted_from, dataset.id, await dataset.values(), said)
        reply = self._without_rows(replies.unclear(reading, dataset), [dataset])
        return reply if reply.choices else replace(reply, nearest=nearest)

    async def read(self, question: str, datasets: Sequence[Dataset]) -> Readings:
        readings = await asyncio.gather(*(self._read(question, dataset) for dataset in datasets))
        pairs = list(zip(datasets, readings, strict=True))
        understood = [(dataset, reading) for dataset, reading in pairs if isinstance(reading, Understood)]
        unclear = [(dataset, reading) for dataset, reading in pairs if isinstance(reading, Unclear)]
        return Readings(
            [each for each in understood if each[1].is_follow_up]
            or [each for each in understood if each[1].is_verified]
            or understood,
            max(unclear, key=lambda each: (each[1].share, bool(self.previous(each[0]))), default=None),
        )

    def previous(self, dataset: Dataset) -> LastQuery | None:
        last = self.before.last
        return last if last and last.source_id == dataset.id else None

    async def run_plain(self, question: str, dataset: Dataset, reading: Understood) -> Reply:
        with self.querying() as report:
            origin: Origin = "verified" if reading.is_verified else "plain"
            table = await self.run(dataset, reading.sql, origin=origin, question=question, thread=reading.thread)
            report.count = len(table.rows)
        self.emit(TableEvent(table))
        return replies.understood(reading, table)

    async def run(self, dataset: Dataset, sql: str, *, origin: Origin, question: str, thread: list[str]) -> ResultTable:
        self.use.read.add(of_source(dataset.id))
        table = await dataset.run(sql, caller=self.caller, origin=origin, question=question)
        self.use.read |= await asyncio.to_thread(footprint, dataset.id, dataset.schema, table.sql)
        self.use.last = LastQuery(dataset.id, thread, table.sql)
        return table

    @contextmanager
    def querying(self) -> Iterator[StageResult]:
        with stage(self.emit, "query") as report:
            try:
                yield report
            except CitewellError as error:
                report.detail = str(error)
                raise

    def ask_which(self, question: str, tied: Sequence[Dataset]) -> Reply:
        return self._without_rows(replies.which_source(question, tied), tied)

    def failed(self, error: CitewellError) -> Reply:
        detail = say("query_failed", error=error)
        self.emit(ErrorEvent(detail))
        return self._without_rows(Reply("failed", replies.as_text(detail), [], []), [])

    async def _read(self, question: str, dataset: Dataset) -> Reading:
        thread = previous.thread if (previous := self.previous(dataset)) else []
        try:
            interpreter, models = await asyncio.gather(dataset.interpreter(), self.desk.word_models())
            return await interpreter.read(question, today=self.today, previous=thread, models=models)
        except Exception:
            if self.reach.is_data_only:
                raise
            # Every question passes here, and one odd schema must not cost the documents their answers.
            logger.exception("A question could not be read against the data source %r", dataset.name)
            return Unrelated()

    def _without_rows(self, reply: Reply, datasets: Sequence[Dataset]) -> Reply:
        """The query before it can still be refined."""
        self.use.read |= self.before.read | {of_source(dataset.id) for dataset in datasets}
        self.use.last = self.before.last
        return reply
