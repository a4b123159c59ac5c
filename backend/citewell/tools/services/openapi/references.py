"""Reading a specification's values, which may be references, or not of the kind that they should be."""

from typing import Any
from urllib.parse import unquote

from citewell.core.errors import InvalidInputError
from citewell.core.text import storable

_MAX_CHAIN = 30


def target_of(reference: str, root: dict[str, Any]) -> Any:
    if not reference.startswith("#"):
        raise InvalidInputError(f"It refers to another file, {reference[:200]}. Bundle everything into one file.")
    node: Any = root
    try:
        if reference != "#" and not reference.startswith("#/"):
            raise KeyError(reference)
        for token in unquote(reference).split("/")[1:]:
            node = node[int(token) if isinstance(node, list) else token.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        raise InvalidInputError(f"It refers to {reference[:200]}, which does not exist.") from None
    return node


def resolved(node: Any, root: dict[str, Any], *, what: str) -> dict[str, Any]:
    for _ in range(_MAX_CHAIN):
        if not isinstance(node, dict):
            raise InvalidInputError(f"{what} is not an object.")
        if not isinstance(reference := node.get("$ref"), str):
            return node
        target = target_of(reference, root)
        node = target | {key: node[key] for key in node if key != "$ref"} if isinstance(target, dict) else target
    raise InvalidInputError(f"{what} refers to itself.")


def as_map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any, length: int = 2000) -> str:
    return storable(str(value)[:length]).strip() if isinstance(value, str | int | float) else ""


def as_flag(value: Any) -> bool:
    return as_text(value).lower() in {"true", "yes", "on"}
