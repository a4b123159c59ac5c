"""A marked function as a tool: its hints and docstring give the schema, and it gets the types that it hints."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic_core import to_json

from citewell.core.errors import InvalidInputError
from citewell.models.chat import ToolSpec
from citewell.tools.context import ToolContext
from citewell.tools.python_calls import call_safely
from citewell.tools.python_marks import Mark
from citewell.tools.python_schemas import problems_of, schema_of
from citewell.tools.tool import Tool


def as_tool(function: Callable[..., Any], mark: Mark) -> Tool:
    plain = inspect.unwrap(function)
    if inspect.isgeneratorfunction(plain) or inspect.isasyncgenfunction(plain):
        raise TypeError("it yields. Return one result, and report on the way with ToolContext.progress")
    parameters = [
        each
        for each in inspect.signature(function).parameters.values()
        if each.kind not in {Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD}
    ]
    if parameters and parameters[0].name == "self":
        raise TypeError("it is a method. Give an instance of its class")
    hints = {each.name: _hint(each, plain, mark) for each in parameters}
    shape = _shape([each for each in parameters if not _is_context(hints[each.name])], hints)

    async def run(arguments: dict[str, Any], context: ToolContext) -> str:
        try:
            # As JSON, in which even a strict model takes text for a date.
            given = dict(shape.model_validate_json(json.dumps(arguments)))
        except ValidationError as error:
            raise InvalidInputError(f"The arguments do not fit the schema at {problems_of(error)}") from None
        values = {each.name: given.get(_field_name(each), context) for each in parameters}
        by_place = [values.pop(each.name) for each in parameters if each.kind is Parameter.POSITIONAL_ONLY]
        result = await call_safely(partial(function, *by_place, **values))
        return result if isinstance(result, str) else to_json(result, fallback=str, inf_nan_mode="null").decode()

    return Tool(_spec(function, mark, shape), run, risk=mark.risk)


def _hint(parameter: Parameter, function: Callable[..., Any], mark: Mark) -> Any:
    """One by one, so that a return type imported only for the type checker does no harm."""
    if parameter.annotation is Parameter.empty:
        return Any
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    return get_type_hints(holder, function.__globals__, mark.names, include_extras=True)["hint"]


def _is_context(hint: Any) -> bool:
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    return hint in (ToolContext, ToolContext | None)


def _field_name(parameter: Parameter) -> str:
    """A parameter may be called `schema` or `_id`, which a pydantic field may not."""
    return f"given_{parameter.name}"


def _shape(parameters: list[Parameter], hints: dict[str, Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        _field_name(each): (
            Annotated[hints[each.name], Field(alias=each.name)],
            ... if each.default is Parameter.empty else each.default,
        )
        for each in parameters
    }
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)


def _spec(function: Callable[..., Any], mark: Mark, shape: type[BaseModel]) -> ToolSpec:
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    schema = schema_of(TypeAdapter(shape))
    told = {each.arg_name: each.description for each in docstring.params}
    for field in shape.model_fields.values():
        if field.alias and (description := field.description or told.get(field.alias)):
            schema["properties"].get(field.alias, {})["description"] = description
    return ToolSpec(mark.name, mark.description or (docstring.description or "").strip(), schema)
