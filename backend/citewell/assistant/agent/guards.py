"""What makes the loop end."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from citewell.core.errors import InvalidInputError
from citewell.core.events import GuardEvent
from citewell.core.sayings import say
from citewell.core.settings import Settings
from citewell.knowledge.terms import content_terms
from citewell.models.chat import ToolCall
from citewell.tools.arguments import arguments_of

_SIMILAR = 0.6
_RESERVED_SHARE = 0.25
_MAX_PROMISE_LENGTH = 400
_PROMISE = re.compile(
    r"\b(?:let me|let['’]s|allow me to|i(?:['’]ll| will| shall| need to| should|['’]m| am)(?: going to)?)"
    r"(?: (?:now|first|just|quickly|try to|go ahead and|have a|take a|do a|run a|perform a))*"
    r" (?:search|look|check|find|consult|quer[yi]|retriev|fetch|read|(?:use|call) the \S+ tool)"
    r"|^(?:searching|checking|looking)\b.*(?:\.\.\.|…)$|\b(?:one|just a) moment\b|\bplease (?:wait|hold)\W*$"
    r"|\bich (?:suche|schaue|prüfe|werde .{0,60}(?:suchen|nachsehen|prüfen))"
    r"|\b(?:je vais|laissez-moi) (?:re)?(?:chercher|vérifier|consulter)"
    r"|\b(?:voy a|déjame|vou) (?:buscar|consultar|procurar|pesquisar|verificar)"
    r"|(?:让我|我来|我将|我先|我会|正在).{0,12}(?:搜索|查|检索)|(?:検索|確認|お調べ)(?:いた)?します",
    re.IGNORECASE,
)


@dataclass
class Budget:
    """Times of the event loop's clock."""

    ends_at: float
    reserve: float
    """Seconds kept for the forced answer."""

    @classmethod
    def from_now(cls, seconds: float, left: float | None = None) -> "Budget":
        """`left` is what remained of the seconds when the run began to wait."""
        reserve = seconds * _RESERVED_SHARE
        # Never so little that the work is out of time before an agreed call has begun.
        left = seconds if left is None else min(seconds, max(left, 2 * reserve))
        return cls(asyncio.get_running_loop().time() + left, reserve)

    @property
    def seconds_left(self) -> float:
        return self.ends_at - asyncio.get_running_loop().time()

    @property
    def work_ends_at(self) -> float:
        return self.ends_at - self.reserve

    @contextmanager
    def paused(self) -> Iterator[None]:
        began = asyncio.get_running_loop().time()
        try:
            yield
        finally:
            self.ends_at += asyncio.get_running_loop().time() - began

    def while_writing(self, now: float) -> float:
        """An answer that is flowing may use the reserve, since beginning it again could only take longer."""
        return min(self.ends_at, max(self.work_ends_at, now + self.reserve / 4))


class Guards:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._calls: list[_Wording] = []
        self._misses = 0

    def before_step(self, number: int) -> GuardEvent | None:
        if self._misses >= self._settings.max_retrieval_misses:
            return GuardEvent("retrieval-misses", say("guard_misses", count=self._misses))
        # The forced answer is the last step.
        if number >= self._settings.max_steps:
            return GuardEvent("step-limit", say("guard_steps", count=number))
        return None

    def before_calls(self, calls: Sequence[ToolCall]) -> GuardEvent | None:
        """Calls of one step are not held against each other: a comparison asks the same about several things."""
        wordings = [_wording(call) for call in calls]
        counts = [sum(map(wording.resembles, self._calls)) for wording in wordings]
        self._calls += wordings
        if min(counts) >= self._settings.max_similar_calls:
            return GuardEvent("repeated-call", say("guard_repeats"))
        return None

    def after_retrievals(self, count: int, *, found_new: bool) -> None:
        self._misses = 0 if found_new else self._misses + count

    def out_of_time(self) -> GuardEvent:
        return GuardEvent("time-budget", say("guard_time", seconds=f"{self._settings.time_budget_seconds:g}"))


def only_promises(text: str) -> bool:
    """Whether a reply ends by announcing a search, and cites nothing."""
    if len(text) > _MAX_PROMISE_LENGTH or re.search(r"\[\d+\]", text):
        return False
    last = re.split(r"(?<=[.!?])\s+|(?<=[。！])(?=.)", text)[-1]
    return _PROMISE.search(last) is not None


@dataclass(frozen=True)
class _Wording:
    tool: str
    terms: frozenset[str]
    figures: frozenset[str]
    """Another part, year or code makes another call."""

    def resembles(self, other: "_Wording") -> bool:
        is_worded_alike = len(self.terms & other.terms) >= _SIMILAR * len(self.terms | other.terms)
        return (self.tool, self.figures) == (other.tool, other.figures) and is_worded_alike


def _wording(call: ToolCall) -> _Wording:
    text = " ".join(_values(call))
    return _Wording(call.name, frozenset(content_terms(text)), frozenset(re.findall(r"\d+", text)))


def _values(call: ToolCall) -> Iterator[str]:
    try:
        yield from map(str, arguments_of(call).values())
    except InvalidInputError:
        yield ""
