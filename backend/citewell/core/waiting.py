"""What a run can wait for. An approval, a form and a tool that the client runs are all one pending input."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from citewell.core.shapes import Shape

Risk = Literal["low", "medium", "high"]
"""Low runs at once, medium asks the user, and high asks an approver."""
InputKind = Literal["confirmation", "approval", "client", "form"]
InputState = Literal["pending", "given", "declined", "expired", "cancelled"]
CallOutcome = Literal["ok", "failed", "unknown"]
"""Unknown from its start until its end, and for ever if it was cut off."""


class PendingInput(Shape, frozen=True):
    id: UUID
    kind: InputKind
    """The asker gives a confirmation, an approver an approval, and the asker's own program a client tool's result."""
    name: str
    """The tool's, or the form's title."""
    description: str
    call_id: str
    arguments: str
    """The whole JSON text that the tool will get."""
    expires_at: datetime
    state: InputState = "pending"
    fields: dict[str, Any] | None = None
    """A form's JSON schema."""


class InputAnswer(Shape, frozen=True):
    accept: bool
    """False declines, or says that a client tool failed."""
    value: Any = None
    """A client tool's result or error, a form's values, or the reason for declining."""


@dataclass(frozen=True)
class InputRequest:
    """What must be asked before a call can go on."""

    kind: InputKind
    name: str
    description: str
    call_id: str
    arguments: str


@dataclass
class Settlement:
    """How a request was answered, and what then came of its call."""

    request: InputRequest
    state: InputState
    value: Any = None
    outcome: CallOutcome | None = None
    """None until the call has begun."""
    id: UUID | None = None
    """The pending input's, where one was stored."""
