"""Python types as JSON schemas that even a small model can read."""

from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

_MAX_PROBLEMS = 10
_HOLD_SCHEMAS = ("items", "additionalProperties", "propertyNames")
_LIST_SCHEMAS = ("anyOf", "oneOf", "allOf", "prefixItems")


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def schema_of(adapter: TypeAdapter[Any]) -> dict[str, Any]:
    """References are written out, since Ollama and others drop them. Only a type that holds itself keeps one."""
    whole = adapter.json_schema(schema_generator=_WithoutFieldTitles)
    definitions = whole.pop("$defs", {})
    is_recursive = False

    def written_out(schema: Any, within: frozenset[str]) -> Any:
        nonlocal is_recursive
        if not isinstance(schema, dict):
            return schema
        schema = {key: value for key, value in schema.items() if key not in {"title", "discriminator"}}
        if (name := schema.get("$ref", "").removeprefix("#/$defs/")) in within:
            is_recursive = True
        elif name in definitions:
            del schema["$ref"]
            return written_out(definitions[name] | schema, within | {name})
        for key, value in schema.items():
            if key in _HOLD_SCHEMAS:
                schema[key] = written_out(value, within)
            elif key in _LIST_SCHEMAS:
                schema[key] = [written_out(each, within) for each in value]
            elif key in {"properties", "patternProperties"}:
                schema[key] = {field: written_out(each, within) for field, each in value.items()}
        return schema

    flat: dict[str, Any] = written_out(whole, frozenset())
    return flat | {"$defs": definitions} if is_recursive else flat


def problems_of(error: ValidationError) -> str:
    problems = error.errors()[:_MAX_PROBLEMS]
    return "; ".join(f"{'.'.join(map(str, ('$', *each['loc'])))}: {each['msg']}" for each in problems)
