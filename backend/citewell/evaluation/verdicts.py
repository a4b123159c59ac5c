"""Whether a reply is what a question expects. The benchmarks judge by the same rules."""

import re
import unicodedata
from collections.abc import Sequence

from citewell.core.answers import Reply
from citewell.evaluation.shapes import Change, Fault, Graded, QuestionForm, Verdict

MAX_QUOTED_WORDS = 120
"""Quoting a whole page is no answer, even if the fact is in it."""

_TYPOGRAPHY = str.maketrans("’‘“”‐–—", "''\"\"---")
_SHORTEST_STEM = 4
_MERIT: dict[Verdict, int] = {"wrong": 0, "failed": 0, "refused": 1, "right": 2}


def shown_text(markdown: str) -> str:
    """Without citation markers, bold marks and escapes."""
    return re.sub(r"\\(.)|\*\*|\[\d+\]", r"\1", markdown)


def holds_answer(text: str, answers: Sequence[str]) -> bool:
    """Whatever the case, spacing and typography. “5 days” is not in “15 days”, nor “no” in “note”."""
    text = _comparable(text)
    return any(re.search(_pattern(wanted), text) for answer in answers if (wanted := _comparable(answer)))


def verdict_of(question: QuestionForm, reply: Reply) -> tuple[Verdict, Fault | None]:
    if reply.outcome in {"not_found", "needs_input"}:
        return "refused", None
    if reply.outcome != "answered":
        return "failed", None
    fault = _fault(question, reply)
    return ("wrong" if fault else "right"), fault


def change_between(before: Graded, after: Graded) -> Change:
    """A refusal is better than a wrong answer, and worse than a right one."""
    if gain := _MERIT[after.verdict] - _MERIT[before.verdict]:
        return "better" if gain > 0 else "worse"
    is_same = (shown_text(before.answer), before.documents) == (shown_text(after.answer), after.documents)
    return "same" if before.verdict == after.verdict and (is_same or after.verdict == "refused") else "different"


def _fault(question: QuestionForm, reply: Reply) -> Fault | None:
    if question.refusal:
        return "should_refuse"
    if not question.answers:
        is_cited = any(_is_named(citation.document, question.document or "") for citation in reply.citations)
        return None if is_cited else "other_document"
    text = shown_text(reply.answer)
    cells = [str(cell) for row in reply.table.rows for cell in row if cell is not None] if reply.table else []
    if not any(holds_answer(each, question.answers) for each in (text, *cells)):
        return "lacks_answer"
    is_quoted = not reply.checks and not reply.table
    return "too_long" if is_quoted and len(text.split()) > MAX_QUOTED_WORDS else None


def _is_named(document: str, expected: str) -> bool:
    """Either name may lack the other's folders, since an upload loses them and `citewell ingest` keeps them."""
    one, other = ("/" + _comparable(name).replace("\\", "/").lstrip("./") for name in (document, expected))
    return one.endswith(other) or other.endswith(one)


def _comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY).split())


def _pattern(answer: str) -> str:
    """A longer word may go on, so that “240 hour” is in “240 hours”."""
    first, last = answer[0], answer[-1]
    start = r"(?<!\d)(?<!\d[.,])" if first.isdigit() else "(?<![a-z])" if "a" <= first <= "z" else ""
    is_short_word = "a" <= last <= "z" and len(answer) < _SHORTEST_STEM
    end = r"(?!\d|[.,]\d*[1-9]|,\d{3})" if last.isdigit() else "(?![a-z])" if is_short_word else ""
    return start + re.escape(answer) + end
