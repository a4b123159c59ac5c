"""A chat model makes a follow-up stand alone. The rules take over whenever it is slow or writes something else."""

import asyncio
import re
import time
from collections.abc import Callable

from citewell.assistant.memory.asides import ask_aside
from citewell.assistant.memory.history import History, transcript
from citewell.core.errors import CitewellError
from citewell.core.sayings import say
from citewell.knowledge.terms import codes_in, content_terms, fold, index_terms, names_code
from citewell.models.chat import ChatModel, UserMessage
from citewell.retrieval.evidence import Rewritten

TIMEOUT_SECONDS = 3
BREAKER_SECONDS = 60
_TIMEOUTS_THAT_OPEN = 2
_TURNS_SHOWN = 4
_LONGEST_QUESTION = 500
_MOST_CHARACTERS_ADDED = 160

_INSTRUCTIONS = (
    "Rewrite the user's last message so that it can be understood without the conversation: replace words such as "
    "'it' or 'that one' with what they refer to. Keep its language, names, codes and numbers. If it already stands "
    "alone or changes the subject, repeat it unchanged. Never answer it. Reply with the rewritten message alone."
)
_LABEL = re.compile(r"^[*]*(?:(?:rewritten|standalone) ?)?(?:question|query|message)?[*]*:[*]*", re.IGNORECASE)
_ASKS = re.compile(
    r"[?？؟]|[吗呢か]$|什么|多少|多久|怎|哪|^(?:and|what|which|who|whose|when|where|why|how|is|are|do|does|can)\b",
    re.IGNORECASE,
)
_ABOUT_THE_TASK = re.compile(r"\b(?:the user|rewrit\w+|last message|as an ai|let me|sorry)\b|</?\w+>|\[\d+\]")
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?] +\w|[。！？].")
_EXACT = re.compile(r"\d+|@\w+")


class ModelRewriter:
    def __init__(self, *, timeout: float = TIMEOUT_SECONDS, clock: Callable[[], float] = time.monotonic) -> None:
        self._timeout = timeout
        self._clock = clock
        self._timeouts = 0
        self._open_until = 0.0

    async def rewrite(self, model: ChatModel, question: str, history: History) -> Rewritten | None:
        """None when there is nothing to resolve."""
        if not history.messages or not 0 < len(question) <= _LONGEST_QUESTION:
            return None
        if self._clock() < self._open_until:
            return Rewritten(None, say("rewriter_slow"))
        past = f"{history.summary or ''}\n{transcript(history.window[-_TURNS_SHOWN:], each=500)}".strip()
        task = UserMessage(f"Conversation:\n{past}\n\nLast message: {question}")
        try:
            async with asyncio.timeout(self._timeout):
                written = await ask_aside(model, _INSTRUCTIONS, task, max_tokens=300, purpose="rewrite")
        except TimeoutError:
            self._timeouts += 1
            if self._timeouts >= _TIMEOUTS_THAT_OPEN:
                self._open_until = self._clock() + BREAKER_SECONDS
            return Rewritten(None, say("rewriter_late", seconds=f"{self._timeout:g}"))
        except CitewellError:
            return Rewritten(None, say("rewriter_failed"))
        self._timeouts = 0
        text = _LABEL.sub("", written).strip(' \n"“”`*')
        if not is_rewrite(text, question, past):
            return Rewritten(None, say("rewriter_strayed"))
        return Rewritten(text, say("rewritten_by_model"))


def is_rewrite(text: str, question: str, past: str) -> bool:
    if not text or len(text) > len(question) + _MOST_CHARACTERS_ADDED or text.count("\n") > question.count("\n"):
        return False
    known = f"{past}\n{question}"
    terms = set(content_terms(text))
    answers = bool(_ASKS.search(question)) and not _ASKS.search(text)
    rambles = len(_SENTENCE_BREAK.findall(text)) > len(_SENTENCE_BREAK.findall(question))
    reasons = not set(_ABOUT_THE_TASK.findall(fold(text))) <= set(_ABOUT_THE_TASK.findall(fold(question)))
    strays = 2 * len(terms.intersection(index_terms(known))) < len(terms)
    echoes = text != question and f": {fold(text)}\n" in fold(known)
    keeps_figures = _exact(question) <= _exact(text) <= _exact(known)
    keeps_codes = all(names_code(known, code) for code in codes_in(text)) and codes_in(question) <= codes_in(text)
    return keeps_figures and keeps_codes and not (answers or rambles or reasons or strays or echoes)


def _exact(text: str) -> set[str]:
    return set(_EXACT.findall(fold(text)))
