"""The process that reads and chunks files, apart from the server so that no file can harm it.

It takes one request a line on stdin, and gives one reply a line on stdout.
"""

import logging
import os
import resource
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import msgspec

from citewell.core.errors import InvalidInputError, TooLargeError, UnreadableDocumentError
from citewell.ingestion import cpu_time
from citewell.ingestion.chunking import chunk
from citewell.ingestion.formats import Source, read
from citewell.ingestion.parser_messages import (
    CHUNKS_FILE,
    TABLES_FILE,
    UPLOAD_FILE,
    Parse,
    Parsed,
    Recognise,
    Recognised,
    Refused,
    Render,
    Reply,
    Request,
    Tabulate,
    Tabulated,
    Unable,
)
from citewell.knowledge.stems import DocumentTerms
from citewell.knowledge.terms import passage_text
from citewell.models.tokens import token_counter

MAX_CHUNKS = 250_000
_MOST_WARNINGS = 50
_NICENESS = 10

logger = logging.getLogger(__name__)


def main() -> None:
    os.nice(_NICENESS)
    _limit(resource.RLIMIT_CORE, 0)
    with suppress(OSError):
        # When memory runs out, Linux should take this process and not the server or the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    # Whatever a library prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    parser = _Parser()
    while True:
        replies.write(msgspec.json.encode(parser.answer(requests.get())) + b"\n")
        replies.flush()


def _listen(requests: SimpleQueue[Request]) -> None:
    """The pipe closes however the parent ends, and this process ends with it, even in the middle of a file."""
    request = None
    try:
        for line in sys.stdin.buffer:
            requests.put(request := msgspec.json.decode(line, type=Request))
        if request:
            shutil.rmtree(request.folder, ignore_errors=True)
    finally:
        os._exit(0)


def _limit(kind: int, value: int) -> None:
    # Refused where the operator's own limit is lower, and on macOS.
    with suppress(ValueError, OSError):
        resource.setrlimit(kind, (value, resource.getrlimit(kind)[1]))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, MemoryError):
        raise
    except Exception as error:  # On a damaged file, a format's library may raise anything.
        logger.warning("%r could not be read: %.300r", name, error)
        raise UnreadableDocumentError(
            f"{name} is damaged, or is not the type of file that its name says. Save it again and upload that."
        ) from error


def _look(source: Source, folder: Path, task: Render | Recognise | Tabulate) -> Reply:
    if isinstance(task, Tabulate):
        from citewell.ingestion.tabulating.database import tabulate

        tabulate(source, task.notation, folder / TABLES_FILE)
        return Tabulated(source.warnings[:_MOST_WARNINGS])
    if isinstance(task, Render):
        from citewell.ingestion.pdf.showing import show

        return show(source.name, source.data, task.page, folder, with_words=task.with_words)
    from citewell.ingestion.readers.image import plain_text

    return Recognised(plain_text(source))


class _Parser:
    def __init__(self) -> None:
        self._token_counter = cache(token_counter)

    def answer(self, request: Request) -> Reply:
        if isinstance(request.task, Parse):
            try:
                self._token_counter(request.task.tokenizer_file)
            except Exception as error:  # tokenizers raises nothing narrower.
                return Unable(f"The embedder's tokenizer cannot be loaded: {error}")
        _limit(resource.RLIMIT_DATA, request.memory_bytes)
        cpu_time.allow(request.cpu_seconds)
        try:
            folder = Path(request.folder)
            source = Source(request.name, (folder / UPLOAD_FILE).read_bytes())
            if isinstance(request.task, Parse):
                return self._parse(source, folder, request.task)
            with _blaming(source.name):
                return _look(source, folder, request.task)
        except InvalidInputError as error:
            return Refused(str(error))
        except MemoryError:
            pass
        except OSError as error:
            return Unable(f"The temporary folder cannot be used: {error}")
        finally:
            cpu_time.allow(0)
        # Out here, the failed attempt's memory is free again.
        return Refused(f"{request.name} needs too much memory to read. Split it, and upload the parts.")

    def _parse(self, source: Source, folder: Path, task: Parse) -> Parsed:
        name = source.name
        with _blaming(name):
            blocks = list(read(source))
        source.data = b""

        count_tokens = self._token_counter(task.tokenizer_file)
        terms = DocumentTerms()
        sizes: list[int] = []
        with (folder / CHUNKS_FILE).open("wb") as output:
            for passage in chunk(blocks, name=name, count_tokens=count_tokens, max_tokens=task.max_tokens):
                if len(sizes) == MAX_CHUNKS:
                    raise TooLargeError(f"{name} has more than {MAX_CHUNKS:,} passages. Split it into smaller files.")
                row = {
                    "heading": passage.heading,
                    "page": passage.page,
                    "location": passage.place,
                    "text": passage.text,
                    "terms": terms.of(passage_text(passage.heading, passage.text)),
                }
                sizes.append(output.write(msgspec.json.encode(row) + b"\n"))
        if not sizes:
            raise UnreadableDocumentError(f"{name} has no text. Check that it was saved, then upload it again.")
        return Parsed(sizes, source.page_count, source.warnings)


if __name__ == "__main__":
    main()
