"""All that middleware of your own needs. These names are public; docs/middleware.md has an example."""

from citewell.assistant.middleware import BlockedError, CallModel, CallTool, Middleware
from citewell.models.chat import (
    AssistantMessage,
    ChatRequest,
    Delta,
    Finished,
    Restarted,
    SystemMessage,
    TextDelta,
    ThinkingDelta,
    ToolCall,
    ToolMessage,
    UserMessage,
)

__all__ = [
    "AssistantMessage",
    "BlockedError",
    "CallModel",
    "CallTool",
    "ChatRequest",
    "Delta",
    "Finished",
    "Middleware",
    "Restarted",
    "SystemMessage",
    "TextDelta",
    "ThinkingDelta",
    "ToolCall",
    "ToolMessage",
    "UserMessage",
]
