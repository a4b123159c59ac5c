"""Printing what came from documents."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the control characters by which text could steer a terminal."""
    return _CONTROL.sub("", text)
