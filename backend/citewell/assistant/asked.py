"""A question with all that it comes with, and how far its answer had got when it began to wait."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.assistant.agent.loop import Step
from citewell.assistant.data.desk import Reach, Where
from citewell.assistant.rehearsal import Rehearsal
from citewell.assistant.sources import Source
from citewell.core.waiting import InputRequest
from citewell.knowledge.access import AccessScope
from citewell.models.chat import Image
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel, Given


@dataclass(frozen=True)
class Progress:
    sources: list[Source]
    steps: list[Step]
    seconds_left: float


@dataclass(frozen=True)
class Paused:
    """In place of a reply."""

    requests: Sequence[InputRequest]
    progress: Progress


@dataclass(frozen=True)
class Asked:
    question: str
    images: Sequence[Image]
    caller: Caller
    where: Where
    reach: Reach
    """The data sources to look in."""
    channel: Channel
    progress: Progress | None = None
    """Set when a run goes on."""
    rehearsal: Rehearsal | None = None

    @property
    def scope(self) -> AccessScope:
        """The documents to look in."""
        upload_id = self.channel.assignment.upload_id if self.channel.assignment else None
        return replace(self.caller.scope.narrowed_to(self.where.collections), upload_id=upload_id)

    @property
    def given(self) -> Sequence[Given]:
        return self.channel.assignment.given if self.channel.assignment else ()
