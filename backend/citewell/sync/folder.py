"""A folder on the server, under one of the roots that the operator allows."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from citewell.core.errors import InvalidInputError
from citewell.knowledge.documents import MAX_FILE_BYTES
from citewell.sync.listing import Entry, Listing, SourceError, is_hidden


class Folder:
    def __init__(self, location: str, roots: Sequence[Path]) -> None:
        if not roots:
            raise InvalidInputError("This server lets no folder be followed. Its operator can set CITEWELL_SYNC_ROOTS.")
        self.identity = str(Path(location))
        self._path = Path(os.path.realpath(location))
        if not location.startswith("/") or not any(self._path.is_relative_to(os.path.realpath(root)) for root in roots):
            raise InvalidInputError(f"Give the full path of a folder in {' or '.join(map(str, roots))}.")

    async def listing(self) -> Listing:
        return await asyncio.to_thread(self._walk)

    async def read(self, entry: Entry) -> bytes:
        return await asyncio.to_thread(self._read, entry.path)

    def _walk(self) -> Listing:
        listing, folders = Listing(), [""]
        while folders:
            folder = folders.pop()
            try:
                with _opened(self._path / folder, os.O_DIRECTORY) as descriptor, os.scandir(descriptor) as children:
                    for child in (child for child in children if not is_hidden(child.name)):
                        path = folder + child.name
                        if child.is_dir(follow_symlinks=False):
                            folders.append(f"{path}/")
                        else:
                            _note(listing, path, child)
            except OSError as error:
                if not folder:
                    raise SourceError(f"The folder cannot be opened: {error.strerror}.") from error
                listing.unreadable[folder] = f"It cannot be opened: {error.strerror}."
        return listing

    def _read(self, path: str) -> bytes:
        try:
            with _opened(self._path / path, os.O_NONBLOCK) as descriptor, open(descriptor, "rb", closefd=False) as file:
                return file.read(MAX_FILE_BYTES + 1) or b""
        except OSError as error:
            raise SourceError(f"It cannot be opened: {error.strerror}.") from error


def _note(listing: Listing, path: str, child: os.DirEntry[str]) -> None:
    if not child.is_file(follow_symlinks=False):
        listing.passed_over[path] = "Links are not followed." if child.is_symlink() else "It is not a regular file."
        return
    try:
        facts = child.stat(follow_symlinks=False)
    except OSError as error:
        listing.unreadable[path] = f"It cannot be opened: {error.strerror}."
    else:
        # Copying tools keep the modification time, but cannot keep the change time.
        listing.add(Entry(path, facts.st_size, f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"))


@contextmanager
def _opened(path: Path, flags: int) -> Iterator[int]:
    """Part by part, so that not even a link that was made after the listing leads out of the roots."""
    with ExitStack() as stack:
        descriptor = None
        for part in path.parent.parts:
            descriptor = os.open(part, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=descriptor)
            stack.callback(os.close, descriptor)
        descriptor = os.open(path.name or ".", os.O_RDONLY | os.O_NOFOLLOW | flags, dir_fd=descriptor)
        stack.callback(os.close, descriptor)
        yield descriptor
