"""ZIP archives with a checksum for each member, listed as `sha256sum -c` reads them. All of this blocks."""

import hashlib
import os
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp
from typing import IO, Any, Self, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from citewell.core.disk import sync_folder
from citewell.core.errors import ConflictError, InvalidInputError, TooLargeError, UnavailableError

CHECKSUMS = "SHA256SUMS"
MAX_DIRECTORY_BYTES = 32 * 2**20
"""Of the list of members, which is held in memory at many times this size."""

_PIECE = 2**20
_CHECKSUM_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")
_OUTSIDE = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")
_ENCRYPTED = 0x1
# What zipfile lets through from damaged headers, besides its own error.
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError, OSError)


@contextmanager
def whole_file(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    """The path gets all that is written or nothing, and only its owner may read it."""

    def check_free() -> None:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise ConflictError(f"{path} is a link, a pipe or a device, which this would replace. Name a plain file.")
        if not replace and os.path.lexists(path):
            raise ConflictError(f"{path} exists already. Choose another name, or add --force to replace it.")

    check_free()
    partial = None
    try:
        descriptor, partial = mkstemp(prefix=f".{path.name[:50]}.", suffix=".partial", dir=path.parent)
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        check_free()
        Path(partial).replace(path)
        sync_folder(path.parent)
    except OSError as error:
        raise UnavailableError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        if partial:
            Path(partial).unlink(missing_ok=True)


class Member:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.digest = hashlib.sha256()

    def write(self, data: bytes) -> None:
        self.digest.update(data)
        self._file.write(data)


class ArchiveWriter:
    """The file need not be seekable. After an error it gets no checksums, so it cannot pass for whole."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)
        self._checksums: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            with suppress(OSError, ValueError):
                self._zip.close()
            return
        with self._zip:
            self._zip.writestr(CHECKSUMS, "".join(self._checksums))

    @contextmanager
    def member(self, name: str) -> Iterator[Member]:
        """One at a time."""
        with self._zip.open(name, "w", force_zip64=True) as file:
            yield (member := Member(file))
        self._checksums.append(f"{member.digest.hexdigest()}  {name}\n")

    def add(self, name: str, data: bytes) -> None:
        with self.member(name) as member:
            member.write(data)


class ArchiveReader:
    """For an archive from anywhere. A member's name never reaches the file system, and unlisted ones are not read."""

    def __init__(self, file: IO[bytes], label: str, *, max_directory_bytes: int = MAX_DIRECTORY_BYTES) -> None:
        self.label = label
        self._zip = self._opened(file, max_directory_bytes)
        self._entries = self._under_root(self._named_entries())
        self.checksums: dict[str, str] = {}
        for line in self.read(CHECKSUMS, 4 * max_directory_bytes).decode(errors="replace").splitlines():
            if not (listed := _CHECKSUM_LINE.fullmatch(line)):
                raise self.damaged(f"{CHECKSUMS} is not a list of checksums")
            self.checksums[listed[2]] = listed[1]
        self.sizes = {name: self._entry(name).file_size for name in self.checksums}
        """Unzipped. No member gives more than this."""

    def damaged(self, cause: str) -> InvalidInputError:
        return InvalidInputError(f"{self.label} is damaged or was changed: {cause[:300]}. Use another copy of it.")

    def verify(self) -> None:
        for name, checksum in self.checksums.items():
            digest, size = hashlib.sha256(), 0
            for piece in self.pieces(name):
                digest.update(piece)
                size += len(piece)
            if (digest.hexdigest(), size) != (checksum, self.sizes[name]):
                raise self.damaged(f"{name} does not match its checksum")

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Give each read a size: without one, a member that understates its own is inflated whole."""
        entry = self._entry(name)
        try:
            with self._zip.open(entry) as member:
                yield member
        except _DAMAGE as error:
            raise self.damaged(f"{name} cannot be unzipped") from error

    def pieces(self, name: str, size: int = _PIECE) -> Generator[bytes]:
        with self.open(name) as member:
            while piece := member.read(size):
                yield piece

    def lines(self, name: str, limit: int) -> Generator[bytes]:
        with self.open(name) as member:
            while line := member.readline(limit + 1):
                if len(line) > limit:
                    raise self.damaged(f"a line of {name} is longer than {limit:,} bytes")
                yield line

    def read(self, name: str, limit: int) -> bytes:
        if self._entry(name).file_size > limit:
            raise TooLargeError(f"{self.label} cannot be used: {name[:200]} is larger than {limit:,} bytes unzipped.")
        return b"".join(self.pieces(name))

    def _entry(self, name: str) -> ZipInfo:
        if (entry := self._entries.get(name)) is None:
            raise self.damaged(f"{name} is missing")
        if entry.flag_bits & _ENCRYPTED:
            raise InvalidInputError(f"{self.label} needs a password. Unzip it, and zip it again without one.")
        # zipfile inflates the other methods without a bound.
        if entry.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
            raise InvalidInputError(
                f"{self.label} was zipped with a method that Citewell does not read, such as Deflate64 or LZMA. "
                "Use the original archive, or zip it again with Deflate."
            )
        return entry

    def _opened(self, file: IO[bytes], max_directory_bytes: int) -> ZipFile:
        crowded = TooLargeError(f"{self.label} holds too many files: their list is over {max_directory_bytes:,} bytes.")
        try:
            return ZipFile(cast(IO[bytes], _BoundedReads(file, max_directory_bytes, crowded)))
        except _DAMAGE as error:
            file.seek(0)
            if file.read(2) == b"PK":
                raise InvalidInputError(f"{self.label} is cut short or damaged. Copy or download it again.") from error
            raise InvalidInputError(f"{self.label} is not a ZIP file, so Citewell did not make it.") from error

    def _named_entries(self) -> dict[str, ZipInfo]:
        entries: dict[str, ZipInfo] = {}
        for entry in self._zip.infolist():
            # Some of Windows' tools write backslashes.
            name = entry.filename.replace("\\", "/").removeprefix("./")
            if _OUTSIDE.search(name):
                raise InvalidInputError(f"{self.label} is refused: {name[:200]!r} in it leads out of its folder.")
            if entries.setdefault(name, entry) is not entry:
                raise self.damaged(f"it holds {name!r} twice")
        return entries

    def _under_root(self, entries: dict[str, ZipInfo]) -> dict[str, ZipInfo]:
        """Unzipped and zipped again, it has often moved into a folder."""
        roots = [name.removesuffix(CHECKSUMS) for name in entries if name.rpartition("/")[2] == CHECKSUMS]
        if len(roots) > 1:
            raise InvalidInputError(f"{self.label} holds several archives' folders. Zip each by itself.")
        if roots:
            return {name.removeprefix(roots[0]): entry for name, entry in entries.items() if name.startswith(roots[0])}
        if inner := next((name for name in entries if name.lower().endswith(".zip")), None):
            raise InvalidInputError(f"{self.label} holds another ZIP file, {inner[:200]!r}. Unzip it, and use that.")
        raise InvalidInputError(f"{self.label} has no {CHECKSUMS}, so it is not a whole archive made by Citewell.")


class _BoundedReads:
    """zipfile reads the list of members in one piece, whatever size the archive gives for it."""

    def __init__(self, file: IO[bytes], limit: int, refusal: Exception) -> None:
        self._file = file
        self._limit = limit
        self._refusal = refusal

    def read(self, size: int = -1) -> bytes:
        if size > self._limit:
            raise self._refusal
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
