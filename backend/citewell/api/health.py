"""Whether this replica can answer questions."""

from litestar import get
from sqlalchemy import select

from citewell.api.access import OPEN
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.core.shapes import Shape


class Health(Shape, frozen=True):
    status: str


@get("/health", opt=OPEN, tags=["Operations"], operation_id="getHealth")
async def health(backend: TheBackend) -> Health:
    """503, naming the service, while the database or Redis is down. The models load before the port opens."""
    return await check_health(backend)


async def check_health(backend: Backend) -> Health:
    async with backend.database.session() as session:
        await session.execute(select(1))
    await backend.redis.ping()
    return Health("ok")
