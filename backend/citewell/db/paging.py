"""One page of a query, with the size of the whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVarTuple

from sqlalchemy import Row, Select, func, select
from sqlalchemy.ext.asyncio import AsyncSession

Columns = TypeVarTuple("Columns")


@dataclass(frozen=True)
class Window:
    limit: int = 100
    offset: int = 0


async def fetch_page(
    session: AsyncSession, query: Select[*Columns], window: Window
) -> tuple[Sequence[Row[*Columns]], int]:
    rows = await session.execute(query.limit(window.limit).offset(window.offset))
    total = await session.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
    return rows.all(), total or 0
