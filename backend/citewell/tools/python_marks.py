"""`@citewell.tool`, which only marks a function. The schema is worked out when the tool is loaded."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MethodType
from typing import Any, TypeVar, get_args, overload

from citewell.core.errors import CitewellError
from citewell.core.waiting import Risk

_Function = TypeVar("_Function", bound=Callable[..., Any])
_ATTRIBUTE = "__citewell_tool__"


class ToolError(CitewellError):
    """Raise it in a tool, and its message goes back to the model. Of any other error only the type does."""


@dataclass(frozen=True)
class Mark:
    name: str
    description: str | None
    enabled: bool
    risk: Risk
    names: Mapping[str, Any]
    """What was in scope at the definition, since a postponed annotation may name a local class."""


@overload
def tool(function: _Function, /) -> _Function: ...
@overload
def tool(
    *, name: str | None = None, description: str | None = None, enabled: bool = True, risk: Risk = "low"
) -> Callable[[_Function], _Function]: ...
def tool(
    function: _Function | None = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    enabled: bool = True,
    risk: Risk = "low",
) -> _Function | Callable[[_Function], _Function]:
    """Offers a function or method to a model. It stays callable as before."""
    if risk not in get_args(Risk):
        raise ValueError(f"The risk of a tool is low, medium or high, not {risk!r}.")
    names = sys._getframe(1).f_locals

    def mark(function: _Function) -> _Function:
        plain = getattr(function, "__func__", function)
        if not inspect.isfunction(inspect.unwrap(plain)):
            raise TypeError(f"@citewell.tool goes on a function, not on {function!r}. Give options by keyword.")
        called = function.__name__ if name is None else name
        if not re.fullmatch(r"[A-Za-z_][\w-]{0,63}", called, re.ASCII):
            raise ValueError(f"Models refuse the tool name {called!r}. Give name= up to 64 of A-Z, a-z, 0-9, _ and -.")
        setattr(plain, _ATTRIBUTE, Mark(called, description, enabled, risk, names))
        return function

    return mark if function is None else mark(function)


def mark_of(candidate: object) -> Mark | None:
    # Statically, since a proxy or a lazy module acts on any attribute that it is asked for.
    if issubclass(type(candidate), (MethodType, staticmethod, classmethod)):
        candidate = candidate.__func__  # type: ignore[attr-defined]
    mark = inspect.getattr_static(candidate, _ATTRIBUTE, None)
    return mark if isinstance(mark, Mark) else None
