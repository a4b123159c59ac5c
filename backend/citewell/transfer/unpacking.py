"""Reading a collection's archive, in which nothing is trusted. All of this blocks."""

import os
import re
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from citewell.accounts.groups import group_name
from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.files.archive import ArchiveReader
from citewell.knowledge.audiences import check_audience
from citewell.knowledge.documents import MAX_FILE_BYTES
from citewell.knowledge.index import NewChunk
from citewell.knowledge.names import collection_name, document_name
from citewell.knowledge.stems import DocumentTerms
from citewell.knowledge.terms import passage_text
from citewell.models.protocols import Vectors
from citewell.transfer import layout
from citewell.transfer.layout import DocumentRecord, Manifest, PassageRecord

Record = TypeVar("Record")

MAX_GROUPS = 10_000
MAX_TABLES_BYTES = 2**30
MAX_PASSAGE_CHARACTERS = 20_000
FREE_BYTES, MAX_GROWTH = 256 * 2**20, 50
"""Unzipped, an archive may take the first, and the second times its own size."""

_MANIFEST_BYTES = 2**20
_DOCUMENTS_BYTES = 128 * 2**20
_PASSAGE_BYTES = 128 * 2**10
_UNIT_TOLERANCE = 0.02
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")


class _Heading(msgspec.Struct):
    """What every version of the manifest begins with."""

    format: str
    version: int


@dataclass(frozen=True)
class Stretch:
    """Passages that follow one another in one document."""

    document: int
    first: int
    chunks: list[NewChunk]


@dataclass(frozen=True)
class Batch:
    stretches: list[Stretch]
    vectors: Vectors
    has_vector: NDArray[np.bool_]

    @property
    def chunks(self) -> list[NewChunk]:
        return [chunk for stretch in self.stretches for chunk in stretch.chunks]


