"""The "ingest" job: parse, embed, publish."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, nullcontext, suppress
from contextvars import Context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from uuid import UUID

import numpy as np
from sqlalchemy import func
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import NotFoundError, UnreadableDocumentError
from citewell.core.observing import note
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Document
from citewell.db.outages import explain
from citewell.files.store import FileStore
from citewell.ingestion.parser_messages import CHUNKS_FILE, UPLOAD_FILE, Parsed
from citewell.ingestion.parsers import Parsers
from citewell.ingestion.spool import Spool
from citewell.ingestion.ticket import SupersededError, Ticket
from citewell.jobs.queue import JobQueue
from citewell.knowledge import generations, index
from citewell.knowledge.generations import Space
from citewell.knowledge.terms import passage_text
from citewell.models.protocols import Embedder, TokenBudget, Vectors
from citewell.models.registry import Models

MAX_ATTEMPTS = 4
"""That end in a crash of the reader."""
MAX_STARTS = 20
"""A worker that dies was seldom killed by the file, which is read in another process. So that counts for less."""
_SUSPECT_AFTER = 2
_BATCH = 32
_PARSED, _EMBEDDED = 0.1, 0.95
_PAUSE_SECONDS = 1

Follower = Callable[[AsyncSession, Document], Awaitable[None]]
"""Called in the transaction that publishes a version."""

logger = logging.getLogger(__name__)


class Indexer:
    def __init__(
        self,
        database: Database,
        files: FileStore,
        queue: JobQueue,
        models: Models,
        parsers: Parsers,
        followers: Sequence[Follower] = (),
    ) -> None:
        self._followers = followers
        self._database = database
        self._files = files
        self._queue = queue
        self._models = models
        self._parsers = parsers
        self._suspects_turn = asyncio.Lock()
        self._index_changed = asyncio.Event()
        self._upkeep: asyncio.Task[None] | None = None

    async def ingest(self, payload: dict[str, Any]) -> None:
        """Returns once the version is ready, failed or superseded. If it raises, the queue runs it again."""
        ticket = Ticket(self._database, UUID(payload["document"]), payload["version"])
        with suppress(SupersededError):
            # Files that were there when a worker died take turns, so that only the one to blame runs out of tries.
            async with self._suspects_turn if await ticket.attempts() >= _SUSPECT_AFTER else nullcontext():
                await self._attempt(ticket)

    async def close(self) -> None:
        if self._upkeep:
            self._upkeep.cancel()
            await asyncio.wait([self._upkeep])

    async def _attempt(self, ticket: Ticket) -> None:
        document = await ticket.start()
        if document.attempts > MAX_STARTS:
            await ticket.fail(
                f"Reading {document.name} crashed again and again. It may be damaged or too large for this "
                "machine. Save it again or split it, and upload that."
            )
            return
        async with _weighing_failures(ticket):
            try:
                await self._index(ticket, document)
            except (UnreadableDocumentError, NotFoundError) as error:
                await ticket.fail(str(error))

    async def _index(self, ticket: Ticket, document: Document) -> None:
        space = await self._space()
        async with self._parsed(document, space.embedder.budget) as (parsed, chunks):
            while not await self._publish(ticket, parsed, chunks, space):
                space = await self._space()
        note("document", "ready")
        self._index_changed.set()
        self._upkeep = self._upkeep or asyncio.create_task(self._keep_up(), context=Context())

    async def _publish(self, ticket: Ticket, parsed: Parsed, chunks: Spool, space: Space) -> bool:
        """False if the index switched to another model meanwhile."""
        vectors = await self._embed(ticket, chunks, space.generation.id, space.embedder)
        async with self._database.begin() as session:
            await generations.hold_off_switch(session)
            if not await generations.is_active(session, space.generation):
                return False
            document = await ticket.lock(session)
            for follow in self._followers:
                await follow(session, document)
            await index.replace_chunks(session, document.id, space.generation.id, chunks, vectors)
            if document.live_file_key not in (None, document.file_key):
                await self._queue.enqueue(session, "discard-file", {"keys": [document.live_file_key]})
            _mark_live(document, parsed)
        return True

    async def _space(self) -> Space:
        while (space := await generations.active_space(self._database, self._models)) is None:
            default = await self._models.embedder()
            async with self._database.begin() as session:
                await generations.hold_off_switch(session)
                await index.ensure_generation(session, default.name, default.dimensions)
        return space

    @asynccontextmanager
    async def _parsed(self, document: Document, budget: TokenBudget) -> AsyncIterator[tuple[Parsed, Spool]]:
        with ExitStack() as stack:
            # The chunks are read from an open file whose folder has gone, so a killed worker leaves nothing behind.
            with TemporaryDirectory(prefix="citewell-", ignore_cleanup_errors=True) as temporary:
                folder = Path(temporary)
                await self._files.download(document.file_key, folder / UPLOAD_FILE)
                parsed = await self._parsers.parse(document.name, folder, budget)
                file = stack.enter_context((folder / CHUNKS_FILE).open("rb"))
            yield parsed, Spool(file, parsed.line_sizes)

    async def _embed(
        self, ticket: Ticket, chunks: Sequence[index.NewChunk], generation_id: int, embedder: Embedder
    ) -> Vectors:
        async with self._database.session() as session:
            known = await index.known_vectors(session, ticket.document_id, generation_id)
        # Half precision is what the index stores.
        vectors = np.empty((len(chunks), embedder.dimensions), dtype=np.float16)
        for start in range(0, len(chunks), _BATCH):
            # Also where the work stops, if the document has been deleted or replaced.
            await ticket.report(_PARSED + (_EMBEDDED - _PARSED) * start / len(chunks))
            new: dict[int, str] = {}
            for position, chunk in enumerate(chunks[start : start + _BATCH], start):
                if (vector := known.get(index.content_hash(chunk.heading, chunk.text))) is None:
                    new[position] = passage_text(chunk.heading, chunk.text)
                else:
                    vectors[position] = vector
            if new:
                vectors[list(new)] = await embedder.embed_passages(list(new.values()))
        return cast(Vectors, vectors)

    async def _keep_up(self) -> None:
        """Apart from the jobs, because building an index can take minutes."""
        while await self._index_changed.wait():
            self._index_changed.clear()
            try:
                await index.maintain(self._database)
            except Exception as error:
                logger.warning("Index upkeep failed, and runs again after the next document: %r", error)
            await asyncio.sleep(_PAUSE_SECONDS)


def _mark_live(document: Document, parsed: Parsed) -> None:
    document.status, document.progress, document.error = "ready", 1.0, None
    document.live_version = document.version
    document.live_file_key = document.file_key
    document.live_sha256 = document.sha256
    document.warning = " ".join(parsed.warnings) or None
    document.page_count = parsed.page_count
    document.chunk_count = len(parsed.line_sizes)
    document.updated_at = func.now()


@asynccontextmanager
async def _weighing_failures(ticket: Ticket) -> AsyncIterator[None]:
    try:
        yield
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.wait_for(ticket.hand_back(), _PAUSE_SECONDS * 2)
        raise
    except Exception as error:
        if _is_outage(error):
            known = explain(error)
            await _hand_back_when_possible(ticket, f"Waiting to try again. {known}" if known else None)
        elif not isinstance(error, SupersededError):
            await ticket.blame(MAX_STARTS // MAX_ATTEMPTS - 1)
        raise


async def _hand_back_when_possible(ticket: Ticket, reason: str | None) -> None:
    """The outage may be the database's own."""
    while True:
        try:
            return await ticket.hand_back(reason)
        except Exception as error:
            if not _is_outage(error):
                raise
            await asyncio.sleep(_PAUSE_SECONDS)


def _is_outage(error: Exception) -> bool:
    return isinstance(error, OSError) or explain(error) is not None
