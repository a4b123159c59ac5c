"""What Citewell says to a chat model and hears back, whoever provides it."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from citewell.core.errors import UnavailableError


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    media_type: str


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which need not be valid JSON."""


@dataclass(frozen=True)
class SystemMessage:
    text: str


@dataclass(frozen=True)
class UserMessage:
    text: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class AssistantMessage:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    replay: object = field(default=None, repr=False, compare=False)
    """From `Finished`."""


@dataclass(frozen=True)
class ToolMessage:
    text: str
    call: ToolCall


Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""


@dataclass(frozen=True)
class ChatRequest:
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    max_tokens: int | None = None
    purpose: str = "answer"
    """Or rewrite, title, summary, image, review, sql, extract or probe."""


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ThinkingDelta:
    text: str


@dataclass(frozen=True)
class Restarted:
    """Another try begins, and everything before it is void."""

    notice: str | None = None
    """Set when the fallback model takes over."""


@dataclass(frozen=True)
class Finished:
    """The last of every stream."""

    tool_calls: tuple[ToolCall, ...] = ()
    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_short: bool = False
    """The model ran out of tokens."""
    replay: object = field(default=None, repr=False, compare=False)
    """What the provider wants back with this turn, such as signed reasoning."""


Delta = TextDelta | ThinkingDelta | Restarted | Finished


def believed(reported: int | None) -> int:
    """A service may report any number as its count."""
    return reported if reported and 0 < reported < 10**9 else 0


class ModelUnavailableError(UnavailableError):
    """Every try, and any fallback, has failed."""


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def context_tokens(self) -> int: ...

    @property
    def calls_tools(self) -> bool: ...

    def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        """Closing the generator closes the connection."""
