"""What a sync did."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from citewell.core.shapes import Shape
from citewell.core.text import storable

MAX_NAMED = 200


class SkippedFile(Shape, frozen=True):
    name: str
    reason: str


class SyncResult(Shape, frozen=True):
    finished_at: datetime
    added: int
    changed: int
    deleted: int
    unchanged: int
    skipped_count: int
    skipped: list[SkippedFile]
    """The first 200, unreadable ones before the others."""
    problem: str | None
    """Why nothing was deleted."""


@dataclass
class Tally:
    added: int = 0
    changed: int = 0
    deleted: int = 0
    unchanged: int = 0
    passed_over: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)

    def result(self, problem: str | None) -> SyncResult:
        skipped = sorted(self.unreadable.items()) + sorted(self.passed_over.items())
        return SyncResult(
            finished_at=datetime.now(UTC),
            added=self.added,
            changed=self.changed,
            deleted=self.deleted,
            unchanged=self.unchanged,
            skipped_count=len(skipped),
            skipped=[SkippedFile(storable(name), storable(reason)) for name, reason in skipped[:MAX_NAMED]],
            problem=problem and f"{problem} Nothing was deleted.",
        )
