"""What every kind of service has in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec

from citewell.core.shapes import Shape
from citewell.core.waiting import Risk


@dataclass(frozen=True)
class Endpoint:
    """Where one call or one discovery goes."""

    url: str
    allowed_hosts: Sequence[str]
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The admin's own, and those of the caller's headers and cookies that may be forwarded."""
    progress: Callable[[str], None] = field(default=lambda _: None, repr=False)
    """Shows a line to whoever waits for the call."""


class Operation(Shape, frozen=True):
    """One tool of a service."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema that stands alone."""
    risk: Risk
    """Until the admin sets another."""
    binding: dict[str, Any] = msgspec.field(default_factory=dict)
    """How its kind makes the call."""


class Skipped(Shape, frozen=True):
    name: str
    reason: str


class Discovery(Shape, frozen=True):
    operations: list[Operation]
    skipped: list[Skipped]


class ServiceKind(Protocol):
    """A module. Both functions raise a CitewellError that names the cause."""

    async def discover(self, endpoint: Endpoint) -> Discovery: ...

    async def call(self, endpoint: Endpoint, operation: Operation, arguments: dict[str, Any]) -> str: ...
