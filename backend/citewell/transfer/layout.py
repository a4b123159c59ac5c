"""What a collection's archive holds. Every later release must read this, so fields are only ever added.

A field that an older reader could not safely pass over, such as a new limit on access, needs a new VERSION.
"""

import hashlib
from datetime import datetime
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from citewell.business_data.notes import Notes
from citewell.business_data.policy import Grant
from citewell.core.answers import Place
from citewell.core.notation import Notation
from citewell.core.shapes import Shape
from citewell.db.index_tables import IndexGeneration
from citewell.db.knowledge_tables import Visibility
from citewell.knowledge.embedding import MAX_DIMENSIONS

FORMAT, VERSION = "citewell-collection", 1
MANIFEST, DOCUMENTS, PASSAGES, VECTORS = "manifest.json", "documents.jsonl", "passages.jsonl", "vectors.f16"
COMPONENT = np.dtype("<f2")
MAX_DOCUMENTS = 100_000

Count = Annotated[int, Meta(ge=0, le=10**9)]
Version = Annotated[int, Meta(ge=1, le=10**9)]
Moment = Annotated[datetime, Meta(tz=True)]
Groups = Annotated[list[str], Meta(max_length=1000)]


class Space(Shape, frozen=True):
    """The model that made the vectors."""

    provider: Annotated[str, Meta(max_length=500)]
    model: Annotated[str, Meta(max_length=5000)]
    dimensions: Annotated[int, Meta(ge=1, le=MAX_DIMENSIONS)]
    address_sha256: str | None
    """Enough to know a service again, without telling where it is."""

    @classmethod
    def of(cls, generation: IndexGeneration) -> Self:
        address = generation.base_url and hashlib.sha256(generation.base_url.encode()).hexdigest()
        return cls(generation.provider, generation.model, generation.dimensions, address)


class CollectionRecord(Shape, frozen=True):
    name: str
    visibility: Visibility
    groups: Groups


class Manifest(Shape, frozen=True):
    format: str
    version: int
    release: str
    exported_at: Moment
    collection: CollectionRecord
    embedding: Space | None
    """None if nothing had been indexed."""


class Live(Shape, frozen=True):
    """The version that is searched."""

    version: Version
    file: str | None
    """None if the file store had lost it."""
    passages: Count
    page_count: Count | None
    warning: str | None


class Upload(Shape, frozen=True):
    """A version that is not searched: it failed, or had yet to be read."""

    version: Version
    file: str | None
    failure: str | None


class SourceRecord(Shape, frozen=True):
    """A spreadsheet that is asked as data."""

    name: str
    visibility: Visibility
    groups: Groups
    tables: str | None
    policy: Grant | None
    notes: Notes
    notation: Notation
    warnings: list[str]


class WrittenRecord(Shape, frozen=True):
    questions: list[str]
    answer: str


class DocumentRecord(Shape, frozen=True):
    name: str
    groups: Groups | None
    """Required even where it is null, so that leaving it out cannot open a narrowed document."""
    created_at: Moment
    updated_at: Moment
    live: Live | None
    upload: Upload | None = None
    synced: bool = False
    data_source: SourceRecord | None = None
    written_answer: WrittenRecord | None = None

    @property
    def passages(self) -> int:
        return self.live.passages if self.live else 0

    @property
    def versions(self) -> list[Live | Upload]:
        return [each for each in (self.live, self.upload) if each]


class PassageRecord(Shape, frozen=True):
    document: Count
    """The line of its document, counted from 0."""
    heading: list[str]
    page: Count | None
    location: Place
    text: str
