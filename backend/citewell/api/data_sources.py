"""Managing data sources."""

from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, patch, post, put
from litestar.params import FromPath, JSONBody
from msgspec import Meta

from citewell.api.access import ADMINS
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.business_data.connections import ConnectionTrial
from citewell.business_data.notes import Notes
from citewell.business_data.overview import DataSourceDetail, DataSourceInfo
from citewell.business_data.policy import Policy
from citewell.business_data.queries import LoggedQuery, logged_queries
from citewell.core.notation import DateOrder, DecimalMark, Notation
from citewell.core.results import ResultTable
from citewell.core.shapes import Page, Shape


class DatabaseUrl(Shape, frozen=True):
    url: str


class NewDataSource(Shape, frozen=True):
    name: str
    url: str


class DataSourceChange(Shape, frozen=True):
    name: str | None = None
    url: str | None = None


class DocumentSource(Shape, frozen=True):
    document_id: UUID
    name: str | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None


class TrialQuery(Shape, frozen=True):
    sql: Annotated[str, Meta(max_length=20_000)]


class DataSourceController(Controller):
    path = "/admin/data-sources"
    tags = ("Data sources",)
    opt = ADMINS

    @get(operation_id="listDataSources")
    async def page(self, backend: TheBackend, window: TheWindow) -> Page[DataSourceInfo]:
        return await backend.connections.page(window)

    @post(operation_id="addDataSource")
    async def add(self, backend: TheBackend, data: JSONBody[NewDataSource]) -> DataSourceDetail:
        """Connects and reads the schema. Nothing can be queried until a policy is saved."""
        return await backend.connections.describe(await backend.connections.add(data.name, data.url))

    @post("/test", status_code=200, operation_id="testDatabaseUrl")
    async def test_url(self, backend: TheBackend, data: JSONBody[DatabaseUrl]) -> ConnectionTrial:
        """Saves nothing."""
        return await backend.connections.test_url(data.url)

    @post("/from-document", operation_id="addDocumentSource")
    async def from_document(self, backend: TheBackend, data: JSONBody[DocumentSource]) -> DataSourceDetail:
        """A CSV file or a workbook. One that is a source already is read again, and keeps its policy and notes."""
        notation = Notation(data.date_order, data.decimal_mark)
        source_id = await backend.spreadsheets.connect(data.document_id, name=data.name, notation=notation)
        return await backend.connections.describe(source_id)

    @get("/{id:uuid}", operation_id="getDataSource")
    async def one(self, backend: TheBackend, id: FromPath[UUID]) -> DataSourceDetail:
        return await backend.connections.describe(id)

    @patch("/{id:uuid}", operation_id="changeDataSource")
    async def change(
        self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[DataSourceChange]
    ) -> DataSourceDetail:
        await backend.connections.change(id, name=data.name, url=data.url)
        return await backend.connections.describe(id)

    @delete("/{id:uuid}", operation_id="deleteDataSource")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.connections.delete(id)

    @post("/{id:uuid}/test", status_code=200, operation_id="testDataSource")
    async def test(self, backend: TheBackend, id: FromPath[UUID]) -> ConnectionTrial:
        return await backend.connections.test(id)

    @post("/{id:uuid}/refresh", status_code=200, operation_id="refreshDataSource")
    async def refresh(self, backend: TheBackend, id: FromPath[UUID]) -> DataSourceDetail:
        """What is new stays hidden."""
        await backend.connections.refresh(id)
        return await backend.connections.describe(id)

    @put("/{id:uuid}/policy", operation_id="setDataPolicy")
    async def set_policy(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[Policy]) -> DataSourceDetail:
        await backend.connections.set_policy(id, data)
        return await backend.connections.describe(id)

    @put("/{id:uuid}/notes", operation_id="setDataNotes")
    async def set_notes(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[Notes]
    ) -> DataSourceDetail:
        """Replaces them all. New and changed entries are tried first."""
        await backend.connections.set_notes(id, data, caller)
        return await backend.connections.describe(id)

    @post("/{id:uuid}/query", status_code=200, operation_id="tryQuery")
    async def try_query(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[TrialQuery]
    ) -> ResultTable:
        """Under the policy, like anyone's."""
        return await backend.connections.try_query(id, caller, data.sql)

    @get("/{id:uuid}/queries", operation_id="listQueries")
    async def queries(self, backend: TheBackend, id: FromPath[UUID], window: TheWindow) -> Page[LoggedQuery]:
        """Newest first. They outlast the source."""
        return await logged_queries(backend.audit, id, window)
