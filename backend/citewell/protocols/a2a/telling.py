"""A task's standing and its events in A2A's terms."""

import textwrap
from collections.abc import Iterator
from uuid import uuid4

import msgspec
from a2a.helpers import new_data_part
from a2a.types import (
    Artifact,
    Message,
    Part,
    Role,
    Task,
    TaskArtifactUpdateEvent,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)

from citewell.assistant.data.replies import as_text
from citewell.core.answers import Answer
from citewell.core.events import Event, StageEvent, ToolCallEvent, ToolProgressEvent
from citewell.core.languages import Language
from citewell.core.sayings import say, speaking
from citewell.core.waiting import PendingInput
from citewell.protocols.a2a.tasks import Standing
from citewell.protocols.answer_text import answer_text


def as_task(task: Standing, language: Language) -> Task:
    answer, state = task.state.answer, _state(task)
    question = _message(task, Role.ROLE_USER, [Part(text=task.state.question)], f"{task.run.id}-question")
    told = Task(
        id=str(task.id), context_id=str(task.run.conversation_id), status=TaskStatus(state=state), history=[question]
    )
    if answer and state == TaskState.TASK_STATE_COMPLETED:
        told.artifacts.append(Artifact(artifact_id="answer", name="Answer", parts=_parts(task, answer, language)))
    elif answer and state in {TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_FAILED}:
        name = f"{task.run.id}-{task.state.resume_after}-{len(task.pending)}"
        told.status.message.CopyFrom(_message(task, Role.ROLE_AGENT, _parts(task, answer, language), name))
    return told


def progress(task: Standing, event: Event) -> TaskStatusUpdateEvent | None:
    """No token of the draft is passed on, since the check may yet change it."""
    if not isinstance(event, StageEvent | ToolCallEvent | ToolProgressEvent):
        return None
    status = TaskStatus(state=TaskState.TASK_STATE_WORKING)
    if isinstance(event, ToolProgressEvent):
        status.message.CopyFrom(_message(task, Role.ROLE_AGENT, [Part(text=event.text)], str(uuid4())))
    update = TaskStatusUpdateEvent(task_id=str(task.id), context_id=str(task.run.conversation_id), status=status)
    update.metadata.update({"citewell": msgspec.to_builtins(event)})
    return update


def ending(told: Task) -> Iterator[TaskArtifactUpdateEvent | TaskStatusUpdateEvent]:
    for artifact in told.artifacts:
        yield TaskArtifactUpdateEvent(task_id=told.id, context_id=told.context_id, artifact=artifact, last_chunk=True)
    yield TaskStatusUpdateEvent(task_id=told.id, context_id=told.context_id, status=told.status)


def _state(task: Standing) -> TaskState:
    if task.is_working:
        return TaskState.TASK_STATE_WORKING
    if task.is_cancelled:
        return TaskState.TASK_STATE_CANCELED
    if not task.has_ended:
        return TaskState.TASK_STATE_INPUT_REQUIRED
    return TaskState.TASK_STATE_FAILED if task.state.status == "failed" else TaskState.TASK_STATE_COMPLETED


def _parts(task: Standing, answer: Answer, language: Language) -> list[Part]:
    with speaking(language):
        text = "\n\n".join(map(_request, task.pending)) or answer_text(answer, language)
    return [Part(text=text, media_type="text/markdown"), new_data_part(msgspec.to_builtins(answer), "application/json")]


def _request(pending: PendingInput) -> str:
    asking = say(
        "reply_to_confirm" if pending.kind == "confirmation" else "awaits_approver", name=as_text(pending.name)
    )
    return f"{asking}\n\n{textwrap.indent(pending.arguments, '    ')}"


def _message(task: Standing, role: Role, parts: list[Part], message_id: str) -> Message:
    context_id = str(task.run.conversation_id)
    return Message(message_id=message_id, task_id=str(task.id), context_id=context_id, role=role, parts=parts)
