"""A ZIP of any of the other formats."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.archives import open_zip, unzip
from citewell.ingestion.blocks import Block, Heading
from citewell.ingestion.characters import clean, decode
from citewell.ingestion.formats import Source
from citewell.ingestion.parts import read_parts

MAX_MEMBER_BYTES = 100 * 1024 * 1024

_SYSTEM_FILES = frozenset({"__macosx", "thumbs.db", "desktop.ini"})
_ENCRYPTED = 0x1
_NAMED_IN_UTF8 = 0x800


def read(source: Source) -> Iterator[Block]:
    archive = open_zip(source)
    entries = [archive.getinfo(name) for name in archive.NameToInfo]
    parts = [
        (name, partial(_load, archive, entry, name))
        for name, entry in zip(_names(entries), entries, strict=True)
        if not name.endswith("/") and not any(map(_is_system_file, PurePosixPath(name).parts))
    ]
    warned = len(source.warnings)
    blocks = list(read_parts(source, parts))
    if not blocks:
        reasons, source.warnings[warned:] = source.warnings[warned:], []
        raise UnreadableDocumentError(" ".join([f"{source.name} holds no file that can be read.", *reasons]))
    yield Heading(PurePosixPath(source.name).stem.replace("_", " "), 0)
    yield from blocks


def _names(entries: list[ZipInfo]) -> Iterator[str]:
    """macOS and Windows write names in an encoding that they do not declare. It shows best in all names together."""
    raw = {
        entry.filename: entry.filename.encode("cp437", "replace").translate(None, bytes(range(32)))
        for entry in entries
        if not entry.flag_bits & _NAMED_IN_UTF8 and not entry.filename.isascii()
    }
    text = "".join(decode(Source("A name in the archive", b"\n".join(raw.values()))))
    decoded = dict(zip(raw, text.split("\n"), strict=False))
    for entry in entries:
        yield " ".join(clean(decoded.get(entry.filename, entry.filename)).replace("\\", "/").split())


def _is_system_file(name: str) -> bool:
    return name.lower() in _SYSTEM_FILES or (name.startswith((".", "~$")) and name != "..")


def _load(archive: ZipFile, entry: ZipInfo, name: str) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise UnreadableDocumentError(f"{name} needs a password. Zip it without one and upload that.")
    if entry.file_size > MAX_MEMBER_BYTES:
        raise TooLargeError(f"{name} is larger than {MAX_MEMBER_BYTES >> 20} MB unzipped. Split it.")
    try:
        return unzip(archive, entry.filename)
    except NotImplementedError as error:
        raise UnreadableDocumentError(f"{name} is compressed in an unusual way. Upload it by itself.") from error
