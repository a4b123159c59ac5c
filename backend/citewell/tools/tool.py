"""Something that a model can call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from citewell.models.chat import ToolSpec


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: Callable[[dict[str, Any]], Awaitable[str]]
    """Gets arguments that fit the spec. The message of a CitewellError goes back to the model."""
    retrieves: bool = False
    """Its result lists passages that are numbered sources already. Any other result becomes one source."""
