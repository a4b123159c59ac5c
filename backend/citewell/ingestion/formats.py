"""Which reader takes which file. A reader, and its libraries, are imported only when a file needs it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import PurePosixPath

from citewell.core.errors import UnreadableDocumentError, UnsupportedFormatError
from citewell.ingestion.blocks import Block
from citewell.ingestion.signatures import check_content

MAX_NESTING = 3

_READERS = {
    ".csv": "delimited",
    ".ods": "workbook",
    ".tsv": "delimited",
    ".xls": "workbook",
    ".xlsm": "workbook",
    ".xlsx": "workbook",
    ".docx": "docx",
    ".eml": "eml",
    ".epub": "epub",
    ".htm": "html",
    ".html": "html",
    ".json": "json",
    ".jsonl": "json",
    ".markdown": "markdown",
    ".md": "markdown",
    ".ndjson": "json",
    ".odt": "odt",
    ".jpeg": "image",
    ".jpg": "image",
    ".pdf": "pdf",
    ".png": "image",
    ".pptx": "pptx",
    ".rtf": "rtf",
    ".txt": "text",
    ".xhtml": "html",
    ".zip": "zip",
}
EXTENSIONS = tuple(_READERS)

_SAVE_AS = {
    "DOCX": ".doc .docm .dot .dotx .gdoc .pages .wpd .wps",
    "PPTX": ".gslides .key .odp .pot .potx .pps .ppsx .ppt .pptm",
    "XLSX": ".et .gsheet .numbers .xlsb .xltx",
    "EML": ".emlx .mbox .msg .ost .pst",
    "JPEG or PNG": ".avif .bmp .gif .heic .heif .psd .svg .webp",
    "PDF": ".djvu .mht .mhtml .odg .one .oxps .ps .pub .tif .tiff .vsd .vsdx .xps",
    "EPUB": ".azw .azw3 .mobi",
    "ZIP": ".7z .bz2 .gz .rar .tar .tgz .xz",
    "TXT": ".adoc .log .rst .tex .xml .yaml .yml",
}


@dataclass
class Unzipped:
    entries: int = 0
    size: int = 0


@dataclass
class Source:
    """A file being read. Each module in `readers` has `def read(source: Source) -> Iterator[Block]`.

    A reader raises UnreadableDocumentError with the reason if it can, and calls `warn` for what it had to leave out.
    A container reads its parts with `parts.read_parts`.
    """

    name: str
    data: bytes
    page_count: int | None = None
    warnings: list[str] = field(default_factory=list)
    depth: int = 0
    unzipped: Unzipped = field(default_factory=Unzipped)
    """Shared with its parts."""

    def warn(self, message: str) -> None:
        self.warnings.append(f"{self.name}: {message}" if self.depth else message)

    def part(self, name: str, data: bytes) -> "Source":
        """A file inside this one. Its warnings join this file's, under its own name."""
        if self.depth >= MAX_NESTING:
            raise UnreadableDocumentError(f"{name} is packed more than {MAX_NESTING} deep. Upload it by itself.")
        return replace(self, name=name, data=data, page_count=None, depth=self.depth + 1)


def check_format(name: str) -> None:
    if (extension := _extension(name)) in _READERS:
        return
    advice = next(
        (target for target, extensions in _SAVE_AS.items() if extension in extensions.split()),
        f"one of these: {', '.join(EXTENSIONS)}",
    )
    raise UnsupportedFormatError(f"{name} is not a type of file that Citewell reads. Save it as {advice}.")


def read(source: Source) -> Iterator[Block]:
    check_format(source.name)
    check_content(source.name, _extension(source.name), source.data)
    yield from import_module(f"citewell.ingestion.readers.{_READERS[_extension(source.name)]}").read(source)


def _extension(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
