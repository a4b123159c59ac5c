"""The languages that Citewell speaks, and the choice among them."""

from typing import Literal, get_args

Language = Literal["en", "zh-Hans", "zh-Hant", "ja", "ko", "fr", "de", "es", "ru"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

_TRADITIONAL_REGIONS = frozenset({"tw", "hk", "mo"})
_MAX_WISHES = 32


def best_language(accept_language: str | None) -> Language:
    """The most wanted language of an Accept-Language header that Citewell speaks, or English."""
    wishes = [wish.partition(";") for wish in (accept_language or "").split(",", _MAX_WISHES)]
    weighted = [(_weight(parameter), tag) for tag, _, parameter in wishes[:_MAX_WISHES]]
    for weight, tag in sorted(weighted, key=lambda wish: -wish[0]):
        if weight > 0 and (language := _language_of(tag)):
            return language
    return "en"


def _weight(parameter: str) -> float:
    try:
        weight = float(parameter.partition("=")[2] or 1)
    except ValueError:
        return 0
    return weight if 0 <= weight <= 1 else 0


def _language_of(tag: str) -> Language | None:
    primary, *rest = tag.strip().lower().replace("_", "-").split("-")
    if primary == "zh":
        traditional = "hant" in rest or ("hans" not in rest and _TRADITIONAL_REGIONS & set(rest))
        return "zh-Hant" if traditional else "zh-Hans"
    return next((language for language in LANGUAGES if language == primary), None)
