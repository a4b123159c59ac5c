"""What a plan, or one of its steps, has used and made. Only the whole plan's figures go to the dashboard."""

import json
import time
from typing import Any, Self

import msgspec

from citewell.db.run_tables import Run
from citewell.runs.live import LiveRun


class Report(msgspec.Struct, frozen=True):
    seconds: float = 0
    """Spent working."""
    input_tokens: int = 0
    output_tokens: int = 0
    value: str = "null"
    """As JSON text, which can hold what PostgreSQL's own type cannot, and keeps the order of keys."""

    @classmethod
    def of(cls, run: LiveRun) -> Self:
        return cls(time.monotonic() - run.began, run.input_tokens, run.output_tokens, json.dumps(run.value))

    @classmethod
    def stored(cls, run: Run) -> Self:
        return msgspec.convert(run.report or {}, cls)

    def read_value(self) -> Any:
        return json.loads(self.value)

    def as_stored(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)

    def carry_into(self, run: LiveRun) -> None:
        run.input_tokens, run.output_tokens = self.input_tokens, self.output_tokens
        run.began -= self.seconds
