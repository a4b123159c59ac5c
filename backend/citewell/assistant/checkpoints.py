"""A written answer that waits: what it tells the asker, and what it keeps so that any process can go on with it."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Self
from uuid import uuid4

import msgspec

from citewell.assistant.asked import Asked, Paused, Progress
from citewell.assistant.data.desk import DataDesk, Where
from citewell.assistant.data.replies import as_text
from citewell.core.answers import Reply
from citewell.core.errors import ForbiddenError
from citewell.core.sayings import say
from citewell.core.sayings.keys import Saying
from citewell.core.secrets import SecretBox
from citewell.core.settings import Settings
from citewell.core.waiting import InputKind, InputRequest, PendingInput
from citewell.models.chat import ToolSpec
from citewell.runs.channels import Assignment, Channel, EarlierTurn
from citewell.runs.live import LiveRun, Pause
from citewell.runs.records import Records
from citewell.runs.saved_callers import SavedCaller, SavedCallers

CLIENT_TOOL_WAIT = timedelta(minutes=5)

_WAITS: dict[InputKind, Saying] = {"confirmation": "waits_confirmation", "approval": "waits_approval"}


class Checkpoint(msgspec.Struct, frozen=True):
    """A later release must still read this, so give a new field a default."""

    question: str
    caller: SavedCaller
    where: Where
    progress: Progress
    client_tools: list[ToolSpec]
    earlier: list[EarlierTurn] | None
    instructions: str
    listed: bool
    sealed: str
    """The request's headers and cookies."""
    assignment: Assignment | None = None
    site: str = ""

    @classmethod
    def read(cls, text: str) -> Self:
        return msgspec.convert(json.loads(text), cls)


class Checkpoints:
    def __init__(self, secrets: SecretBox, callers: SavedCallers, records: Records, data: DataDesk) -> None:
        self._secrets = secrets
        self._callers = callers
        self._records = records
        self._data = data

    def pause(self, asked: Asked, paused: Paused, run: LiveRun, settings: Settings) -> Reply:
        if asked.channel.can_wait:
            # The standard library's encoder, because a model may have written a lone surrogate.
            run.pause = Pause(json.dumps(msgspec.to_builtins(self._checkpoint(asked, paused))), asked.caller.label)
        lines = (say(_WAITS.get(each.kind, "waits_client"), name=as_text(each.name)) for each in paused.requests)
        pending = [pending_for(request, settings) for request in paused.requests]
        return Reply("needs_input", " ".join(dict.fromkeys(lines)), [], [], pending=pending)

    async def restore(self, saved: Checkpoint, run: LiveRun) -> Asked:
        """Under the caller's permissions as they are now."""
        caller = await self._callers.restore(saved.caller)
        # Also the arguments of the waiting calls may repeat what was read.
        if await self._records.has_lost_grounds(caller, run):
            raise ForbiddenError(say("grounds_lost"))
        headers, cookies = json.loads(self._secrets.open(saved.sealed, remember=False))
        channel = Channel(
            can_wait=True,
            client_tools=saved.client_tools,
            earlier=saved.earlier,
            instructions=saved.instructions,
            assignment=saved.assignment,
            site=saved.site,
            listed=saved.listed,
            headers=headers,
            cookies=cookies,
        )
        reach = await self._data.reach(caller, saved.where)
        return Asked(saved.question, [], caller, saved.where, reach, channel, saved.progress)

    def _checkpoint(self, asked: Asked, paused: Paused) -> Checkpoint:
        channel = asked.channel
        return Checkpoint(
            asked.question,
            SavedCaller.of(asked.caller),
            asked.where,
            paused.progress,
            list(channel.client_tools),
            None if channel.earlier is None else list(channel.earlier),
            channel.instructions,
            channel.listed,
            self._secrets.seal(json.dumps([dict(channel.headers), dict(channel.cookies)]), remember=False),
            # What was given is among the sources by now.
            replace(channel.assignment, given=()) if channel.assignment else None,
            channel.site,
        )


def pending_for(request: InputRequest, settings: Settings) -> PendingInput:
    wait = timedelta(hours=settings.approval_hours)
    expires_at = datetime.now(UTC) + (min(wait, CLIENT_TOOL_WAIT) if request.kind == "client" else wait)
    return PendingInput(
        uuid4(), request.kind, request.name, request.description, request.call_id, request.arguments, expires_at
    )
