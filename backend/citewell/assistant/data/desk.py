"""The data sources as the pipeline sees them: whose they are, and what is kept ready for questions to them."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from citewell.business_data.dataset import Dataset
from citewell.business_data.datasets import Datasets
from citewell.business_data.footprint import still_allowed
from citewell.business_data.plain.guessing import WordModels
from citewell.business_data.relevance import TableIndex
from citewell.core.errors import InvalidInputError, SetupError
from citewell.db.connection import Database
from citewell.knowledge import generations
from citewell.models.choices import DEFAULT_EMBEDDING, DEFAULT_RERANKING
from citewell.models.choices import Choice as ModelChoice
from citewell.models.registry import Models
from citewell.runs.callers import Caller

LookIn = Literal["documents", "data"]


@dataclass(frozen=True)
class Where:
    """Where the asker said to look. With nothing said, the question decides."""

    collections: list[str] | None = None
    data_source: str | None = None
    look_in: LookIn | None = None


@dataclass(frozen=True)
class Reach:
    datasets: Sequence[Dataset]
    is_data_only: bool


class DataDesk:
    def __init__(self, datasets: Datasets, database: Database, models: Models) -> None:
        self._datasets = datasets
        self._database = database
        self._models = models
        self._indexes: WeakKeyDictionary[Dataset, TableIndex] = WeakKeyDictionary()

    async def reach(self, caller: Caller, where: Where) -> Reach:
        if where.data_source and where.look_in == "documents":
            raise InvalidInputError("A question for the documents cannot name a data source. Leave one of the two out.")
        if where.data_source:
            return Reach([await self._datasets.named(caller, where.data_source)], is_data_only=True)
        if where.look_in == "documents" or (where.collections and not where.look_in):
            return Reach([], is_data_only=False)
        return Reach(await self._datasets.available(caller), is_data_only=where.look_in == "data")

    async def readable(self, caller: Caller, parts: Collection[str]) -> set[str]:
        datasets = await self._datasets.available(caller) if parts else []
        return still_allowed(parts, ((dataset.id, dataset.schema) for dataset in datasets))

    async def index(self, dataset: Dataset) -> TableIndex:
        values = await dataset.values()
        if (index := self._indexes.get(dataset)) is None or index.values is not values:
            index = self._indexes[dataset] = await asyncio.to_thread(TableIndex, dataset.schema, values)
        return index

    async def word_models(self) -> WordModels | None:
        """None where an admin has replaced the default embedder, so that it is not loaded for this alone."""
        async with self._database.session() as session:
            active = (await generations.living(session)).get("active")
        if active and ModelChoice.of(active) != DEFAULT_EMBEDDING:
            return None
        try:
            return WordModels(await self._models.embedder(), await self._models.reranker(DEFAULT_RERANKING))
        except SetupError:
            return None
