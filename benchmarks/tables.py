"""An embedded database without a server, for benchmarks that write passages straight to its tables."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID, uuid4

import numpy as np
from sqlalchemy import insert, text

from citewell.core.config import Config
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Document
from citewell.db.migrate import migrate
from citewell.embedded.services import running_database
from citewell.knowledge import index, postings
from citewell.models.protocols import Vectors


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="citewell-benchmark-") as folder:
        # Under root, PostgreSQL runs as another user, who must be able to pass through.
        Path(folder).chmod(0o755)
        yield Path(folder)


@asynccontextmanager
async def database_in(home: Path) -> AsyncIterator[Database]:
    with running_database(Config(home=home, database_url=None, redis_url=None)) as url:
        database = Database(url)
        try:
            await migrate(database)
            yield database
        finally:
            await database.close()


async def write(
    database: Database,
    generation_id: int,
    collection_ids: Sequence[UUID],
    chunks: Sequence[index.NewChunk],
    vectors: Vectors,
    *,
    first_id: int = 0,
) -> list[UUID]:
    """Shares the chunks out evenly, to one new document for each entry of `collection_ids`. Returns the documents."""
    size, ids = len(chunks) // len(collection_ids), range(first_id, first_id + len(chunks))
    documents = {uuid4(): collection_id for collection_id in collection_ids}
    stored = {"file_key": "", "sha256": "", "size": 0, "status": "ready", "live_version": 1, "chunk_count": size}
    shares = (slice(start, start + size) for start in range(0, len(chunks), size))
    async with database.begin() as session:
        # These batches are far larger than a document.
        await session.execute(text("SET LOCAL work_mem = '256MB'"))
        rows = [{"id": id_, "name": str(id_), "collection_id": place, **stored} for id_, place in documents.items()]
        await session.execute(insert(Document), rows)
        await index.copy_chunks(
            session, ((id_, ids[share], chunks[share]) for id_, share in zip(documents, shares, strict=True))
        )
        await index.copy_vectors(session, generation_id, ids, vectors)
        await postings.settle(session)
    return list(documents)


def spread(seconds: Sequence[float]) -> str:
    return " / ".join(f"{each * 1000:.0f}" for each in np.percentile(seconds, [50, 95])) + " ms"
