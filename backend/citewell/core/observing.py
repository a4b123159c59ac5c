"""How any part says what it is doing, for metrics, logs and traces. With no observer, as in the library, none hears."""

from asyncio import CancelledError
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, Protocol

Kind = Literal["request", "answer", "stage", "model", "tool", "job"]
Incident = Literal["guard", "document", "lost"]


@dataclass
class Activity:
    """Nothing in it may be text that a user, a document or a model wrote."""

    kind: Kind
    name: str
    outcome: str = "ok"
    facts: dict[str, str | int] = field(default_factory=dict)
    error: str | None = None
    """The exception's class. Its message could hold anything."""
    parent: Mapping[str, str] | None = None
    """The trace headers with which a request or a job arrived."""


class Observer(Protocol):
    def watch(self, activity: Activity) -> AbstractContextManager[None]: ...

    def note(self, incident: Incident, name: str) -> None: ...

    def trace_headers(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Origin:
    """What set this work going. Every task that the work starts inherits it."""

    observer: Observer | None = None
    request_id: str | None = None
    channel: str = "other"


_ORIGIN: ContextVar[Origin | None] = ContextVar("origin", default=None)


def current_origin() -> Origin:
    return _ORIGIN.get() or Origin()


@contextmanager
def originating(origin: Origin) -> Iterator[None]:
    token = _ORIGIN.set(origin)
    try:
        yield
    finally:
        _ORIGIN.reset(token)


@contextmanager
def observed(kind: Kind, name: str, parent: Mapping[str, str] | None = None, **facts: str) -> Iterator[Activity]:
    """The body fills in the outcome, unless an exception decides it."""
    activity, observer = Activity(kind, name, facts={**facts}, parent=parent), current_origin().observer
    with observer.watch(activity) if observer else nullcontext():
        try:
            yield activity
        except CancelledError:
            activity.outcome = "stopped"
            raise
        except Exception as error:
            activity.outcome, activity.error = "failed", type(error).__name__
            raise


def note(incident: Incident, name: str) -> None:
    if observer := current_origin().observer:
        observer.note(incident, name)


def job_headers() -> dict[str, str] | None:
    """What `observed_job` needs, in whichever process, to tie a job to the request that asked for it."""
    origin = current_origin()
    if origin.observer is None or origin.request_id is None:
        return None
    return {"request_id": origin.request_id, "channel": origin.channel, **origin.observer.trace_headers()}


@contextmanager
def observed_job(observer: Observer | None, name: str, headers: Mapping[str, object] | None) -> Iterator[None]:
    given = {key: str(value) for key, value in (headers or {}).items()}
    origin = Origin(observer, given.get("request_id"), given.get("channel", Origin.channel))
    with originating(origin), observed("job", name, given):
        yield
