"""Files for one run: read when they are handed in, kept as passages, and given to the run that first names the key."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import func, insert, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.rate_limits import subscriber
from citewell.core.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    TooLargeError,
    UnreadableDocumentError,
)
from citewell.core.shapes import Shape
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.plan_upload_tables import PlanUpload, UploadedPassage
from citewell.ingestion.formats import check_format
from citewell.ingestion.parser_messages import CHUNKS_FILE, UPLOAD_FILE, Parsed
from citewell.ingestion.parsers import ParserCrashedError, Parsers
from citewell.ingestion.spool import Spool
from citewell.knowledge.documents import MAX_FILE_BYTES, check_size
from citewell.knowledge.index import NewChunk
from citewell.knowledge.names import document_name
from citewell.knowledge.terms import passage_text
from citewell.models.registry import Models
from citewell.retrieval.enclosed import uploaded
from citewell.runs.callers import Caller

MAX_FILES = 20
MAX_BYTES = MAX_FILE_BYTES
MAX_PASSAGES = 3000
MAX_UNUSED = 50
KEPT_UNUSED = timedelta(hours=1)
_READING_AT_ONCE = 2


class UploadedFile(Shape, frozen=True):
    name: str
    size: int
    page_count: int | None
    warning: str | None
    """What could not be read."""


class UploadReceipt(Shape, frozen=True):
    upload_key: str
    expires_at: datetime
    """Unless a run has taken it by then."""
    files: list[UploadedFile]


class Uploads:
    def __init__(self, database: Database, parsers: Parsers, models: Models) -> None:
        self._database = database
        self._parsers = parsers
        self._models = models
        self._reading = asyncio.Semaphore(_READING_AT_ONCE)

    async def add(self, caller: Caller, files: Sequence[tuple[str, bytes]]) -> UploadReceipt:
        """All of them or none."""
        if caller.visitor:
            raise ForbiddenError("A widget may not upload files for a plan.")
        named = _checked(files)
        counted_for = str(caller.account.id) if caller.account else subscriber(caller.address or "local")
        await self._check_room(counted_for)
        upload_id, described, rows = uuid4(), list[UploadedFile](), list[dict[str, object]]()
        for name, data in named.items():
            parsed, chunks = await self._read(name, data, room=MAX_PASSAGES - len(rows))
            described.append(UploadedFile(name, len(data), parsed.page_count, " ".join(parsed.warnings) or None))
            rows += (_row(upload_id, name, chunk) for chunk in chunks)
        expires_at = datetime.now(UTC) + KEPT_UNUSED
        upload = {"id": upload_id, "uploader": _uploader(caller), "counted_for": counted_for, "expires_at": expires_at}
        async with self._database.begin() as session:
            await session.execute(insert(PlanUpload).values(upload))
            await session.execute(insert(UploadedPassage), rows)
        return UploadReceipt(str(upload_id), expires_at, described)

    async def claim(self, session: AsyncSession, caller: Caller, upload_key: str, run_id: UUID) -> None:
        """From now on the files last as long as that run."""
        upload = await session.get(PlanUpload, upload_id_of(upload_key), with_for_update=True)
        # A guest may have been given a key between the upload and the run.
        owners = {_uploader(caller)} if caller.account else {_uploader(caller), None}
        if upload is None or upload.uploader not in owners:
            raise _unknown_key()
        if upload.expires_at is None:
            raise ConflictError("Another run has taken those files. Upload them again for this one.")
        if upload.expires_at < datetime.now(UTC):
            raise _unknown_key()
        upload.run_id, upload.expires_at = run_id, None

    async def texts(self, upload_key: str | None) -> list[dict[str, str]]:
        """The value of `<<files>>`."""
        passages = await uploaded(self._database, upload_id_of(upload_key) if upload_key else None)
        files = []
        for name, hits in groupby((hit for hit, _ in passages), key=lambda hit: hit.document):
            sections = groupby(hits, key=lambda hit: hit.heading)
            parts = (passage_text(heading, "\n\n".join(hit.text for hit in section)) for heading, section in sections)
            files.append({"name": name, "text": "\n\n".join(parts)})
        return files

    async def _check_room(self, counted_for: str) -> None:
        unused = select(func.count()).where(PlanUpload.counted_for == counted_for, PlanUpload.expires_at > func.now())
        async with self._database.session() as session:
            if (await session.scalar(unused) or 0) >= MAX_UNUSED:
                raise ConflictError(
                    f"You have {MAX_UNUSED} uploads that no run has taken. Use them, or wait an hour until they expire."
                )

    async def _read(self, name: str, data: bytes, *, room: int) -> tuple[Parsed, list[NewChunk]]:
        budget = await self._models.default_budget()
        async with self._reading:
            with TemporaryDirectory(prefix="citewell-", ignore_cleanup_errors=True) as temporary:
                folder = Path(temporary)
                await asyncio.to_thread((folder / UPLOAD_FILE).write_bytes, data)
                try:
                    parsed = await self._parsers.parse(name, folder, budget)
                except ParserCrashedError as error:
                    raise UnreadableDocumentError(f"Reading {name} crashed. Save it again or split it.") from error
                if len(parsed.line_sizes) > room:
                    raise TooLargeError(
                        f"With {name} the files have over {MAX_PASSAGES:,} passages. Upload only the part that the "
                        "plan needs, or add it to the knowledge base."
                    )
                with (folder / CHUNKS_FILE).open("rb") as file:
                    return parsed, await asyncio.to_thread(list, Spool(file, parsed.line_sizes))


def upload_id_of(upload_key: str) -> UUID:
    try:
        return UUID(upload_key)
    except ValueError:
        raise _unknown_key() from None


def _checked(files: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    if not files:
        raise InvalidInputError("No file came with the request. Send each one in a multipart field named “files”.")
    if len(files) > MAX_FILES:
        raise TooLargeError(f"A run can have {MAX_FILES} files. Leave some out, or pack them into a ZIP.")
    named = [(document_name(name), data) for name, data in files]
    for name, data in named:
        check_format(name)
        check_size(name, len(data))
    if sum(len(data) for _, data in named) > MAX_BYTES:
        raise TooLargeError(f"Together the files are larger than {MAX_BYTES // 2**20} MB. Leave some out.")
    name, count = Counter(name for name, _ in named).most_common(1)[0]
    if count > 1:
        raise InvalidInputError(f"Two files are named {name}. Rename one, so that citations tell them apart.")
    return dict(named)


def _uploader(caller: Caller) -> str | None:
    return str(caller.account.id) if caller.account else caller.guest_key


def _row(upload_id: UUID, name: str, chunk: NewChunk) -> dict[str, object]:
    place = msgspec.to_builtins(chunk.location)
    return {
        "upload_id": upload_id,
        "file": name,
        "heading": [*map(storable, chunk.heading)],
        "page": chunk.page,
        "place": {key: storable(value) if isinstance(value, str) else value for key, value in place.items()},
        "text": storable(chunk.text),
        "terms": "\n".join(chunk.terms),
    }


def _unknown_key() -> NotFoundError:
    return NotFoundError("That upload key is wrong, has expired or is someone else's. Upload the files again.")
