"""Something that a model can call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from citewell.core.waiting import Risk
from citewell.models.chat import ToolSpec
from citewell.tools.context import ToolContext

RunTool = Callable[[dict[str, Any], ToolContext], Awaitable[str]]


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: RunTool | None
    """Gets arguments that fit the spec. The message of a CitewellError goes back to the model.

    None for a tool that the client runs.
    """
    retrieves: bool = False
    """Its result lists passages that are numbered sources already. Any other result becomes one source."""
    risk: Risk = "low"
    timeout: float | None = None
    """In seconds, in place of the setting."""
    delegates: bool = False
    """It starts a run of its own, as a plan does."""
