"""The surface of the Citewell that is imported, which may be an earlier release that lacks some parts."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import get_args

import click
import msgspec

import citewell
from citewell.cli.main import main
from citewell.core.config import Config
from tests.upgrades.surface.python import of_names
from tests.upgrades.surface.record import Member, is_value, value
from tests.upgrades.surface.schemas import of_openapi, of_schema, route_name

# Routes that OpenAPI does not describe are listed by name; these shapes are read from the code.
_SHAPES = {
    "settings": ("citewell.core.settings", "Settings"),
    "tools.toml": ("citewell.tools.operator_file", "OperatorFile"),
    "POST /v1/chat/completions takes": ("citewell.protocols.openai.requests", "CompletionRequest"),
}


def read(app):
    surface = of_openapi(app.openapi_schema.to_schema())
    for route in app.routes:
        for method in set(getattr(route, "methods", ())) - {"OPTIONS"}:
            surface.setdefault(f"{route_name(method, route.path)} takes", {})
    for owner, (module, name) in _SHAPES.items():
        if shape := _names(module).get(name):
            surface |= of_schema(owner, msgspec.json.schema(shape))
    if own_specs := _names("citewell.protocols.mcp.own_tools").get("own_specs"):
        for tool in own_specs([]):
            surface |= of_schema(f"mcp {tool.name}", tool.parameters)
    if (widget := Path(citewell.__file__).parents[2] / "frontend" / "widget").is_dir():
        surface |= of_widget((widget / "public.d.ts").read_text(), (widget / "main.ts").read_text())
    return surface | of_command("citewell", main) | of_variables(Config) | of_names(_exports())


def of_command(name, command):
    members, place = {}, 0
    for parameter in command.params:
        kinds = {*map(value, getattr(parameter.type, "choices", ()))}
        if isinstance(parameter, click.Option):
            spellings = [*parameter.opts, *parameter.secondary_opts]
            kinds |= {"flag" if parameter.is_flag else "value", *["many"] * parameter.multiple}
        else:
            spellings = [f"#{(place := place + 1)}"]
            kinds |= {"value", *["many"] * (parameter.nargs == -1)}
        members |= dict.fromkeys(spellings, Member(frozenset(kinds), parameter.required))
    surface = {f"command {name}": members}
    for word, inner in getattr(command, "commands", {}).items():
        surface |= of_command(f"{name} {word}", inner)
    return surface


def of_variables(config):
    """A variable is always text, so only its listed values are kept."""
    prefix = config.model_config["env_prefix"]
    members = {
        f"{prefix}{name.upper()}": replace(member, kinds=frozenset(filter(is_value, member.kinds)))
        for name, member in of_schema("environment", config.model_json_schema())["environment"].items()
    }
    return {"environment": members}


def of_widget(declarations, script):
    attributes = re.search(r"\{([^{}]*)\} = script\.dataset", script)[1]
    exports = re.findall(r"^export (?:declare )?\w+ (\w+)", declarations, re.MULTILINE)
    surface = {
        "widget attributes": dict.fromkeys(re.findall(r"\w+", attributes), Member()),
        "widget exports": dict.fromkeys(exports, Member()),
    }
    for name, body in re.findall(
        r"^export (?:interface|declare class) (\w+)[^\n]*\{\n(.*?)^\}", declarations, re.M | re.S
    ):
        is_input = name.endswith("Options") or name == "Tool"
        surface[f"widget {name}"] = {
            field: Member(frozenset(map(value, re.findall(r"'([\w-]+)'", rest))), is_input and not optional)
            for field, optional, rest in re.findall(r"^  (?:readonly )?(\w+)(\??)(.*)", body, re.MULTILINE)
        }
    return surface


def _exports():
    """What docs/api.md, docs/python.md and docs/models.md call public."""
    modules = {}
    for module in ("citewell", "citewell.events", "citewell.middleware"):
        modules[module] = {name: getattr(import_module(module), name) for name in _names(module).get("__all__", ())}
    chat = "citewell.models.chat"
    modules[chat] = {
        name: thing
        for name, thing in _names(chat).items()
        if not name.startswith("_")
        and {getattr(each, "__module__", "") for each in get_args(thing) or [thing]} == {chat}
    }
    adapter = "citewell.models.providers.adapter"
    modules[adapter] = {name: thing for name, thing in _names(adapter).items() if name in {"ProviderError", "Endpoint"}}
    return modules


def _names(module):
    try:
        return vars(import_module(module))
    except ModuleNotFoundError as error:
        if not module.startswith(error.name):
            raise
        return {}
