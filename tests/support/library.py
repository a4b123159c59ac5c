"""Uploads and a worker without the web server, for tests that must stop a document in mid-flight."""

import asyncio
from contextlib import asynccontextmanager

from sqlalchemy import func, select, text

from citewell.db.index_tables import Chunk
from citewell.db.knowledge_tables import Document
from citewell.files.store import FileStore
from citewell.ingestion.indexer import Indexer
from citewell.jobs.queue import JobQueue
from citewell.knowledge.documents import Documents
from tests.support.waiting import eventually


class WatchedEmbedder:
    """The real embedder, with a hook before each batch. It also stands in for the models that lend it."""

    def __init__(self, embedder):
        self._embedder = embedder
        self.name, self.dimensions, self.budget = embedder.name, embedder.dimensions, embedder.budget
        self.embedded = []
        self.before_batch = None

    async def embedder(self, choice=None, dimensions=None):
        return self

    def keep_embedders(self, choices):
        pass

    async def embed_passages(self, texts):
        if self.before_batch:
            await self.before_batch(texts)
        self.embedded += texts
        return await self._embedder.embed_passages(texts)

    def hold(self, word):
        """Stops at a batch that holds the word. Gives the events `reached` and `release`."""
        reached, release = asyncio.Event(), asyncio.Event()

        async def wait(texts):
            if any(word in text for text in texts):
                reached.set()
                await release.wait()

        self.before_batch = wait
        return reached, release


class Library:
    def __init__(self, database, folder, embedder, parsers):
        self.database = database
        self.folder = folder
        self.model = WatchedEmbedder(embedder)
        self.queue = JobQueue(database)
        files = FileStore(None, folder)
        self.documents = Documents(database, files, self.queue)
        self.indexer = Indexer(database, files, self.queue, self.model, parsers)

    async def work(self):
        await self.queue.run({"ingest": self.indexer.ingest, "discard-file": self.documents.discard_file})

    @asynccontextmanager
    async def working(self):
        worker = asyncio.create_task(self.work())
        try:
            yield
        finally:
            worker.cancel()
            await asyncio.wait([worker])

    async def add(self, name, content):
        return await self.documents.add("Public", name, content.encode() if isinstance(content, str) else content)

    async def run_job(self, upload):
        """As the queue would, without its pause between tries."""
        await self.indexer.ingest({"document": str(upload.id), "version": upload.version})
        return await self.row(upload)

    async def ingest(self, name, content):
        return await self.run_job(await self.add(name, content))

    async def row(self, upload):
        async with self.database.session() as session:
            return await session.get(Document, upload.id)

    async def finished(self, upload):
        async def probe():
            row = await self.row(upload)
            return row if row.status in ("ready", "failed") else None

        return await eventually(probe)

    async def idle(self):
        async def probe():
            async with self.database.session() as session:
                return not await session.scalar(select(func.count()).select_from(text("pgqueuer")))

        await eventually(probe)

    async def texts(self):
        async with self.database.session() as session:
            return list(await session.scalars(select(Chunk.text).order_by(Chunk.document_id, Chunk.position)))

    def stored_files(self):
        return sorted(path.read_bytes() for path in self.folder.rglob("*") if path.is_file())
