"""What the work of one step is given."""

from dataclasses import dataclass
from typing import Any

from citewell.core.answers import Reply
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel


@dataclass(frozen=True)
class StepOutput:
    """Of a completed step."""

    reply: Reply
    value: Any


@dataclass(frozen=True, kw_only=True)
class StepContext:
    caller: Caller
    """With their permissions as they are now."""
    channel: Channel
    """It can wait, is not listed, has no earlier turns, and holds the request's headers and cookies."""
    upload_key: str | None
    checkpoint: str | None
    """What the step left when it began to wait, once that wait is over."""
