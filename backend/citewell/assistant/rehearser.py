"""Asks through the one pipeline without a conversation, a log entry, a count, a cache or a tool that acts."""

import logging
import math
import time
from dataclasses import replace
from uuid import uuid4

from msgspec import structs

from citewell.assistant.asked import Asked
from citewell.assistant.data.desk import DataDesk, Where
from citewell.assistant.pipeline import Pipeline
from citewell.assistant.rehearsal import Rehearsal, Rehearsed
from citewell.core.answers import Reply
from citewell.core.sayings import say, speaking
from citewell.core.settings import Settings
from citewell.db.outages import explain
from citewell.db.settings_store import SettingsStore
from citewell.models.stand_ins import StandIns, standing_in
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel, EarlierTurn
from citewell.runs.live import LiveRun

_ADDRESS = "(evaluation)"
"""A query to a data source is always audited, and must not pass for one that the caller made."""

logger = logging.getLogger(__name__)


class Rehearser:
    def __init__(self, pipeline: Pipeline, data: DataDesk, settings: SettingsStore) -> None:
        self._pipeline = pipeline
        self._data = data
        self._settings = settings

    async def ask(
        self,
        caller: Caller,
        question: str,
        *,
        where: Where | None = None,
        previous: str | None = None,
        settings: Settings | None = None,
        stand_ins: StandIns | None = None,
    ) -> Rehearsed:
        """`previous` is asked first, and its time does not count. A failure is a reply, as it is for an asker."""
        settings = structs.replace(settings or await self._settings.read(), log_calls=False)
        caller, where = replace(caller, address=_ADDRESS), where or Where()
        reach = await self._data.reach(caller, where)

        async def reply_to(question: str, earlier: list[EarlierTurn], rehearsal: Rehearsal) -> Reply:
            channel = Channel(earlier=earlier, listed=False)
            return await self._reply(Asked(question, [], caller, where, reach, channel, rehearsal=rehearsal))

        with speaking(caller.language), standing_in(stand_ins or StandIns()):
            earlier = []
            if previous:
                earlier = [EarlierTurn(previous, (await reply_to(previous, [], Rehearsal(settings))).answer)]
            rehearsal, began = Rehearsal(settings), time.perf_counter()
            reply = await reply_to(question, earlier, rehearsal)
            query = rehearsal.evidence.query.text if rehearsal.evidence else None
            rehearsed = Rehearsed(reply, time.perf_counter() - began, query, rehearsal.is_written)
            if rehearsal.is_written or not (judgement := rehearsal.judgement) or judgement.confidence is None:
                return rehearsed
            # Through the pipeline, because what the documents refuse may then go to a data source.
            turned = replace(judgement, threshold=math.inf if judgement.is_answered else -math.inf)
            otherwise = await reply_to(question, earlier, replace(rehearsal, judgement=turned))
            return replace(rehearsed, confidence=judgement.confidence, otherwise=otherwise)

    async def _reply(self, asked: Asked) -> Reply:
        try:
            return await self._pipeline.answer(asked, LiveRun(uuid4(), uuid4()))
        except Exception as error:
            if (known := explain(error)) is None:
                logger.exception("A rehearsed question failed")
            return Reply("failed", str(known or say("run_failed")), [], [])
