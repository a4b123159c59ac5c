"""Citewell: a self-hosted knowledge-base assistant that shows its evidence. docs/python.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# ONNX Runtime reports to Microsoft unless this is set before it loads, in whichever process that happens.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each is imported when it is first used, since every command and parser process imports this file.
_HOMES = {
    "ToolContext": "tools.context",
    "ToolError": "tools.python_marks",
    "tool": "tools.python_marks",
}
__all__ = ["ToolContext", "ToolError", "tool"]

if TYPE_CHECKING:
    from citewell.tools.context import ToolContext
    from citewell.tools.python_marks import ToolError, tool
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
