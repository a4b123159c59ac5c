"""Earlier turns, as a model may read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from citewell.assistant.flags import every_flag
from citewell.assistant.memory.fitting import SUMMARY_OPENING
from citewell.core.answers import Reply
from citewell.models.chat import AssistantMessage, Message, UserMessage
from citewell.retrieval.evidence import Turn
from citewell.runs.data_use import DataUse
from citewell.runs.turns import PastTurn

_MARKER_OR_CODE = re.compile(r"(`[^`]*`)| ?(?<!\\)\[\d{1,4}\]")
SEARCHES_REMEMBERED = 8


@dataclass(frozen=True)
class History:
    summary: str | None
    window: Sequence[PastTurn]
    earlier: Sequence[Turn]
    """For the rules that rewrite a follow-up."""
    documents: frozenset[UUID]
    """Those that all of this draws on."""
    data: frozenset[str] = frozenset()
    """The sources, tables and columns that it draws on."""
    last_use: DataUse = field(default_factory=DataUse)
    borrowed_from: frozenset[UUID] = frozenset()
    """The documents whose words `earlier` can hold."""

    @property
    def messages(self) -> list[Message]:
        opening = UserMessage(f"{SUMMARY_OPENING}{self.summary}"), AssistantMessage("Noted.")
        return [*(opening if self.summary else ()), *as_messages(self.window)]


def searches(turns: Sequence[PastTurn]) -> list[Turn]:
    return [Turn(turn.question, turn.query) for turn in turns[-SEARCHES_REMEMBERED:]]


def as_messages(turns: Sequence[PastTurn]) -> list[Message]:
    return [each for turn in turns for each in (UserMessage(_asked(turn)), AssistantMessage(_said(turn.reply)))]


def transcript(turns: Sequence[PastTurn], *, each: int) -> str:
    """At most `each` characters of a message."""
    return "\n".join(f"User: {_asked(turn)[:each]}\nAssistant: {_said(turn.reply)[:each]}" for turn in turns)


def _asked(turn: PastTurn) -> str:
    return f"{turn.question}\n(Attached: {turn.image_text})".strip() if turn.image_text else turn.question


def _said(reply: Reply) -> str:
    """Old markers would point at new sources, and a claim that failed the check must not return without its flag."""
    if reply.outcome in {"stopped", "failed"}:
        return "(No answer was given.)"
    unsupported = (_unmarked(check.text) for check in reply.checks if check.verdict == "unsupported")
    text, said, start = _unmarked(reply.answer), "", 0
    for flag in re.finditer(f" ?({'|'.join(map(re.escape, every_flag()))})", text):
        stretch, start = text[start : flag.start()], flag.end()
        if every_flag()[flag[1]] == "unsupported":
            before, found, after = stretch.rpartition(next(unsupported, "") or stretch or " ")
            stretch = before.rstrip(" ") + after if found else ""
        said += stretch
    return (said + text[start:]).strip() or "(No answer was given.)"


def _unmarked(text: str) -> str:
    return _MARKER_OR_CODE.sub(lambda match: match[1] or "", text)
