"""The SQLite files in the home's `databases`, which other programs may be writing to."""

import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell.core.text import storable
from citewell.files.archive import ArchiveWriter

SIDE_FILES = ("-wal", "-shm", "-journal")

_HEADER = b"SQLite format 3\0"
_LOCKED_SECONDS = 60
_PIECE = 2**20


class _LeftOutError(Exception):
    pass


def copy_databases(folder: Path, archive: ArchiveWriter, scratch: Path) -> tuple[dict[str, str], list[str]]:
    """The member for each path, and why any were left out."""
    members: dict[str, str] = {}
    lacks = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or _is_side_file(path):
            continue
        with TemporaryDirectory(prefix=".citewell-", dir=scratch) as private:
            try:
                _check(path, folder, name)
                _copy(path, copy := Path(private, "copy"))
            except _LeftOutError as error:
                lacks.append(f"databases/{storable(name)} is left out: {error}.")
                continue
            members[name] = f"databases/{len(members) + 1}-{re.sub(r'[^A-Za-z0-9._-]', '_', path.name)}"
            with archive.member(members[name]) as member, copy.open("rb") as file:
                while piece := file.read(_PIECE):
                    member.write(piece)
    return members, lacks


def _is_side_file(path: Path) -> bool:
    return any(path.name.endswith(ending) and Path(str(path).removesuffix(ending)).is_file() for ending in SIDE_FILES)


def _check(path: Path, folder: Path, name: str) -> None:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise _LeftOutError("it is a link that leads out of the folder")
    if storable(name) != name:
        raise _LeftOutError("its name is not UTF-8")
    try:
        with path.open("rb") as file:
            if file.read(len(_HEADER)) != _HEADER:
                raise _LeftOutError("it is not a SQLite file")
    except OSError as error:
        raise _LeftOutError(f"it cannot be read ({error.strerror})") from error


def _copy(path: Path, to: Path) -> None:
    """Through SQLite, which takes one moment's state, with what is still in the write-ahead log."""
    deadline = time.monotonic() + _LOCKED_SECONDS

    def give_up_in_time(status: int, *_: int) -> None:
        if status != sqlite3.SQLITE_DONE and time.monotonic() > deadline:
            raise _LeftOutError(f"another program has kept it locked for {_LOCKED_SECONDS} seconds")

    try:
        with (
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(to)) as copy,
        ):
            source.backup(copy, progress=give_up_in_time)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}:
            raise OSError(f"{error}, while copying {path.name}") from error
        raise _LeftOutError(f"SQLite cannot read it ({error})") from error
