"""Finds marked functions where the operator or an installed package says that they are, and nowhere else."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from typing import Any

from citewell.core.errors import SetupError
from citewell.tools.python_functions import as_tool
from citewell.tools.python_marks import mark_of
from citewell.tools.tool import Tool

ENTRY_POINT_GROUP = "citewell.tools"


@dataclass(frozen=True)
class PythonTool:
    tool: Tool
    enabled: bool
    origin: str
    """Where it is defined, as module:name."""
    function: Callable[..., Any]


def load_python_tools(named: str) -> list[PythonTool]:
    """`named` is the value of CITEWELL_TOOLS."""
    loaders: dict[str, tuple[str, Callable[[], object]]] = {
        point.value: (f"The package {point.dist.name if point.dist else point.name} offers", point.load)
        for point in entry_points(group=ENTRY_POINT_GROUP)
    }
    for name in named.replace(",", " ").split():
        loaders[name] = ("CITEWELL_TOOLS names", partial(pkgutil.resolve_name, name))
    found: list[PythonTool] = []
    for name, (who, load) in loaders.items():
        try:
            found += tools_in(load())
        except SetupError as error:
            raise SetupError(f"{who} {name}. {error}") from error
        except (Exception, SystemExit) as error:
            raise SetupError(
                f"{who} {name}, which cannot be loaded ({type(error).__name__}: {error}). "
                "Give module or module:object, for a module that is installed or on PYTHONPATH."
            ) from error
    return distinct(found)


def tools_in(holder: object) -> list[PythonTool]:
    """Of a marked function, a module, an object, a class that takes no arguments, or a list of these."""
    if isinstance(holder, list | tuple):
        return [found for each in holder for found in tools_in(each)]
    if mark_of(holder):
        return [_loaded(holder)]
    names = [name for name in dir(holder) if mark_of(inspect.getattr_static(holder, name, None))]
    if not names:
        raise SetupError(
            f"{getattr(holder, '__name__', type(holder).__name__)} has no tools. Put @citewell.tool on a function. "
            "For methods, name their object or class, as in module:object."
        )
    owner = holder() if inspect.isclass(holder) else holder
    return [_loaded(getattr(owner, name)) for name in names]


def distinct(tools: Iterable[PythonTool]) -> list[PythonTool]:
    """A function that is reached in two ways counts once."""
    by_name: dict[str, PythonTool] = {}
    for each in tools:
        name = each.tool.spec.name
        if (first := by_name.setdefault(name, each)).function != each.function:
            raise SetupError(f"Two tools are called {name}: {first.origin} and {each.origin}. Give one another name=.")
    return list(by_name.values())


def _loaded(function: Any) -> PythonTool:
    mark = mark_of(function)
    assert mark
    origin = f"{function.__module__}:{function.__qualname__}"
    try:
        return PythonTool(as_tool(function, mark), mark.enabled, origin, function)
    except Exception as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise SetupError(f"{origin} cannot be a tool: {reason}.") from error
