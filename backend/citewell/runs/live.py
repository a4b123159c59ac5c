"""A run while this process works on it."""

import asyncio
import time
from collections.abc import AsyncIterator
from itertools import takewhile
from uuid import UUID

from citewell.core.answers import Outcome, Reply
from citewell.core.events import Event, FinalEvent, MetaEvent, RetractEvent, SourceEvent, TokenEvent
from citewell.core.sayings import say
from citewell.runs.data_use import DataUse

Numbered = tuple[int, Event]


class LiveRun:
    """Its events count from 1."""

    def __init__(self, run_id: UUID, conversation_id: UUID) -> None:
        self.id = run_id
        self.conversation_id = conversation_id
        self.began = time.monotonic()
        self.input_tokens = 0
        self.output_tokens = 0
        self.query: str | None = None
        """What was searched for, for later turns to build on."""
        self.image_text: str | None = None
        self.documents: set[UUID] = set()
        """Those that a model read from, so that a later turn can be kept from them."""
        self.data = DataUse()
        self.saved_grounds: dict[str, object] = {}
        self.events: list[Event] = [MetaEvent(run_id, conversation_id)]
        self._grew = asyncio.Event()

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self._grew.set()
        self._grew = asyncio.Event()

    async def batches(self, after: int = 0) -> AsyncIterator[list[Numbered]]:
        """Every event after the one numbered `after`, as soon as it is there. The final one is never left out."""
        while not isinstance(self.events[-1], FinalEvent):
            if after < len(self.events):
                batch, after = self._since(after), len(self.events)
                yield batch
            else:
                await self._grew.wait()
        yield self._since(min(after, len(self.events) - 1))

    async def result(self) -> FinalEvent:
        while not isinstance(final := self.events[-1], FinalEvent):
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

    def _since(self, after: int) -> list[Numbered]:
        return list(enumerate(self.events[after:], after + 1))
