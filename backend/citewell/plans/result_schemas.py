"""Whether a result's JSON schema can be applied."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012


def schema_fault(schema: dict[str, Any]) -> str | None:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return f"The schema is not valid at {error.json_path}: {error.message[:300]}. Correct it."
    parts = list(_parts(DRAFT202012.create_resource(schema)))
    if any("$id" in part or "$schema" in part for part in parts[1:]):
        return "Only the top of the schema may have $id or $schema. Remove the others."
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    validator = Draft202012Validator(schema, registry=Registry())
    known = {id(part) for part in parts}
    references = dict.fromkeys(part[key] for part in parts for key in ("$ref", "$dynamicRef") if key in part)
    targets = {}
    for reference in references:
        if not reference.startswith("#"):
            return f"The schema refers to {reference[:200]}, and nothing is fetched. Put that part under $defs."
        try:
            targets[reference] = resolver.lookup(reference).contents
        except (Unresolvable, ValueError, TypeError):
            targets[reference] = None
        if not isinstance(targets[reference], bool) and id(targets[reference]) not in known:
            return f"The schema refers to {reference[:200]}, which is no part of it. Add that part under $defs."
    for reference, target in targets.items():
        try:
            # A value with no parts ends every recursion but one that would never end.
            validator.evolve(schema=target).is_valid(None)
        except RecursionError:
            return f"In the schema, {reference[:200]} refers to itself without end. Remove the loop."
    return None


def _parts(resource: Resource[Any]) -> Iterator[dict[str, Any]]:
    if isinstance(resource.contents, dict):
        yield resource.contents
        for each in resource.subresources():
            yield from _parts(each)
