"""Question sets and their runs, as they travel."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from msgspec import UNSET, Meta, UnsetType, field

from citewell.core.answers import Outcome
from citewell.core.shapes import Shape
from citewell.db.question_set_tables import SetRunStatus
from citewell.models.choices import ChatForm, ModelForm

Verdict = Literal["right", "wrong", "refused", "failed"]
"""Any answer to a question that expects a refusal is wrong. Failed: an error, and no reply to judge."""
Fault = Literal["should_refuse", "lacks_answer", "too_long", "other_document"]
Change = Literal["better", "worse", "different", "same"]


class SetForm(Shape, frozen=True, forbid_unknown_fields=True):
    name: str
    description: Annotated[str, Meta(max_length=2000)] = ""


class QuestionForm(Shape, frozen=True, forbid_unknown_fields=True):
    """It expects answers or a document, or else a refusal."""

    question: str
    previous: str | None = None
    """Asked first, in the same conversation."""
    answers: list[str] = field(default_factory=list)
    """A right answer holds one of them."""
    document: str | None = None
    """Without `answers`, a right answer cites it."""
    refusal: bool = False
    kind: str | None = None
    """Any label. A run reports each kind apart."""
    label: str | None = None
    """Its `id` in a file."""


class SetQuestion(QuestionForm, frozen=True, kw_only=True):
    id: UUID


class TurnForm(Shape, frozen=True, forbid_unknown_fields=True):
    run_id: UUID


class Imported(Shape, frozen=True):
    added: int
    updated: int
    """Questions that the set had already. They take the file's expectation."""


class ProposalForm(Shape, frozen=True, forbid_unknown_fields=True):
    """A model that is left out stays as it is; null is the default, which for `chat` is none."""

    settings: dict[str, Any] = field(default_factory=dict)
    """As for `PATCH /api/admin/settings`."""
    chat: ChatForm | UnsetType | None = UNSET
    rerank: ModelForm | UnsetType | None = UNSET
    embedding: ModelForm | UnsetType | None = UNSET


class RunForm(Shape, frozen=True, forbid_unknown_fields=True):
    user: Annotated[str, Meta(max_length=2000)] | UnsetType | None = UNSET
    """A username, or null for a guest. Left out, it is the admin who starts the run."""
    collections: Annotated[list[Annotated[str, Meta(max_length=100)]], Meta(max_length=100)] | None = None
    proposal: ProposalForm | None = None
    """Makes it a preview: each question is asked as things stand, and then as proposed."""


class ProposedModel(Shape, frozen=True):
    role: Literal["chat", "rerank", "embedding"]
    provider: str | None
    """None, like the model, for the default."""
    model: str | None


class Proposed(Shape, frozen=True):
    """It never holds a key."""

    settings: dict[str, Any]
    models: list[ProposedModel]


class Rate(Shape, frozen=True):
    count: int
    share: float | None
    """None, like the bounds, of no questions."""
    low: float | None
    """Of the 95% Wilson interval."""
    high: float | None


class Tally(Shape, frozen=True):
    questions: int
    right: Rate
    wrong: Rate
    refused: Rate
    failed: Rate


class Latency(Shape, frozen=True):
    p50_ms: int
    p95_ms: int
    max_ms: int


class Report(Shape, frozen=True):
    passed: Rate
    """Right where an answer is expected, and refused where a refusal is."""
    overall: Tally
    answerable: Tally
    unanswerable: Tally
    kinds: dict[str, Tally]
    latency: Latency | None


class Changes(Shape, frozen=True):
    better: int
    worse: int
    different: int
    """Another answer, and no better or worse."""
    same: int


class Graded(Shape, frozen=True):
    verdict: Verdict
    fault: Fault | None
    """Why it is wrong."""
    passed: bool
    outcome: Outcome
    answer: str
    """Markdown."""
    documents: list[str]
    """Those that it cites."""
    query: str | None
    duration_ms: int
    notice: str | None = None
    is_written: bool = False
    """A chat model had the question."""
    confidence: float | None = None
    """None where no `answerThreshold` would change the verdict."""
    when_answered: Verdict | None = None
    """The verdict under a threshold up to the confidence."""
    when_refused: Verdict | None = None
    """The verdict under a higher one."""


class Result(Shape, frozen=True):
    question: QuestionForm
    result: Graded
    """In a preview, under the proposal."""
    before: Graded | None = None
    """In a preview, as things stand."""
    change: Change | None = None


class Summary(Shape, frozen=True):
    report: Report
    """In a preview, under the proposal."""
    before: Report | None = None
    changes: Changes | None = None


class SetRun(Shape, frozen=True):
    id: UUID
    set_id: UUID
    status: SetRunStatus
    done: int
    total: int
    user: str | None
    """Who asks; None is a guest."""
    collections: list[str] | None
    proposal: Proposed | None
    error: str | None
    created_at: datetime
    ended_at: datetime | None
    report: Report | None = None
    """Of the questions that were asked, once the run has ended. In a preview, under the proposal."""
    before: Report | None = None
    changes: Changes | None = None


class QuestionSet(Shape, frozen=True):
    id: UUID
    name: str
    description: str
    question_count: int
    created_at: datetime
    last_run: SetRun | None
    """The latest that is no preview."""


class CurvePoint(Shape, frozen=True):
    threshold: float
    """A value for `answerThreshold`."""
    answered: int
    """Right and wrong together."""
    right: int
    wrong: int
    """Answers to questions that expect a refusal too."""
    refused: int
    missed: int
    """Of the refused, those that expect an answer."""


class Curve(Shape, frozen=True):
    questions: int
    answerable: int
    threshold: float
    """The run's own, which is one of the points."""
    points: list[CurvePoint]
    """From lenient to strict. Empty where a chat model wrote the answers, since the threshold does not gate those."""
