"""Loading the sample handbook, shop and plan."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import exists, select

from citewell import demo
from citewell.api.backend import Backend
from citewell.business_data.notes import Notes
from citewell.business_data.policy import Policy
from citewell.business_data.schema import Measure
from citewell.core.errors import ConflictError
from citewell.db.plan_tables import PlanVersion
from citewell.demo import shop
from citewell.plans.yaml_files import from_yaml
from citewell.runs.callers import OPERATOR

_AUTHOR = "(demo)"
_MEASURES = [
    Measure("revenue", "order_lines", "unit_price * quantity", synonyms=["sales", "turnover"]),
    Measure("units sold", "order_lines", "quantity", synonyms=["units"]),
]


async def load_demo(backend: Backend) -> None:
    """Returns once it can be asked about. Needs a worker."""
    with suppress(ConflictError):
        await backend.collections.create(demo.COLLECTION, "public")
    added = [await backend.documents.add(demo.COLLECTION, name, data) for name, data in demo.documents()]
    if not (await backend.settings.read()).suggested_questions:
        await backend.settings.change({"suggestedQuestions": [*demo.QUESTIONS, *shop.QUESTIONS]})
    await load_shop(backend)
    await _load_plan(backend)
    async for _ in backend.catalog.watch([document.id for document in added]):
        pass


async def _load_plan(backend: Backend) -> None:
    """Known by its author, so that a later start adds no second one after it was renamed or deleted."""
    async with backend.database.session() as session:
        if await session.scalar(select(exists().where(PlanVersion.author == _AUTHOR))):
            return
    with suppress(ConflictError):
        await backend.plan_editing.create(from_yaml(demo.plan()), _AUTHOR)


async def load_shop(backend: Backend) -> None:
    """A later start brings the orders up to date, and leaves the policy and notes as the admin has made them."""
    await asyncio.to_thread(shop.write_shop, backend.config.databases_folder / shop.FILE, datetime.now(UTC).date())
    with suppress(ConflictError):
        source_id = await backend.connections.add(shop.NAME, f"sqlite:///{shop.FILE}")
        tables = [table.name for table in (await backend.connections.describe(source_id)).tables]
        await backend.connections.set_policy(source_id, Policy(tables, visibility="public"))
        await backend.connections.set_notes(source_id, Notes(measures=_MEASURES), OPERATOR)
