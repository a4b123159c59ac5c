"""What a question of a set may hold."""

from collections.abc import Sequence

from msgspec.structs import replace

from citewell.assistant.assistant import MAX_QUESTION_LENGTH
from citewell.core.errors import InvalidInputError
from citewell.core.text import storable, typed
from citewell.evaluation.shapes import QuestionForm

MAX_QUESTIONS = 5000
"""In one set."""
_MOST_ANSWERS = 50
_LONGEST_ANSWER = 2000


def checked(form: QuestionForm) -> QuestionForm:
    answers = [answer for each in form.answers if (answer := _optional(each, "expected answer", _LONGEST_ANSWER))]
    answers = list(dict.fromkeys(answers))
    question = QuestionForm(
        typed(form.question, what="question", max_length=MAX_QUESTION_LENGTH),
        _optional(form.previous, "previous question", MAX_QUESTION_LENGTH),
        answers,
        _optional(form.document, "document's name", 500),
        form.refusal,
        _optional(form.kind, "kind", 100),
        _optional(form.label, "id", 100),
    )
    if len(answers) > _MOST_ANSWERS:
        raise InvalidInputError(f"The question has {len(answers):,} expected answers. Keep {_MOST_ANSWERS} at most.")
    if form.refusal and (answers or question.document):
        raise InvalidInputError("A question that expects a refusal cannot expect an answer or a document too.")
    if not (form.refusal or answers or question.document):
        raise InvalidInputError("Say what the question expects: an answer, a document or a refusal.")
    return question


def identity(form: QuestionForm) -> tuple[str, str | None]:
    """A set holds each question once."""
    return form.question, form.previous


def once_each(forms: Sequence[QuestionForm]) -> list[QuestionForm]:
    """A question that is repeated takes the answers of all its rows."""
    kept: dict[tuple[str, str | None], QuestionForm] = {}
    for form in forms:
        first = kept.setdefault(identity(form), form)
        if first.refusal != form.refusal:
            raise InvalidInputError(f"“{form.question[:200]}” expects both an answer and a refusal. Keep one of them.")
        both = replace(first, answers=first.answers + form.answers, document=first.document or form.document)
        kept[identity(form)] = form if first is form else checked(both)
    return [*kept.values()]


def _optional(text: str | None, what: str, max_length: int) -> str | None:
    return typed(text, what=what, max_length=max_length) if text and storable(text).strip() else None
