"""What a provider hands to the toolbox."""

import hashlib
from collections.abc import Awaitable, Callable, Container, Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

import msgspec

from citewell.core.shapes import Shape
from citewell.core.waiting import Risk
from citewell.db.knowledge_tables import Visibility
from citewell.runs.callers import Caller
from citewell.tools.tool import Tool

Origin = Literal["built-in", "python", "shell", "stdio", "http", "mcp", "a2a", "plan"]


@dataclass(frozen=True)
class Audience:
    visibility: Visibility
    group_ids: Sequence[UUID]


@dataclass(frozen=True)
class Offer:
    """A tool before the admin's switches."""

    tool: Tool
    origin: Origin
    source: str = ""
    """The name of its service or server."""
    enabled: bool = True
    least_risk: Risk = "low"
    service_id: UUID | None = None
    audience: Audience | None = None
    """Of a tool that has no switches, because its provider decides whom it is offered to."""
    plan_id: UUID | None = None

    @property
    def name(self) -> str:
        return self.tool.spec.name

    @property
    def owner(self) -> str:
        return str(self.service_id or owner_of(self.origin, self.source))

    @property
    def digest(self) -> str | None:
        """Of a tool whose description another party writes, and can change."""
        if self.origin not in {"stdio", "mcp", "a2a"}:
            return None
        told = (self.tool.spec.description, self.tool.spec.parameters, self.tool.risk)
        return hashlib.sha256(msgspec.json.encode(told, order="sorted")).hexdigest()


class ToolProblem(Shape, frozen=True):
    """A source, or one tool of it, that did not load."""

    origin: Origin
    source: str
    reason: str
    name: str | None = None
    service_id: UUID | None = None


@dataclass(frozen=True)
class Provided:
    offers: Sequence[Offer] = ()
    problems: Sequence[ToolProblem] = ()


Provider = Callable[[Container[str] | None, Caller | None], Awaitable[Provided]]
"""Asked for each question, so it answers from memory or with one cheap query.

It is told the owners whose tools an admin switched on for the caller, and that caller. Both are None where all are
wanted.
"""


def owner_of(origin: Origin, source: str) -> str:
    return f"{origin}:{source}"
