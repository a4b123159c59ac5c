"""What follows a sentence that no source supports. A conversation may hold these in several languages."""

from collections.abc import Mapping
from functools import cache

from citewell.core.answers import Verdict
from citewell.core.languages import LANGUAGES
from citewell.core.sayings import say, speaking


def flag(verdict: Verdict) -> str:
    # The portal finds a flag by these brackets, whatever its words.
    return f"*({say('flag_general') if verdict == 'general' else say('flag_unsupported')})*"


@cache
def every_flag() -> Mapping[str, Verdict]:
    flags: dict[str, Verdict] = {}
    for language in LANGUAGES:
        with speaking(language):
            flags |= {flag("unsupported"): "unsupported", flag("general"): "general"}
    return flags
