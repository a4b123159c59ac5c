"""Python names, with every class of Citewell's that they take, give or hold."""

import inspect
import re
from contextlib import suppress
from typing import Literal, get_args, get_origin, get_type_hints

from tests.upgrades.surface.record import Member, value

_PROTOCOLS = {"__call__", "__iter__", "__aiter__", "__enter__", "__aenter__", "__await__"}


def of_names(modules, package="citewell"):
    """`modules` is `{module: {name: object}}`."""
    surface = {}

    def is_ours(thing):
        return getattr(thing, "__module__", "").partition(".")[0] == package

    def follow(thing):
        """Gives the values that a hint allows, if it lists them."""
        if get_origin(thing) is Literal:
            return frozenset(map(value, get_args(thing)))
        if inspect.isclass(origin := get_origin(thing) or thing) and is_ours(origin):
            add_class(origin)
        return frozenset().union(*map(follow, thing if isinstance(thing, list) else get_args(thing)))

    def add_function(name, function, *, skip=0):
        parameters = list(inspect.signature(function).parameters.values())[skip:]
        surface[f"python {name}()"] = members = {}
        hints = _hints(function)
        for place, parameter in enumerate(parameters):
            if not parameter.name.startswith("_"):
                members |= _parameter(place, parameter, follow(hints.get(parameter.name)))
        follow(hints.get("return"))

    def add_class(cls):
        name = cls.__name__
        if f"python {name}" in surface:
            return
        bases = [base for base in cls.__mro__[1:-1] if base.__name__ in exported or base.__module__ == "builtins"]
        surface[f"python {name}"] = members = {f"({base.__name__})": Member() for base in bases}
        hints = _hints(cls)
        for base in filter(is_ours, reversed(cls.__mro__)):
            for field, member in vars(base).items():
                function = getattr(member, "__func__", member)
                if field == "__init__" and inspect.isfunction(function):
                    with suppress(OSError):  # A dataclass's has no source.
                        assigned = re.findall(r"self\.([a-z]\w*)(?=[^=\n(]*= )", inspect.getsource(function))
                        members |= dict.fromkeys(assigned, Member())
                elif field.startswith("_") and field not in _PROTOCOLS:
                    continue
                elif inspect.isfunction(function) and field not in hints:
                    members[field] = Member(_manner(function))
                    add_function(f"{name}.{field}", function, skip=not isinstance(member, staticmethod))
                else:
                    members[field] = Member()
        members |= {field: Member(follow(hint)) for field, hint in hints.items() if not field.startswith("_")}
        if name in exported:
            with suppress(ValueError):  # A class with a built-in's constructor.
                add_function(name, cls)

    exported = {name for names in modules.values() for name in names}
    for module, names in modules.items():
        surface[f"python {module}"] = {}
        for name, thing in names.items():
            is_function = inspect.isfunction(thing)
            surface[f"python {module}"][name] = Member(_manner(thing) if is_function else frozenset())
            if is_function:
                add_function(name, thing)
            follow(thing)
    return surface


def _hints(thing):
    try:
        return get_type_hints(thing)
    except NameError:  # Imported for the type checker alone.
        return inspect.get_annotations(thing)


def _manner(function):
    return frozenset({"async" if inspect.iscoroutinefunction(function) else "def"})


def _parameter(place, parameter, values):
    if parameter.kind in {parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD}:
        return {"*" if parameter.kind is parameter.VAR_POSITIONAL else "**": Member()}
    ways = {f"#{place + 1}"} if parameter.kind is not parameter.KEYWORD_ONLY else set()
    is_named = parameter.kind is not parameter.POSITIONAL_ONLY
    member = Member(frozenset({*ways, *["named"] * is_named, *values}), parameter.default is parameter.empty)
    return {parameter.name if is_named else f"#{place + 1}": member}