class Unpacked:
    """Making one checks all that can be checked quickly. `archive.verify` and `batches` check the rest."""

    def __init__(self, file: IO[bytes], label: str) -> None:
        room = FREE_BYTES + MAX_GROWTH * file.seek(0, os.SEEK_END)
        self.archive = ArchiveReader(file, label)
        self.manifest = self._manifest()
        if (size := sum(self.archive.sizes.values())) > room:
            raise TooLargeError(
                f"{label} would grow to {size >> 20:,} MB, more than {MAX_GROWTH} times its size. "
                "If you trust it, unzip it and zip it again without compression."
            )
        self._check_size(layout.DOCUMENTS, _DOCUMENTS_BYTES)
        self.documents = self._documents()
        self.passage_count = sum(document.passages for document in self.documents)
        self._dimensions = self.manifest.embedding.dimensions if self.manifest.embedding else 0
        self._check_members()

    def batches(self, size: int) -> Generator[Batch]:
        """With search terms as this release makes them, so that those of no other are ever stored."""
        stretches: list[Stretch] = []
        with (
            closing(self.archive.lines(layout.PASSAGES, _PASSAGE_BYTES)) as lines,
            closing(self.archive.pieces(layout.VECTORS, size * self._dimensions * layout.COMPONENT.itemsize)) as pieces,
        ):
            count = 0
            for number, document in enumerate(self.documents):
                terms = DocumentTerms()
                for position in range(document.passages):
                    if not position or not stretches:
                        stretches.append(Stretch(number, position, []))
                    count += 1
                    stretches[-1].chunks.append(self._chunk(next(lines, b""), count, number, terms))
                    if count % size == 0 or count == self.passage_count:
                        yield self._batch(stretches, next(pieces, b""))
                        stretches = []
            if next(lines, b""):
                raise self.archive.damaged(f"{layout.PASSAGES} has more passages than its documents")

    def _manifest(self) -> Manifest:
        heading = None
        if layout.MANIFEST in self.archive.sizes:
            content = self.archive.read(layout.MANIFEST, _MANIFEST_BYTES)
            with suppress(ValueError, RecursionError):
                heading = msgspec.json.decode(content, type=_Heading)
        if heading is None or heading.format != layout.FORMAT:
            raise InvalidInputError(
                f"{self.archive.label} is not an exported collection. If it is a backup, use citewell restore."
            )
        if heading.version > layout.VERSION:
            raise InvalidInputError(
                f"{self.archive.label} comes from a newer Citewell: it has format {heading.version}, and this release "
                f"reads up to {layout.VERSION}. Upgrade Citewell here first."
            )
        manifest = self._decoded(content, Manifest, layout.MANIFEST)
        collection = manifest.collection
        try:
            check_audience(collection.visibility, collection.groups)
            return replace(manifest, collection=replace(collection, name=collection_name(collection.name)))
        except InvalidInputError as error:
            raise self.archive.damaged(f"{layout.MANIFEST}: {error}") from error

    def _documents(self) -> list[DocumentRecord]:
        documents: dict[str, DocumentRecord] = {}
        for number, line in enumerate(self.archive.lines(layout.DOCUMENTS, _DOCUMENTS_BYTES), 1):
            if number > layout.MAX_DOCUMENTS:
                raise TooLargeError(f"{self.archive.label} has more than {layout.MAX_DOCUMENTS:,} documents.")
            where = f"line {number} of {layout.DOCUMENTS}"
            document = self._decoded(line, DocumentRecord, where)
            try:
                document = _checked(document)
            except InvalidInputError as error:
                raise self.archive.damaged(f"{where}: {error}") from error
            if documents.setdefault(document.name, document) is not document:
                raise self.archive.damaged(f"two documents are named {document.name}")
        return list(documents.values())

    def _check_members(self) -> None:
        files = [version.file for each in self.documents for version in each.versions if version.file]
        tables = [source.tables for each in self.documents if (source := each.data_source) and source.tables]
        for names, limit in ((files, MAX_FILE_BYTES), (tables, MAX_TABLES_BYTES)):
            for name in names:
                self._check_size(name, limit)
        # Or one member could be stored any number of times.
        for name, count in Counter(files + tables).most_common(1):
            if count > 1:
                raise self.archive.damaged(f"{name} is named as the file of several documents")
        self._size(layout.PASSAGES)
        if self._size(layout.VECTORS) != self.passage_count * self._dimensions * layout.COMPONENT.itemsize:
            raise self.archive.damaged(f"{layout.VECTORS} does not have one vector for each passage")

    def _size(self, name: str) -> int:
        if name not in self.archive.sizes:
            raise self.archive.damaged(f"{name} is missing, or has no checksum")
        return self.archive.sizes[name]

    def _check_size(self, name: str, limit: int) -> None:
        if self._size(name) > limit:
            raise TooLargeError(f"{self.archive.label} is refused: {name[:200]} is larger than {limit >> 20:,} MB.")

    def groups(self, readers: Sequence[str]) -> list[str]:
        """The collection's readers, and all that its documents name."""
        audiences = [readers]
        for document in self.documents:
            audiences += [document.groups or (), document.data_source.groups if document.data_source else ()]
        names = list(islice(dict.fromkeys(name for groups in audiences for name in groups), MAX_GROUPS + 1))
        if len(names) > MAX_GROUPS:
            raise TooLargeError(f"{self.archive.label} names more than {MAX_GROUPS:,} groups.")
        try:
            return list({name.casefold(): name for name in map(group_name, names)}.values())
        except InvalidInputError as error:
            raise self.archive.damaged(str(error)) from error

    def _chunk(self, line: bytes, number: int, document: int, terms: DocumentTerms) -> NewChunk:
        where = f"line {number} of {layout.PASSAGES}"
        passage = self._decoded(line, PassageRecord, where)
        text = passage_text(passage.heading, passage.text)
        if passage.document != document:
            raise self.archive.damaged(f"{where} belongs to another document than {layout.DOCUMENTS} says")
        if not passage.text.strip() or len(text) > MAX_PASSAGE_CHARACTERS:
            raise self.archive.damaged(f"{where} is empty, or has more than {MAX_PASSAGE_CHARACTERS:,} characters")
        place = passage.location
        if not all(0 <= (each or 0) <= 10**9 for each in (place.slide, place.first_row, place.last_row)):
            raise self.archive.damaged(f"{where} names a slide or row that cannot exist")
        return NewChunk(tuple(passage.heading), passage.page, passage.text, terms.of(text), place)

    def _batch(self, stretches: list[Stretch], packed: bytes) -> Batch:
        count = sum(len(stretch.chunks) for stretch in stretches)
        vectors = np.frombuffer(packed, layout.COMPONENT).astype(np.float32).reshape(count, self._dimensions)
        lengths = np.linalg.norm(vectors, axis=1)
        # A longer vector would come first in the searches of every collection.
        if not ((lengths == 0) | (abs(lengths - 1) < _UNIT_TOLERANCE)).all():
            raise self.archive.damaged(f"{layout.VECTORS} has a vector that is not of unit length")
        return Batch(stretches, vectors, lengths > 0)

    def _decoded(self, content: bytes, kind: type[Record], where: str) -> Record:
        if b"\\u0000" in content and _NUL.search(content):
            raise self.archive.damaged(f"{where} holds a NUL character")
        try:
            return msgspec.json.decode(content, type=kind)
        except (ValueError, RecursionError) as error:
            raise self.archive.damaged(f"{where} cannot be read ({error})") from error


def _checked(document: DocumentRecord) -> DocumentRecord:
    live, upload, source = document.live, document.upload, document.data_source
    if not document.versions or (live and upload and upload.version <= live.version):
        raise InvalidInputError("its versions are missing or out of order")
    if not all(1970 <= moment.year < 9000 for moment in (document.created_at, document.updated_at)):
        raise InvalidInputError("its dates cannot be right")
    if source:
        check_audience(source.visibility, source.groups)
        if not live:
            raise InvalidInputError("it is a data source, and has no version in service")
    return replace(document, name=document_name(document.name))
