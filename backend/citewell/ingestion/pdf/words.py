"""Text as a page holds it: words with a place, and nothing that says how they belong together."""

import math

from msgspec import Struct

Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""


class Word(Struct, array_like=True, gc=False):
    """Text recognition gives a whole line as one word."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    angle: float = 0
    """Degrees clockwise on the page as it is shown. The edges are measured along and across that direction."""
    bold: bool = False
    attached: bool = False
    """No space lies between it and the word that is drawn before it."""


def turn(x: float, y: float, degrees: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos - y * sin, x * sin + y * cos


def turn_box(box: Box, degrees: float) -> Box:
    xs, ys = zip(*(turn(x, y, degrees) for x in box[::2] for y in box[1::2]), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
