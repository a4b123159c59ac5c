"""What every kind of source can tell."""

from dataclasses import dataclass, field
from typing import Protocol

from citewell.core.errors import CitewellError

MAX_FILES = 100_000
_SYSTEM_FILES = {"thumbs.db", "desktop.ini"}


class SourceError(CitewellError):
    """The source, or a file in it, cannot be read."""


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    stamp: str
    """Changes whenever the content may have."""


@dataclass
class Listing:
    files: list[Entry] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)
    """By path, why something that is there is no file to read."""
    unreadable: dict[str, str] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        if len(self.files) >= MAX_FILES:
            raise SourceError(
                f"The source has more than {MAX_FILES:,} files. Follow its parts from several collections."
            )
        self.files.append(entry)


class Origin(Protocol):
    @property
    def identity(self) -> str:
        """Marks the documents that came from here."""

    async def listing(self) -> Listing: ...

    async def read(self, entry: Entry) -> bytes: ...


def is_hidden(name: str) -> bool:
    # ~$ marks the lock file of a document that is open in Office.
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES
