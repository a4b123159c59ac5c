"""Names that every chat model accepts."""

import re
import unicodedata
from collections.abc import Container
from itertools import count

_LONGEST_NAME = 64
_LONGEST_PREFIX = 20


def free_name(source: str, name: str, taken: Container[str]) -> str:
    """The source's name and the tool's own, with a number if that is taken."""
    prefix, own = _slug(source).lower()[:_LONGEST_PREFIX].rstrip("_"), _slug(name) or "tool"
    whole = own if not prefix or f"{own.lower()}_".startswith(f"{prefix}_") else f"{prefix}_{own}"
    whole = whole if whole[0].isalpha() else f"_{whole}"
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    names = (whole[: _LONGEST_NAME - len(ending)] + ending for ending in endings)
    return next(each for each in names if each not in taken)


def _slug(text: str) -> str:
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.sub(r"[^A-Za-z0-9]+", "_", unaccented).strip("_")
