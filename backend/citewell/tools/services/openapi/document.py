"""From the text of a specification to plain values, within limits."""

import json
from typing import Any

import yaml

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.core.text import storable
from citewell.core.yaml_values import read_yaml

MAX_DEPTH = 100
MAX_VALUES = 2_000_000

_TOO_DEEP = f"The specification is nested more than {MAX_DEPTH} levels deep. Flatten it with $ref."


def parse_document(text: str) -> Any:
    text = storable(text).removeprefix("\ufeff")
    if text.lstrip().startswith("<"):
        raise InvalidInputError("That is a web page. Give the JSON or YAML file behind it, often at /openapi.json.")
    try:
        if text.lstrip().startswith(("{", "[")):
            return json.loads(text, strict=False)
        return next(iter(read_yaml(text, max_depth=MAX_DEPTH, max_values=MAX_VALUES)), None)
    except RecursionError:
        raise TooLargeError(_TOO_DEEP) from None
    except ValueError as error:
        raise InvalidInputError(f"The specification is not valid JSON: {error}. Correct it.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        advice = "Indent with spaces, not tabs" if "\n\t" in text else "Correct it"
        raise InvalidInputError(f"The specification is not valid YAML: {cause[:300]}. {advice}.") from None
