"""Holding a value to a JSON schema that someone else wrote."""

from collections.abc import Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry

_PATTERN_SECONDS = 0.1


def validator_of(schema: dict[str, Any], *, with_formats: bool = False) -> Validator:
    # A part that names its dialect would be handed to that dialect's own validator.
    schema = {key: value for key, value in schema.items() if key != "$schema"}
    formats = Draft202012Validator.FORMAT_CHECKER if with_formats else None
    # With its default registry, the validator would fetch any address that a schema refers to.
    validator: Validator = _TimedValidator(schema, format_checker=formats, registry=Registry())
    return validator


def _pattern(_: Validator, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=_PATTERN_SECONDS):
            yield ValidationError(f"{value!r} does not match {pattern!r}")
    except TimeoutError:
        yield ValidationError(f"the pattern {pattern!r} takes too long on this text")


_TimedValidator: Any = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]
