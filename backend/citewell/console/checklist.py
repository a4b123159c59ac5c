"""What a new installation still has to do, worked out from what it holds."""

from typing import Literal

from sqlalchemy import exists, func, select
from sqlalchemy.dialects.postgresql import insert

from citewell.core.settings import Settings
from citewell.core.shapes import Shape
from citewell.db.account_tables import Setting, User
from citewell.db.connection import Database
from citewell.db.data_source_tables import DataSource
from citewell.db.knowledge_tables import Document
from citewell.db.log_tables import Logo, RunFigures

StepName = Literal["documents", "firstAnswer", "guestAccess", "users", "chatModel", "dataSource", "branding"]

_DISMISSED = "checklist.dismissed"
_REVIEWED = "checklist.guestAccessReviewed"


class Step(Shape, frozen=True):
    name: StepName
    done: bool
    optional: bool


class Checklist(Shape, frozen=True):
    steps: list[Step]
    dismissed: bool


class ChecklistChange(Shape, frozen=True, forbid_unknown_fields=True):
    dismissed: bool | None = None
    guest_access_reviewed: bool | None = None


async def read_checklist(database: Database, settings: Settings, *, has_chat_model: bool) -> Checklist:
    query = select(
        exists().where(Document.live_version.is_not(None)).label("documents"),
        exists().where(RunFigures.outcome == "answered").label("answer"),
        select(func.count() > 1).select_from(User).label("users"),
        exists(select(DataSource.id)).label("data"),
        exists(select(Logo.place)).label("logo"),
        select(Setting.value).where(Setting.key == _REVIEWED).label("reviewed"),
        select(Setting.value).where(Setting.key == _DISMISSED).label("dismissed"),
    )
    async with database.session() as session:
        has = (await session.execute(query)).one()
    steps = [
        Step("documents", has.documents, optional=False),
        Step("firstAnswer", has.answer, optional=False),
        Step("guestAccess", bool(has.reviewed) or not settings.guest_access, optional=False),
        Step("users", has.users, optional=False),
        Step("chatModel", has_chat_model, optional=True),
        Step("dataSource", has.data, optional=True),
        Step("branding", has.logo or settings.site_name != Settings().site_name, optional=True),
    ]
    return Checklist(steps, bool(has.dismissed))


async def change_checklist(database: Database, change: ChecklistChange) -> None:
    async with database.begin() as session:
        for key, value in ((_DISMISSED, change.dismissed), (_REVIEWED, change.guest_access_reviewed)):
            if value is not None:
                row = insert(Setting).values(key=key, value=value)
                await session.execute(row.on_conflict_do_update(index_elements=[Setting.key], set_={"value": value}))
