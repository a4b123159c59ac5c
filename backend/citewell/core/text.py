"""Cleaning what people type, so that PostgreSQL can store it."""

import re
import unicodedata

from citewell.core.errors import InvalidInputError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Drop NUL and lone surrogates."""
    return _UNSTORABLE.sub("", text)


def typed(text: str, *, what: str, max_length: int) -> str:
    """Text that a person must fill in: storable, composed, trimmed, and neither empty nor too long."""
    text = unicodedata.normalize("NFC", storable(text)).strip()
    if not text:
        raise InvalidInputError(f"The {what} is empty. Type one and try again.")
    if len(text) > max_length:
        raise InvalidInputError(f"The {what} has {len(text):,} characters. Shorten it to {max_length:,} or fewer.")
    return text
