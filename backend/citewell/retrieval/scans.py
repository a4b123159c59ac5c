"""What both search channels do before they scan the index."""

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.knowledge_tables import Document
from citewell.knowledge.access import AccessScope


async def begin_scan(session: AsyncSession, scope: AccessScope) -> int:
    """Tune the planner for this transaction, and return how many chunks the scope shows."""
    visible = select(func.coalesce(func.sum(Document.chunk_count), 0)).where(scope.shows_document())
    count = await session.scalar(
        select(
            visible.scalar_subquery(),
            # The best plan depends on how rare the terms are and how much the scope hides.
            func.set_config("plan_cache_mode", "force_custom_plan", True),
            # Compiling, or starting workers, takes longer than the scan.
            func.set_config("jit", "off", True),
            func.set_config("max_parallel_workers_per_gather", "0", True),
        )
    )
    return int(count or 0)
