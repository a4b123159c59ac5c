from uuid import uuid4

import numpy as np
import pytest
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from citewell.core.secrets import SecretBox
from citewell.core.settings import Settings
from citewell.db.knowledge_tables import Collection, Document
from citewell.knowledge import index
from citewell.knowledge.access import AccessScope
from citewell.knowledge.terms import index_terms
from citewell.models.choices import ModelChoices
from citewell.models.registry import Models
from citewell.retrieval.evidence import Turn
from citewell.retrieval.retriever import Retriever


class Shelf:
    """Writes passages straight into the index, as the indexer does after parsing."""

    def __init__(self, database):
        self.database = database

    async def add(self, texts, vectors=None, *, name=None, visibility="public", group_ids=None, model="made-up"):
        async with self.database.begin() as session:
            collection = insert(Collection).values(name=visibility, visibility=visibility)
            await session.execute(collection.on_conflict_do_nothing())
            document = Document(
                collection_id=await session.scalar(select(Collection.id).where(Collection.name == visibility)),
                name=name or uuid4().hex,
                group_ids=group_ids,
                file_key="",
                sha256="",
                size=0,
                status="ready",
                live_version=1,
                chunk_count=len(texts),
            )
            session.add(document)
            vectors = np.ones((len(texts), 1)) if vectors is None else vectors
            generation = await index.ensure_generation(session, model, vectors.shape[1])
        async with self.database.begin() as session:
            chunks = [index.NewChunk((), None, text, index_terms(text)) for text in texts]
            await index.replace_chunks(session, document.id, generation.id, chunks, vectors)
        return document.id


class Asker:
    """One conversation with the retriever, on the real models."""

    def __init__(self, shelf, models):
        self.shelf, self.models = shelf, models
        self.earlier, self.events = [], []

    async def add(self, texts, **options):
        embedder = await self.models.embedder()
        return await self.shelf.add(texts, await embedder.embed_passages(texts), model=embedder.name, **options)

    async def find(self, question, *, scope=None, limit=None, **settings):
        self.events.clear()
        return await Retriever(self.shelf.database, self.models).find(
            question,
            earlier=self.earlier,
            scope=scope or AccessScope(),
            settings=Settings(**settings),
            emit=self.events.append,
            limit=limit,
        )

    async def converse(self, question):
        evidence = await self.find(question)
        self.earlier.append(Turn(evidence.query.asked, evidence.query.text))
        return evidence.hits[0].text


@pytest.fixture
def shelf(database):
    return Shelf(database)


@pytest.fixture
def asker(shelf, models, config):
    return Asker(shelf, Models(models, ModelChoices(shelf.database, SecretBox(config))))
