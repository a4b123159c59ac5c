"""Citewell: a self-hosted knowledge-base assistant that shows its evidence. docs/python.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# ONNX Runtime reports to Microsoft unless this is set before it loads, in whichever process that happens.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each is imported when it is first used, since every command and parser process imports this file.
_HOMES = {
    "Agent": "library.agent",
    "ApiError": "library.client",
    "CitewellError": "core.errors",
    "Client": "library.client",
    "ExtractionError": "assistant.extraction",
    "Model": "library.model",
    "Result": "library.agent",
    "RiskyCall": "library.agent",
    "ToolContext": "tools.context",
    "ToolError": "tools.python_marks",
    "ToolUser": "tools.context",
    "Turn": "library.prompts",
    "extract": "library.extracting",
    "tool": "tools.python_marks",
}
__all__ = [
    "Agent",
    "ApiError",
    "CitewellError",
    "Client",
    "ExtractionError",
    "Model",
    "Result",
    "RiskyCall",
    "ToolContext",
    "ToolError",
    "ToolUser",
    "Turn",
    "extract",
    "tool",
]

if TYPE_CHECKING:
    from citewell.assistant.extraction import ExtractionError
    from citewell.core.errors import CitewellError
    from citewell.library.agent import Agent, Result, RiskyCall
    from citewell.library.client import ApiError, Client
    from citewell.library.extracting import extract
    from citewell.library.model import Model
    from citewell.library.prompts import Turn
    from citewell.tools.context import ToolContext, ToolUser
    from citewell.tools.python_marks import ToolError, tool
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
