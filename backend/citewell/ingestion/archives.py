"""ZIP containers, which Office files, OpenDocument files and e-books also are."""

from io import BytesIO
from zipfile import BadZipFile, ZipFile

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.formats import Source

MAX_UNZIPPED_BYTES = 500 * 1024 * 1024
MAX_ENTRIES = 10_000

_OPEN_DOCUMENT_MANIFEST = "META-INF/manifest.xml"


def open_zip(source: Source) -> ZipFile:
    """The limits hold for an upload as a whole, so archives within archives do not multiply them."""
    try:
        archive = ZipFile(BytesIO(source.data))
    except BadZipFile as error:
        raise UnreadableDocumentError(
            f"{source.name} is damaged or cut short, or is not the type of file that its name says. "
            "Save it again and upload that."
        ) from error
    entries = source.unzipped.entries + len(archive.infolist())
    size = source.unzipped.size + sum(entry.file_size for entry in archive.infolist())
    if entries > MAX_ENTRIES:
        raise TooLargeError(f"{source.name} holds too many files: the limit is {MAX_ENTRIES:,} an upload. Split it.")
    if size > MAX_UNZIPPED_BYTES:
        raise TooLargeError(
            f"{source.name} is too large unzipped: the limit is {MAX_UNZIPPED_BYTES >> 20} MB an upload. Split it."
        )
    source.unzipped.entries, source.unzipped.size = entries, size
    if _OPEN_DOCUMENT_MANIFEST in archive.NameToInfo and b"encryption-data" in unzip(archive, _OPEN_DOCUMENT_MANIFEST):
        raise UnreadableDocumentError(f"{source.name} needs a password. Save a copy without one and upload that.")
    return archive


def unzip(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as entry:
        # Without a size, an entry that understates its own would be inflated whole before the check.
        return entry.read(archive.getinfo(name).file_size + 1)
