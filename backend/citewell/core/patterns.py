"""Regular expressions that an admin types."""

import math

import regex

_REPEAT = regex.compile(r"\{(\d+)(?:,\d*)?\}")
_MOST_REPEATS = 100_000


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError with the cause."""
    # Compiling unrolls counted repeats, which multiply when nested, and no timeout covers that.
    nested = [int(found[1]) or 1 for found in _REPEAT.finditer(pattern) if pattern[found.start() - 1] == ")"]
    if math.prod(nested) * max(map(int, _REPEAT.findall(pattern)), default=1) > _MOST_REPEATS:
        raise ValueError(f"the pattern {pattern} repeats too often")
    try:
        return regex.compile(pattern, regex.IGNORECASE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"the pattern {pattern} is no regular expression ({error})") from error
