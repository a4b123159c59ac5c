"""Text that PostgreSQL can store."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Drop NUL and lone surrogates."""
    return _UNSTORABLE.sub("", text)
