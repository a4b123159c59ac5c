"""What the server and its parser process say to each other. Bulk goes through files in the request's folder."""

from msgspec import Struct

UPLOAD_FILE = "upload"
CHUNKS_FILE = "chunks.jsonl"


class Request(Struct, frozen=True):
    name: str
    folder: str
    tokenizer_file: str
    max_tokens: int
    cpu_seconds: float
    memory_bytes: int


class Parsed(Struct, frozen=True, tag=True):
    line_sizes: list[int]
    """In bytes, one for each chunk in CHUNKS_FILE."""
    page_count: int | None
    warnings: list[str]


class Refused(Struct, frozen=True, tag=True):
    """The file is at fault."""

    reason: str


class Unable(Struct, frozen=True, tag=True):
    """The machine is at fault."""

    reason: str


Reply = Parsed | Refused | Unable
