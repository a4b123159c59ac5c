"""What a tool is told besides its arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A module of Python tools imports this one, and must not load the server with it.
    from citewell.tools.errands import Errand


@dataclass(frozen=True, kw_only=True)
class ToolUser:
    """Who a call works for. A guest has no id and no name."""

    id: str | None = None
    name: str | None = None
    role: str = "guest"
    groups: tuple[str, ...] = ()
    language: str = "en"


@dataclass(frozen=True, kw_only=True)
class ToolContext:
    user: ToolUser = ToolUser()
    call_id: str = ""
    progress: Callable[[str], None] = field(default=lambda _: None, repr=False)
    """Shows a line to whoever is waiting. It may be called from any thread."""
    _headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    _cookies: Mapping[str, str] = field(default_factory=dict, repr=False)
    _errand: "Errand | None" = field(default=None, repr=False)
