"""What the server and its parser process say to each other. Bulk goes through files in the request's folder."""

from msgspec import Struct

from citewell.core.notation import Notation
from citewell.ingestion.pdf.words import Word

UPLOAD_FILE = "upload"
CHUNKS_FILE = "chunks.jsonl"
IMAGE_FILE = "page.jpg"
TABLES_FILE = "tables.sqlite"


class Parse(Struct, frozen=True, tag=True):
    tokenizer_file: str
    max_tokens: int


class Render(Struct, frozen=True, tag=True):
    page: int
    with_words: bool


class Recognise(Struct, frozen=True, tag=True):
    pass


class Tabulate(Struct, frozen=True, tag=True):
    notation: Notation


Task = Parse | Render | Recognise | Tabulate


class Request(Struct, frozen=True):
    name: str
    folder: str
    task: Task
    cpu_seconds: float
    memory_bytes: int


class Parsed(Struct, frozen=True, tag=True):
    line_sizes: list[int]
    """In bytes, one for each chunk in CHUNKS_FILE."""
    page_count: int | None
    warnings: list[str]


class Rendered(Struct, frozen=True, tag=True):
    width: int
    height: int
    words: list[Word]


class NoSuchPage(Struct, frozen=True, tag=True):
    pass


class Recognised(Struct, frozen=True, tag=True):
    text: str


class Tabulated(Struct, frozen=True, tag=True):
    warnings: list[str]


class Refused(Struct, frozen=True, tag=True):
    """The file is at fault."""

    reason: str


class Unable(Struct, frozen=True, tag=True):
    """The machine is at fault."""

    reason: str


Reply = Parsed | Rendered | NoSuchPage | Recognised | Tabulated | Refused | Unable
