"""The line for a turn, with tasks in place of requests."""

import asyncio
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from citewell.core.config import Config
from citewell.core.errors import BusyError, SetupError
from citewell.runs import intake as intake_module
from citewell.runs.intake import TURNS, Intake, end_turn
from tests.support.waiting import eventually


def intake_with(**limits):
    return Intake(Config(**limits), lambda: False)


class Asker:
    def __init__(self, intake):
        self.has_turn = False
        self.searched = asyncio.Event()
        self.task = asyncio.create_task(self._ask(intake))

    async def _ask(self, intake):
        await intake.admit()
        self.has_turn = True
        await self.searched.wait()
        end_turn()
        await asyncio.Event().wait()

    @property
    def is_refused(self):
        return self.task.done() and isinstance(self.task.exception(), BusyError)


@pytest.fixture
async def arrive(monkeypatch):
    monkeypatch.setattr(intake_module, "_LONGEST_TURN_SECONDS", 3600)
    everyone = []

    async def arrive(intake, count):
        askers = [Asker(intake) for _ in range(count)]
        everyone.extend(askers)
        await asyncio.sleep(0)
        return askers

    yield arrive
    await leave(everyone)


async def leave(askers):
    for asker in askers:
        asker.task.cancel()
    await asyncio.gather(*(asker.task for asker in askers), return_exceptions=True)


async def test_two_hundred_that_have_searched_stay_in_hand_together(arrive):
    intake = intake_with()
    askers = await arrive(intake, 200)
    assert [asker.has_turn for asker in askers] == [True] * TURNS + [False] * (200 - TURNS)
    askers[3].searched.set()
    await eventually(lambda: askers[TURNS].has_turn)
    assert not askers[TURNS + 1].has_turn
    for asker in askers:
        asker.searched.set()
    await eventually(lambda: all(asker.has_turn for asker in askers))
    assert (intake.in_hand, intake.waiting, intake.refused) == (200, 0, 0)
    await leave(askers)
    assert intake.in_hand == 0


async def test_those_who_would_wait_too_long_at_the_measured_pace_are_refused_at_once(arrive, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(intake_module, "time", clock)
    now, intake = 0, intake_with(max_wait_seconds=4500)
    askers = await arrive(intake, 250)
    # One question for each 100 seconds.
    for ended in (TURNS, 2 * TURNS):
        now += 100 * TURNS
        await leave(askers[ended - TURNS : ended])
    await eventually(lambda: askers[-1].is_refused)
    # The 1,300 seconds that are left hold 13 more.
    assert intake.waiting == 13
    assert [asker.is_refused for asker in askers[3 * TURNS :]] == [False] * 13 + [True] * (250 - 3 * TURNS - 13)

    latecomers = await arrive(intake, 40)
    assert [asker.is_refused for asker in latecomers] == [False] * 31 + [True] * 9
    assert latecomers[-1].task.exception().retry_after == 30


async def test_the_wait_ends_even_if_no_turn_does(arrive):
    intake = intake_with(max_wait_seconds=0.01)
    askers = await arrive(intake, TURNS + 1)
    await eventually(lambda: askers[-1].is_refused)
    assert (intake.in_hand, intake.waiting) == (TURNS, 0)


async def test_a_long_turn_goes_to_the_next_only_when_the_models_have_room(arrive, monkeypatch):
    monkeypatch.setattr(intake_module, "_LONGEST_TURN_SECONDS", 0.01)
    are_behind = Mock(return_value=True)
    askers = await arrive(Intake(Config(), are_behind), TURNS + 1)
    await eventually(lambda: are_behind.call_count > TURNS)
    assert not askers[-1].has_turn
    are_behind.return_value = False
    await eventually(lambda: askers[-1].has_turn)


async def test_uploads_are_bounded_by_their_bytes():
    intake, arrived = intake_with(), asyncio.Event()

    async def upload(megabytes):
        intake.admit_upload(megabytes * 2**20)
        await arrived.wait()

    uploads = asyncio.gather(*map(upload, [50] * 11 + [1]), return_exceptions=True)
    await asyncio.sleep(0)
    arrived.set()
    assert [isinstance(each, BusyError) for each in await uploads] == [False] * 10 + [True, False]
    await asyncio.create_task(upload(50))


@pytest.mark.parametrize(("name", "value"), [("MAX_ANSWERS", "0"), ("DRAIN_SECONDS", "25s"), ("DRAIN_SECONDS", "nan")])
def test_a_limit_that_is_no_amount_is_named(name, value, monkeypatch):
    monkeypatch.setenv(f"CITEWELL_{name}", value)
    with pytest.raises(SetupError, match=f"CITEWELL_{name} is “{value}”"):
        Config()
