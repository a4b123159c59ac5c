"""How much work one process takes on. What it cannot begin in good time, it refuses before anything is stored.

A question holds a place until it is answered. While it searches, which is what costs CPU time and database
connections, it also holds one of a few turns. The others wait in line for a turn, in the order in which they came.
"""

import asyncio
import logging
import math
import statistics
import time
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from citewell.core.config import Config
from citewell.core.errors import BusyError
from citewell.core.sayings import say

TURNS = 16
# A turn that waits on a silent service must not hold up the line.
_LONGEST_TURN_SECONDS = 20
_UPLOAD_BYTES = 512 * 2**20
_SMALLEST_UPLOAD_BYTES = 2 * 2**20
_RETRY_SECONDS = 5, 30
_WARN_EVERY_SECONDS = 60

logger = logging.getLogger(__name__)


class _Place:
    def __init__(self, intake: "Intake") -> None:
        self._intake = intake
        self.holder: asyncio.Task[Any] | None = None
        self.is_answering = False

    def give_to(self, task: asyncio.Task[Any]) -> None:
        if self.holder:
            self.holder.remove_done_callback(self.leave)
        self.holder = task
        task.add_done_callback(self.leave)

    def leave(self, _: object = None) -> None:
        self._intake._places.discard(self)
        self.end_turn()

    def end_turn(self) -> None:
        self._intake._end_turn(self)


_PLACE: ContextVar[_Place | None] = ContextVar("place", default=None)


def pass_place_to(run: asyncio.Task[Any]) -> None:
    """A run outlives the request that was admitted."""
    if (place := _PLACE.get()) and not place.is_answering:
        place.is_answering = True
        place.give_to(run)


def end_turn() -> None:
    """Says that this question has searched, and now mostly waits for a chat model."""
    if place := _PLACE.get():
        place.end_turn()


class Intake:
    def __init__(self, config: Config, models_are_behind: Callable[[], bool]) -> None:
        self._models_are_behind = models_are_behind
        self.is_draining = False
        self.refused = 0
        self._most = config.max_answers
        self._patience = config.max_wait_seconds
        self._places: set[_Place] = set()
        self._turns: dict[_Place, tuple[float, asyncio.TimerHandle]] = {}
        self._line: dict[_Place, tuple[float, asyncio.Future[bool]]] = {}
        """Each with the time by which it must have its turn."""
        self._turn_seconds: deque[float] = deque(maxlen=3 * TURNS)
        self._upload_bytes = 0
        self._next_warning = 0.0

    @property
    def in_hand(self) -> int:
        return len(self._places)

    @property
    def waiting(self) -> int:
        return len(self._line)

    def check(self, *, searches: bool = False) -> None:
        """Raises BusyError if `admit` would at once."""
        if len(self._places) >= self._most:
            raise self.refusal(f"{self._most:,} questions are in hand (CITEWELL_MAX_ANSWERS)")
        if searches and len(self._turns) >= TURNS and self._expected_wait(len(self._line) + 1) >= self._patience:
            raise self._too_long()

    async def admit(self, *, searches: bool = True) -> None:
        """The place is this task's until it ends, or passes it to a run."""
        self.check(searches=searches)
        place = _Place(self)
        self._places.add(place)
        place.give_to(_this_task())
        _PLACE.set(place)
        if searches and len(self._turns) < TURNS:
            self._begin_turn(place)
        elif searches and not await self._wait_in_line(place):
            place.leave()
            raise self._too_long()

    def admit_upload(self, size: int) -> None:
        """An upload is held in memory until this task ends."""
        size = max(size, _SMALLEST_UPLOAD_BYTES)
        if self._upload_bytes + size > _UPLOAD_BYTES:
            raise self.refusal(f"uploads of {self._upload_bytes // 2**20} MB are arriving")
        self._upload_bytes += size

        def release(_: object) -> None:
            self._upload_bytes -= size

        _this_task().add_done_callback(release)

    def dismiss_line(self) -> None:
        while self._line:
            self._call(next(iter(self._line)), has_turn=False)

    def refusal(self, cause: str) -> BusyError:
        """The cause is for the operator."""
        self.refused += 1
        if (now := time.monotonic()) >= self._next_warning:
            self._next_warning = now + _WARN_EVERY_SECONDS
            logger.warning("Requests are refused as too many, %d since the start: %s.", self.refused, cause)
        least, most = _RETRY_SECONDS
        return BusyError(say("busy"), retry_after=min(max(math.ceil(self._expected_wait(self.waiting)), least), most))

    async def _wait_in_line(self, place: _Place) -> bool:
        called: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._line[place] = time.monotonic() + self._patience, called
        try:
            await asyncio.wait([called], timeout=self._patience)
        finally:
            self._line.pop(place, None)
        return called.done() and called.result()

    def _begin_turn(self, place: _Place) -> None:
        self._prolong(place, time.monotonic())

    def _prolong(self, place: _Place, began: float) -> None:
        def review() -> None:
            # If it is the CPU that is slow, more questions would only make it slower.
            if self._models_are_behind():
                self._prolong(place, began)
            else:
                place.end_turn()

        self._turns[place] = began, asyncio.get_running_loop().call_later(_LONGEST_TURN_SECONDS, review)

    def _end_turn(self, place: _Place) -> None:
        if place not in self._turns:
            return
        now, (began, overdue) = time.monotonic(), self._turns.pop(place)
        overdue.cancel()
        self._turn_seconds.append(now - began)
        if self._line:
            self._call(next(iter(self._line)), has_turn=True)
        # Whoever will not make it at this pace hears so now, and not after the whole wait.
        while (last := next(reversed(self._line), None)) and (
            now + self._expected_wait(len(self._line)) > self._line[last][0]
        ):
            self._call(last, has_turn=False)

    def _call(self, place: _Place, *, has_turn: bool) -> None:
        if has_turn:
            self._begin_turn(place)
        self._line.pop(place)[1].set_result(has_turn)

    def _expected_wait(self, position: int) -> float:
        # The first turns also load what the process has not needed yet. The median must outweigh them.
        if len(self._turn_seconds) < 2 * TURNS:
            return 0
        return position * statistics.median_low(self._turn_seconds) / TURNS

    def _too_long(self) -> BusyError:
        return self.refusal(f"a question would wait over {self._patience:g} s to search (CITEWELL_MAX_WAIT_SECONDS)")


def _this_task() -> asyncio.Task[Any]:
    task = asyncio.current_task()
    assert task
    return task
