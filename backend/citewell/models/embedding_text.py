"""Fitting a text to an embedding model."""

import re
from pathlib import Path

import numpy as np

from citewell.models.protocols import Vectors


def trained_prefixes(name: str) -> tuple[str, str]:
    """For a query and a passage. The e5 family is trained with these, but does not declare them."""
    words = set(re.split(r"[\W_]+", Path(name).name.lower()))
    return ("query: ", "passage: ") if "e5" in words and "instruct" not in words else ("", "")


def halves(text: str) -> list[str]:
    """Of a text that is too long for a model, cut at a space if one is near the middle."""
    middle = len(text) // 2
    space = text.rfind(" ", middle * 3 // 4 + 1, middle + 1)
    cut = space if space > 0 else middle
    return [text[:cut], text[cut:]]


def mean_direction(vectors: Vectors) -> Vectors:
    total = vectors.sum(axis=0)
    return np.asarray(total / (np.linalg.norm(total) or 1), dtype=np.float32)
