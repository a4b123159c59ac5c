"""JSON schemas and OpenAPI documents. A field goes by its path, so that its class can be renamed."""

import re
from collections import defaultdict

from tests.upgrades.surface.record import Member, value


def of_openapi(document):
    surface = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = route_name(method, path)
            given = {
                f"{each['in']}.{each['name']}": each for each in operation.get("parameters", []) if each["in"] != "path"
            }
            request = operation.get("requestBody", {})
            inputs = {name: each["schema"] for name, each in given.items()}
            required = [name for name, each in given.items() if each.get("required")]
            for media, content in request.get("content", {}).items():
                inputs[_short(media)] = content["schema"]
                required += [_short(media)] * request.get("required", False)
            outputs = {
                f"{status}.{_short(media)}".rstrip("."): content.get("schema", {})
                for status, response in operation["responses"].items()
                if int(status) < 400
                for media, content in response.get("content", {"": {}}).items()
            }
            surface |= of_schema(f"{route} takes", {"properties": inputs, "required": required}, document)
            surface |= of_schema(f"{route} gives", {"properties": outputs}, document)
    return surface


def route_name(method, path):
    return f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"


def _short(media):
    return media.partition(";")[0].rpartition("/")[2]


def of_schema(owner, schema, document=None):
    document, surface = document or schema, {}
    is_input = "gives" not in owner.split()

    def variants(schema, within):
        """Each plain schema of a union, with the references that lead to it."""
        if reference := schema.get("$ref"):
            target = document
            for step in reference.split("/")[1:]:
                target = target[step]
            return [({"type": "object"}, within)] if reference in within else variants(target, within | {reference})
        if options := schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf"):
            return [variant for option in options for variant in variants(option, within)]
        return [(schema, within)]

    def describe(path, options):
        objects, inner = defaultdict(list), defaultdict(list)
        for schema, within in options:
            if "properties" in schema:
                objects[_tag(schema)].append((schema, within))
            for mark, keyword in (("[]", "items"), ("{}", "additionalProperties")):
                if isinstance(schema.get(keyword), dict):
                    inner[mark] += variants(schema[keyword], within)
        for tag, alike in objects.items():
            fields = defaultdict(list)
            for schema, within in alike:
                for name, field in schema["properties"].items():
                    fields[name] += variants(field, within)
            required = set.intersection(*(set(schema.get("required", ())) for schema, _ in alike))
            surface[f"{owner} {path}{tag}".rstrip()] = {
                name: Member(describe(f"{path}{tag}.{name}".lstrip("."), field), is_input and name in required)
                for name, field in fields.items()
            }
        kinds = [_kinds(schema) for schema, _ in options]
        held = [{f"{kind}{mark}" for kind in describe(path + mark, each)} for mark, each in inner.items()]
        return frozenset().union(*kinds, *held) if all(kinds) else frozenset()

    describe("", variants(schema, frozenset()))
    return surface


def _tag(schema):
    """What tells an event from the others of its union."""
    field = schema["properties"].get("type", {})
    values = [field["const"]] if "const" in field else field.get("enum", [])
    return f"<{values[0]}>" if len(values) == 1 else ""


def _kinds(schema):
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return {"null" if each is None else value(each) for each in values}
    kinds = schema.get("type", [])
    return {kinds} if isinstance(kinds, str) else set(kinds)
