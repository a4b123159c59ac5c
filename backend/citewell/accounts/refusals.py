"""How many refused requests the audit log lists, so that a flood of them cannot fill it."""

import math
from collections import Counter

FROM_ONE_AN_HOUR = 30
IN_ALL_AN_HOUR = 200


class Refusals:
    """Each kind has its own allowance, so that noise of one kind cannot hide another. Each process counts alone."""

    def __init__(self) -> None:
        self._hour_ends = -math.inf
        self._listed: Counter[tuple[str, str | None]] = Counter()
        self._left_out: Counter[str] = Counter()

    def left_out(self, kind: str, sender: str, now: float) -> int:
        """0 if this one is to be listed, or else how many of its kind have been left out this hour."""
        if now >= self._hour_ends:
            self._hour_ends, self._listed, self._left_out = now + 3600, Counter(), Counter()
        if self._listed[kind, sender] < FROM_ONE_AN_HOUR and self._listed[kind, None] < IN_ALL_AN_HOUR:
            self._listed.update([(kind, sender), (kind, None)])
            return 0
        self._left_out[kind] += 1
        return self._left_out[kind]
