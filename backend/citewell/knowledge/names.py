"""The names of collections and documents, as they are stored."""

import re

from citewell.core.text import typed

# Control characters, and the direction overrides that can disguise an extension.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def collection_name(name: str) -> str:
    return typed(" ".join(_INVISIBLE.sub(" ", name).split()), what="collection name", max_length=100)


def document_name(name: str) -> str:
    """A relative path with forward slashes. It is a label only, and never reaches the file system."""
    parts = (part.strip() for part in re.split(r"[/\\]", _INVISIBLE.sub("", name)))
    return typed("/".join(part for part in parts if part not in {"", ".", ".."}), what="file name", max_length=500)
