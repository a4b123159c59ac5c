"""One operation of a specification as a tool: its arguments, and where each goes in the request."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from citewell.core.errors import InvalidInputError
from citewell.tools.outbound import check_header
from citewell.tools.services.http_arguments import Arguments
from citewell.tools.services.http_binding import PATH_VARIABLE, Binding, BodyFormat, Method, Place, default_risk
from citewell.tools.services.http_request import check_path
from citewell.tools.services.openapi.references import as_flag, as_list, as_map, as_text, resolved
from citewell.tools.services.openapi.schemas import Schema, Schemas
from citewell.tools.services.service import Operation

_MAX_PARAMETERS = 1000
_PLACES: dict[str, Place] = {"path": "path", "query": "query", "header": "header", "cookie": "cookie"}
_SET_ELSEWHERE = {"accept", "accept-encoding", "authorization", "connection", "content-length", "content-type"}
_SET_ELSEWHERE |= {"cookie", "host", "transfer-encoding"}
_SWAGGER_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_FORMATS: dict[BodyFormat, str] = {
    "json": r".*[/+]json|(\*|application)/\*",
    "form": _FORM,
    "multipart": _MULTIPART,
    "text": r"text/.*|.*[/+](xml|yaml|x-ndjson|graphql|sql)",
}


class Operations:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._schemas = Schemas(root)
        self._is_swagger = "openapi" not in root
        schemes = as_map(root.get("securityDefinitions")) | as_map(
            as_map(root.get("components")).get("securitySchemes")
        )
        self._credentials = {
            (as_text(scheme.get("in")), as_text(scheme.get("name")).lower()) for scheme in map(as_map, schemes.values())
        }

    def read(self, name: str, method: Method, path: str, node: dict[str, Any], shared: list[Any]) -> Operation:
        """`shared` has the parameters of the whole path."""
        check_path(path)
        parameters = self._parameters([*shared, *as_list(node.get("parameters"))])
        arguments = Arguments()
        for variable in dict.fromkeys(PATH_VARIABLE.findall(path)):
            self._add(arguments, "path", variable, parameters.get(("path", variable), {"type": "string"}))
        for (where, key), parameter in parameters.items():
            if where in _PLACES and where != "path" and not self._is_set_elsewhere(where, key):
                self._add(arguments, _PLACES[where], key, parameter)
        binding = Binding(method, path, arguments.slots)
        if body := self._swagger_body(node, parameters) if self._is_swagger else node.get("requestBody"):
            binding = self._with_body(binding, arguments, resolved(body, self._root, what="Its request body"))
        description = _description(node) or f"{method} {path}"
        return Operation(name, description, arguments.schema(), default_risk(method), msgspec.to_builtins(binding))

    def _parameters(self, listed: list[Any]) -> dict[tuple[str, str], dict[str, Any]]:
        if len(listed) > _MAX_PARAMETERS:
            raise InvalidInputError(f"It has more than {_MAX_PARAMETERS:,} parameters.")
        parameters = {}
        for each in listed:
            parameter = resolved(each, self._root, what="A parameter")
            where, name = as_text(parameter.get("in"), 20), as_text(parameter.get("name"), 200)
            if not name and where != "body":
                raise InvalidInputError("A parameter has no name.")
            if where not in _PLACES and not (self._is_swagger and where in {"body", "formData"}):
                raise InvalidInputError(f"The parameter {name} is “in: {where}”, not path, query, header or cookie.")
            parameters[where, name] = parameter
        return parameters

    def _is_set_elsewhere(self, where: str, name: str) -> bool:
        return (where, name.lower()) in self._credentials or (where == "header" and name.lower() in _SET_ELSEWHERE)

    def _add(self, arguments: Arguments, place: Place, name: str, parameter: dict[str, Any]) -> None:
        if place in {"header", "cookie"}:
            check_header(name, "")
        style, explode = _swagger_style(parameter) if self._is_swagger else _style(parameter, place)
        source = parameter.get("schema", parameter)
        if content := as_map(parameter.get("content")):
            media_type, media = next(iter(content.items()))
            style, source = "json" if "json" in media_type else style, as_map(media).get("schema")
        schema = _described(self._schemas.standalone(source), parameter)
        required = place == "path" or as_flag(parameter.get("required"))
        arguments.add(place, name, schema, required=required, style=style, explode=explode)

    def _swagger_body(self, node: dict[str, Any], parameters: dict[tuple[str, str], Any]) -> dict[str, Any] | None:
        """In the words of OpenAPI 3."""
        consumes = [as_text(each, 200) for each in as_list(node.get("consumes") or self._root.get("consumes"))[:50]]
        for (where, _), parameter in parameters.items():
            if where == "body":
                media = {"schema": parameter.get("schema")}
                return {**parameter, "content": dict.fromkeys(consumes or ["application/json"], media)}
        if not (fields := {name: each for (where, name), each in parameters.items() if where == "formData"}):
            return None
        required = [name for name, each in fields.items() if as_flag(each.get("required"))]
        has_file = any(each.get("type") == "file" for each in fields.values())
        media_type = _MULTIPART if has_file or (_MULTIPART in consumes and _FORM not in consumes) else _FORM
        encoding = {name: dict(zip(("style", "explode"), _swagger_style(fields[name]), strict=True)) for name in fields}
        return {"content": {media_type: {"schema": {"properties": fields, "required": required}, "encoding": encoding}}}

    def _with_body(self, binding: Binding, arguments: Arguments, body: dict[str, Any]) -> Binding:
        if not (content := as_map(body.get("content"))):
            return binding
        if (chosen := next(_formats(content), None)) is None:
            raise InvalidInputError(f"Its body is {as_text(next(iter(content)), 100)}, which a model cannot write.")
        body_format, media_type = chosen
        media = as_map(content[media_type])
        required = as_flag(body.get("required"))
        if body_format == "text":
            schema: Schema = {"type": "string", "description": f"The body, as {as_text(media_type, 100)}."}
        else:
            schema = self._schemas.standalone(media.get("schema"))
        is_open = "anyOf" in schema or "additionalProperties" in schema
        if "properties" in schema and not (is_open and body_format == "json"):
            for name, each in schema["properties"].items():
                style, explode = _style(as_map(as_map(media.get("encoding")).get(name)), "body")
                is_file = "binary" in {each.get("format"), each.get("items", {}).get("format")}
                style = "file" if is_file and body_format == "multipart" else style
                needed = name in schema.get("required", [])
                arguments.add("body", name, each, required=needed, style=style, explode=explode)
        elif body_format == "multipart":
            raise InvalidInputError("Its multipart body lists no fields.")
        else:
            schema = _described(schema | {"type": "object"} if body_format == "form" else schema, body)
            arguments.add("body", "", schema, required=required, style="form", explode=True)
        check_header("Content-Type", sent := as_text(media_type, 200))
        return Binding(
            binding.method, binding.path, arguments.slots, body_format, None if "*" in sent else sent, required
        )


def _formats(content: dict[str, Any]) -> Iterator[tuple[BodyFormat, str]]:
    """The best first."""
    offered = sorted(content, key=lambda media_type: media_type.partition(";")[0] != "application/json")
    for body_format, pattern in _FORMATS.items():
        for media_type in offered:
            if re.fullmatch(pattern, media_type[:200].partition(";")[0].strip().lower()):
                yield body_format, media_type


def _style(parameter: dict[str, Any], place: Place) -> tuple[str, bool]:
    style = as_text(parameter.get("style"), 20) or ("simple" if place in {"path", "header"} else "form")
    return style, as_flag(parameter.get("explode", style == "form"))


def _swagger_style(parameter: dict[str, Any]) -> tuple[str, bool]:
    collection = as_text(parameter.get("collectionFormat"))
    return _SWAGGER_STYLES.get(collection, "form"), collection == "multi"


def _described(schema: Schema, owner: dict[str, Any]) -> Schema:
    own, inner = as_text(owner.get("description"), 400), schema.get("description", "")
    return schema if own in inner else schema | {"description": own if inner in own else f"{own} {inner}"}


def _description(node: dict[str, Any]) -> str:
    summary, details = as_text(node.get("summary"), 300), as_text(node.get("description"), 700)
    lines = ["Deprecated." if as_flag(node.get("deprecated")) else "", "" if summary in details else summary, details]
    return "\n".join(line for line in lines if line)
