"""question -> linking -> phrasing -> planning -> compiling."""

from collections.abc import Sequence
from datetime import date

from citewell.business_data.plain.readings import Reading, Unrelated
from citewell.business_data.schema import Schema, StoredValues
from citewell.models.protocols import Embedder


class Interpreter:
    def __init__(self, schema: Schema, values: StoredValues) -> None:
        self._schema = schema

    async def read(
        self, question: str, *, today: date, previous: Sequence[str] = (), embedder: Embedder | None = None
    ) -> Reading:
        return Unrelated()
