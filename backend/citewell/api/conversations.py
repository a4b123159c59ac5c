"""A caller's own conversations."""

from uuid import UUID

from litestar import Controller, delete, get, patch
from litestar.params import FromPath, JSONBody

from citewell.api.access import GUESTS
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.runs.conversations import ConversationInfo
from citewell.runs.records import Message


class ConversationChange(Shape, frozen=True):
    title: str


class ConversationSummary(Shape, frozen=True):
    summary: str | None
    """Of the turns that a chat model no longer reads word for word."""


class ConversationController(Controller):
    path = "/chat/conversations"
    tags = ("Chat",)
    opt = GUESTS

    @get(operation_id="listConversations")
    async def page(self, backend: TheBackend, caller: TheCaller, window: TheWindow) -> Page[ConversationInfo]:
        return await backend.conversations.page(caller, window)

    @get("/{id:uuid}", operation_id="getConversation")
    async def one(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> ConversationInfo:
        return await backend.conversations.get(caller, id)

    @patch("/{id:uuid}", operation_id="renameConversation")
    async def rename(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[ConversationChange]
    ) -> ConversationInfo:
        return await backend.conversations.rename(caller, id, data.title)

    @delete("/{id:uuid}", operation_id="deleteConversation")
    async def remove(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> None:
        await backend.conversations.delete(caller, id)

    @get("/{id:uuid}/summary", operation_id="getSummary")
    async def summary(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> ConversationSummary:
        await backend.conversations.get(caller, id)
        return ConversationSummary(await backend.memory.summary(id, caller))

    @get("/{id:uuid}/messages", operation_id="listMessages")
    async def messages(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], window: TheWindow
    ) -> Page[Message]:
        """Newest first."""
        await backend.conversations.get(caller, id)
        return await backend.records.messages(caller, id, window)
