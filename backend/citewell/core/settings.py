"""What an admin can change while Citewell runs. The database holds only the values that differ from these."""

from typing import Annotated

from msgspec import Meta, field

from citewell.core.shapes import Shape

Phrase = Annotated[str, Meta(min_length=1, max_length=100)]
Patterns = Annotated[list[Annotated[str, Meta(min_length=1, max_length=500)]], Meta(max_length=100)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Settings(Shape, frozen=True, forbid_unknown_fields=True):
    synonyms: Annotated[dict[Phrase, Annotated[list[Phrase], Meta(max_length=50)]], Meta(max_length=5000)] = field(
        default_factory=dict
    )
    """A phrase that people type, and the phrases that the documents use for it."""
    candidates: Annotated[int, Meta(ge=1, le=100)] = 20
    """Passages that go to the reranker."""
    passages: Annotated[int, Meta(ge=1, le=20)] = 5
    """Passages kept after reranking."""
    rrf_k: Annotated[int, Meta(ge=1, le=1000)] = 20
    gate_thresholds: Annotated[
        dict[Annotated[str, Meta(min_length=1, max_length=500)], Share], Meta(max_length=100)
    ] = field(default_factory=lambda: {"cross-encoder/ms-marco-MiniLM-L6-v2": 0.001})
    """By reranker: the relevance that the best passage needs, or all are dropped."""
    answer_threshold: Annotated[float, Meta(ge=-50, le=50)] = -2.0
    """The confidence that a quoted answer needs. Higher refuses more."""
    allow_general_knowledge: bool = False
    """Lets a chat model add what the documents do not say, labelled as such."""
    max_steps: Annotated[int, Meta(ge=1, le=100)] = 20
    """Model calls for one answer."""
    time_budget_seconds: Annotated[float, Meta(ge=1, le=3600)] = 90
    tool_timeout_seconds: Annotated[float, Meta(ge=0.1, le=3600)] = 30
    tool_hosts: Annotated[list[Annotated[str, Meta(min_length=1, max_length=300)]], Meta(max_length=500)] = field(
        default_factory=list
    )
    """The only hosts that tools may reach."""
    approval_hours: Annotated[float, Meta(ge=0.0001, le=8760)] = 24
    """A confirmation or an approval expires after this long."""
    approver_groups: Annotated[list[Phrase], Meta(max_length=100)] = field(default_factory=list)
    """Their members approve high-risk calls, as admins do."""
    plan_depth_limit: Annotated[int, Meta(ge=1, le=10)] = 4
    """Plans inside plans, as steps or as tools."""
    plan_time_budget_seconds: Annotated[float, Meta(ge=1, le=86_400)] = 600
    """For a plan's run and all below it. Waiting for a person does not count."""
    plan_form_days: Annotated[float, Meta(ge=0.00001, le=365)] = 14
    """A plan's form expires after this long."""
    open_plan_runs_per_caller: Annotated[int, Meta(ge=1, le=100_000)] = 200
    """Runs that have not ended, for each person but admins."""
    max_similar_calls: Annotated[int, Meta(ge=1, le=20)] = 2
    max_retrieval_misses: Annotated[int, Meta(ge=1, le=20)] = 3
    show_details: bool = True
    """Whether people other than admins see reasoning, and the arguments and results of tools."""
    memory_messages: Annotated[int, Meta(ge=0, le=200)] = 20
    """Kept word for word; older ones are summarised."""
    log_calls: bool = False
    """Logs the purpose, time and tokens of each model call and tool call."""
    blocked_input_patterns: Patterns = field(default_factory=list)
    """Regular expressions that a question may not match."""
    blocked_output_patterns: Patterns = field(default_factory=list)
    """Regular expressions that a chat model's reply may not match."""
    mask_personal_data: bool = False
    """In what a chat model reads and writes."""
    review_for_bias: bool = False
    """The chat model reviews each answer before it is shown."""
    guest_questions_per_minute: Annotated[int, Meta(ge=1, le=100_000)] = 60
    user_questions_per_minute: Annotated[int, Meta(ge=1, le=100_000)] = 60
    """For each signed-in person but admins."""
    guest_access: bool = True
    """Whether people who are not signed in may ask."""
    site_name: Annotated[str, Meta(min_length=1, max_length=60)] = "Citewell"
    collect_refusals: bool = True
    """Whether admins see refused questions as gaps, without who asked them."""
    retention_days: Annotated[int, Meta(ge=0, le=36_500)] = 0
    """Log entries, and conversations left alone for this long, are deleted. 0 keeps them for ever."""
    suggested_questions: Annotated[list[Annotated[str, Meta(min_length=1, max_length=300)]], Meta(max_length=12)] = (
        field(default_factory=list)
    )
