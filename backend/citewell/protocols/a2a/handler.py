"""A2A's methods, for one request."""

import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import NoReturn
from uuid import UUID

from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from a2a.types import CancelTaskRequest, GetTaskRequest, SendMessageRequest, SubscribeToTaskRequest, Task
from a2a.utils import errors as rpc
from a2a.utils.proto_utils import validate_proto_required_fields
from a2a.utils.task import apply_history_length

from citewell.core.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from citewell.core.languages import Language
from citewell.db.outages import explain
from citewell.protocols.a2a.messages import said_in
from citewell.protocols.a2a.tasks import Standing, Tasks
from citewell.protocols.a2a.telling import as_task, ending, progress

logger = logging.getLogger(__name__)


class Handler(RequestHandler):
    def __init__(self, tasks: Tasks, language: Language) -> None:
        self._tasks = tasks
        self._language = language

    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Task:
        with _as_rpc_errors():
            task = await self._take(params)
            if not params.configuration.return_immediately:
                task = await self._tasks.settled(task)
            return apply_history_length(as_task(task, self._language), params.configuration)

    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _as_rpc_errors():
            task = await self._take(params)
            yield apply_history_length(as_task(task, self._language), params.configuration)
            async for update in self._updates(task):
                yield update

    async def on_subscribe_to_task(
        self, params: SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _as_rpc_errors():
            task = await self._find(params.id)
            if task.has_ended:
                raise rpc.UnsupportedOperationError("That task has ended. Get it instead.")
            yield as_task(task, self._language)
            async for update in self._updates(await self._tasks.after_approval(task)):
                yield update

    async def on_get_task(self, params: GetTaskRequest, context: ServerCallContext) -> Task:
        with _as_rpc_errors():
            return apply_history_length(as_task(await self._find(params.id), self._language), params)

    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Task:
        with _as_rpc_errors():
            task = await self._find(params.id)
            if not task.has_ended:
                task = await self._tasks.cancel(task)
            if not task.is_cancelled:
                raise rpc.TaskNotCancelableError("That task has ended already. Get it to see how.")
            return as_task(task, self._language)

    async def on_list_tasks(self, params: object, context: ServerCallContext) -> NoReturn:
        raise rpc.UnsupportedOperationError("Tasks cannot be listed. Get one by its id.")

    async def on_get_extended_agent_card(self, params: object, context: ServerCallContext) -> NoReturn:
        raise rpc.UnsupportedOperationError("There is only the public agent card.")

    async def _refuse_push(self, params: object, context: ServerCallContext) -> NoReturn:
        raise rpc.PushNotificationNotSupportedError(
            "There are no push notifications. Subscribe to the task, or get it."
        )

    on_create_task_push_notification_config = on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _refuse_push

    async def _take(self, params: SendMessageRequest) -> Standing:
        validate_proto_required_fields(params)
        message = params.message
        if params.configuration.task_push_notification_config.url:
            await self._refuse_push(params, ServerCallContext())
        said, context_id = said_in(message), _context_id(message.context_id)
        if not message.task_id:
            return await self._tasks.begin(said, context_id)
        task = await self._find(message.task_id)
        if context_id not in {None, task.run.conversation_id}:
            raise rpc.InvalidParamsError("That task belongs to another context. Leave `contextId` out.")
        if task.is_working or task.has_ended:
            raise rpc.UnsupportedOperationError("That task needs no input. Send a new question with only `contextId`.")
        return await self._tasks.reply(task, said)

    async def _find(self, task_id: str) -> Standing:
        try:
            return await self._tasks.get(UUID(task_id))
        except (ValueError, NotFoundError):
            raise rpc.TaskNotFoundError("That task does not exist, or belongs to someone else.") from None

    async def _updates(self, task: Standing) -> AsyncGenerator[Event]:
        async for event in self._tasks.events(task):
            if update := progress(task, event):
                yield update
        for last in ending(as_task(await self._tasks.settled(await self._tasks.get(task.id)), self._language)):
            yield last


def _context_id(text: str) -> UUID | None:
    try:
        return UUID(text) if text else None
    except ValueError:
        raise rpc.InvalidParamsError("Leave `contextId` out at first, and then use the one of the task.") from None


@contextmanager
def _as_rpc_errors() -> Iterator[None]:
    """The dispatcher would show the client the text of any other exception."""
    try:
        yield
    except rpc.A2AError:
        raise
    except (InvalidInputError, NotFoundError, ConflictError, ForbiddenError) as error:
        raise rpc.InvalidParamsError(str(error)) from None
    except Exception as error:
        if (known := explain(error)) is None:
            logger.exception("An A2A request failed")
        raise rpc.InternalError(str(known or "Something went wrong. The server's log has the cause.")) from None
