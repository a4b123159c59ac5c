"""What a backup says of itself. Every later release must read this: add fields with defaults, and change none."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import msgspec

from citewell.backup.catalog import known_revisions
from citewell.core.errors import InvalidInputError
from citewell.core.shapes import Shape
from citewell.files.archive import ArchiveReader

MANIFEST = "manifest.json"
FORMAT = "citewell-backup"
VERSION = 1

_MAX_LIST_BYTES = 2**30
_LONGEST_NAME = 255


class TableCopy(Shape, frozen=True):
    member: str
    """In the binary format of COPY."""
    columns: dict[str, str]
    """Each one's type, in the order of the copy."""
    rows: int


class Manifest(Shape, frozen=True):
    format: str
    version: int
    created_at: datetime
    release: str
    revision: str
    tables: dict[str, TableCopy]
    sequences: dict[str, int]
    files: dict[str, str]
    """The member for each key of the file store."""
    databases: dict[str, str]
    """The member for each path below the home's `databases`."""
    secret_key: str | None = None
    tools_file: str | None = None
    secrets: tuple[str, ...] = ()
    """What the saved secrets are for."""
    lacks: tuple[str, ...] = ()
    """What should have gone in and could not, as sentences."""

    @property
    def members(self) -> list[str]:
        optional = filter(None, (self.secret_key, self.tools_file))
        return [
            *(each.member for each in self.tables.values()),
            *self.files.values(),
            *self.databases.values(),
            *optional,
        ]


@contextmanager
def verified(path: Path) -> Iterator[tuple[ArchiveReader, Manifest]]:
    """Every byte has been read and checked before this gives anything."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from error
    with file:
        if not file.seekable():
            raise InvalidInputError("A backup is read twice, so it cannot come from a pipe. Save it to a file first.")
        archive = ArchiveReader(file, str(path), max_directory_bytes=_MAX_LIST_BYTES)
        archive.verify()
        manifest = _read(archive)
        for member in [MANIFEST, *manifest.members]:
            if member not in archive.checksums:
                raise archive.damaged(f"{member} is missing")
        for name in [*manifest.files, *manifest.databases]:
            if not _stays_inside(name):
                raise InvalidInputError(f"{path} is refused: {name[:200]!r} in it is not a path within its folder.")
        yield archive, manifest


def _read(archive: ArchiveReader) -> Manifest:
    try:
        fields = json.loads(archive.read(MANIFEST, _MAX_LIST_BYTES)) if MANIFEST in archive.checksums else None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise InvalidInputError(
                f"{archive.label} was not made by `citewell backup`. "
                "If it is the export of one collection, use `citewell import`."
            )
        # Before the other fields, which a later version may have changed.
        if fields.get("version") != VERSION or fields.get("revision") not in known_revisions():
            release, revision = (str(fields.get(name))[:40] for name in ("release", "revision"))
            raise InvalidInputError(
                f"{archive.label} was made by a newer Citewell ({release}, database revision {revision}). "
                "Upgrade Citewell, then restore it."
            )
        return msgspec.convert(fields, Manifest)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise archive.damaged(f"{MANIFEST} cannot be read: {error}") from error


def _stays_inside(name: str) -> bool:
    parts = name.encode(errors="surrogatepass").split(b"/")
    return all(part not in {b"", b".", b".."} and b"\0" not in part and len(part) <= _LONGEST_NAME for part in parts)
