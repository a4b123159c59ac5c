"""A run while this process works on it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from uuid import UUID

from citewell.core.answers import Outcome, Reply
from citewell.core.events import Event, FinalEvent, MetaEvent, RetractEvent, SourceEvent, TokenEvent
from citewell.core.sayings import say
from citewell.core.waiting import Settlement
from citewell.runs.data_use import DataUse

Numbered = tuple[int, Event]


@dataclass(frozen=True)
class Pause:
    checkpoint: str
    asker: str | None
    """None for a guest."""


class LiveRun:
    """Its events count from 1, or on from the final event with which it began to wait."""

    def __init__(self, run_id: UUID, conversation_id: UUID, resumed_after: int = 0) -> None:
        self.id = run_id
        self.conversation_id = conversation_id
        self.began = time.monotonic()
        self.input_tokens = 0
        self.output_tokens = 0
        self.query: str | None = None
        """What was searched for, for later turns to build on."""
        self.asker: dict[str, Any] | None = None
        """Set for a question that is a gap if it goes without a good answer."""
        self.image_text: str | None = None
        self.documents: set[UUID] = set()
        """Those that a model read from, so that a later turn can be kept from them."""
        self.data = DataUse()
        self.saved_grounds: dict[str, object] = {}
        self.resumed_after = resumed_after
        self.settlements: list[Settlement] = []
        """Of all that it has waited for."""
        self.just_settled: list[Settlement] = []
        """Those of the last wait."""
        self.pause: Pause | None = None
        """Set by work that will go on once its reply's pending inputs are settled."""
        self.parent_id: UUID | None = None
        """The plan's run of which this is a step."""
        self.value: Any = None
        """A step's JSON, for later steps."""
        self.depth = 0
        """How many plans it is inside of."""
        self.deadline: float | None = None
        """By the monotonic clock: when the time that it shares with its plan runs out."""
        self.events: list[Event] = [] if resumed_after else [MetaEvent(run_id, conversation_id)]
        self._grew = asyncio.Event()

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self._grew.set()
        self._grew = asyncio.Event()

    async def batches(self, after: int = 0) -> AsyncIterator[list[Numbered]]:
        """Every event after the one numbered `after`, as soon as it is there. The final one is never left out."""
        after = max(0, after - self.resumed_after)
        while not self._final:
            if after < len(self.events):
                batch, after = self.since(after), len(self.events)
                yield batch
            else:
                await self._grew.wait()
        yield self.since(min(after, len(self.events) - 1))

    def since(self, count: int) -> list[Numbered]:
        """All but the first `count` of the events that were emitted here."""
        return list(enumerate(self.events[count:], self.resumed_after + count + 1))

    async def result(self) -> FinalEvent:
        while not (final := self._final):
            await self._grew.wait()
        return final

    @property
    def draft(self) -> str:
        """The tokens that have not been taken back."""
        standing = list(takewhile(lambda event: not isinstance(event, RetractEvent), reversed(self.events)))
        return "".join(event.text for event in reversed(standing) if isinstance(event, TokenEvent))

    def said_so_far(self, outcome: Outcome) -> Reply:
        """A draft has not been checked, so it keeps no marker."""
        text = self.draft
        for number in (event.citation.number for event in self.events if isinstance(event, SourceEvent)):
            text = text.replace(f" [{number}]", "").replace(f"[{number}]", "")
        return Reply(outcome, text, [], [], notice=say("stopped_unchecked") if text else None)

    @property
    def _final(self) -> FinalEvent | None:
        return last if self.events and isinstance(last := self.events[-1], FinalEvent) else None


CURRENT_RUN: ContextVar[LiveRun | None] = ContextVar("current_run", default=None)


def current_run() -> LiveRun | None:
    """The run whose work this task is part of."""
    return CURRENT_RUN.get()
