"""Setting widgets up, and what one needs before its first question."""

from uuid import UUID

from litestar import Controller, delete, get, post, put
from litestar.params import FromPath, FromQuery, JSONBody

from citewell.api.access import ADMINS, GUESTS, AnyRequest
from citewell.api.dependencies import TheBackend, TheWindow
from citewell.assistant.assistant import MAX_QUESTION_LENGTH
from citewell.core.shapes import Page, Shape
from citewell.widgets.store import WidgetForm, WidgetInfo, WidgetWithSecret


class WidgetOpening(Shape, frozen=True):
    name: str
    max_question_length: int


@get("/widget", opt=GUESTS, tags=["Widgets"], operation_id="openWidget")
async def open_widget(request: AnyRequest, widget: FromQuery[UUID]) -> WidgetOpening:
    """The guard has found the widget by then, and admitted the site and the visitor."""
    return WidgetOpening(request.state.widget_name, MAX_QUESTION_LENGTH)


class WidgetController(Controller):
    path = "/admin/widgets"
    tags = ("Widgets",)
    opt = ADMINS

    @get(operation_id="listWidgets")
    async def page(
        self, backend: TheBackend, window: TheWindow, search: FromQuery[str | None] = None
    ) -> Page[WidgetInfo]:
        return await backend.widgets.page(window, search=search)

    @post(operation_id="createWidget")
    async def create(self, backend: TheBackend, data: JSONBody[WidgetForm]) -> WidgetWithSecret:
        """The secret is given this once."""
        return await backend.widgets.create(data)

    @put("/{id:uuid}", operation_id="changeWidget")
    async def change(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[WidgetForm]) -> WidgetInfo:
        return await backend.widgets.change(id, data)

    @post("/{id:uuid}/secret", status_code=200, operation_id="rotateWidgetSecret")
    async def rotate_secret(self, backend: TheBackend, id: FromPath[UUID]) -> WidgetWithSecret:
        """Tokens signed with the old secret stop working at once."""
        return await backend.widgets.rotate_secret(id)

    @delete("/{id:uuid}", operation_id="deleteWidget")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.widgets.delete(id)
