"""The process that reads and chunks files, apart from the server so that no file can harm it.

It takes one request a line on stdin, and gives one reply a line on stdout.
"""

import logging
import os
import resource
import shutil
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import msgspec

from citewell.core.errors import InvalidInputError, TooLargeError, UnreadableDocumentError
from citewell.ingestion.chunking import chunk
from citewell.ingestion.formats import Source, read
from citewell.ingestion.parser_messages import CHUNKS_FILE, UPLOAD_FILE, Parsed, Refused, Reply, Request, Unable
from citewell.knowledge.terms import index_terms, passage_text
from citewell.models.tokens import token_counter

MAX_CHUNKS = 250_000
_NICENESS = 10

logger = logging.getLogger(__name__)


def main() -> None:
    os.nice(_NICENESS)
    _limit(resource.RLIMIT_CORE, 0)
    with suppress(OSError):
        # When memory runs out, Linux should take this process and not the server or the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    # A damaged PDF is worth a warning a line to pypdf.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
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


class _Parser:
    def __init__(self) -> None:
        self._token_counter = cache(token_counter)

    def answer(self, request: Request) -> Reply:
        try:
            self._token_counter(request.tokenizer_file)
        except Exception as error:  # tokenizers raises nothing narrower.
            return Unable(f"The embedder's tokenizer cannot be loaded: {error}")
        _limit(resource.RLIMIT_DATA, request.memory_bytes)
        # Counts time on the CPU, so a busy machine fails no file. The signal ends the process, even inside C code.
        signal.setitimer(signal.ITIMER_PROF, request.cpu_seconds)
        try:
            return self._parse(request)
        except InvalidInputError as error:
            return Refused(str(error))
        except MemoryError:
            pass
        except OSError as error:
            return Unable(f"The temporary folder cannot be used: {error}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        # Out here, the failed attempt's memory is free again.
        return Refused(f"{request.name} needs too much memory to read. Split it, and upload the parts.")

    def _parse(self, request: Request) -> Parsed:
        name, folder = request.name, Path(request.folder)
        source = Source(name, (folder / UPLOAD_FILE).read_bytes())
        try:
            blocks = list(read(source))
        except (InvalidInputError, MemoryError):
            raise
        except Exception as error:  # On a damaged file, a format's library may raise anything.
            logger.warning("%r could not be read: %.300r", name, error)
            raise UnreadableDocumentError(
                f"{name} is damaged, or is not the type of file that its name says. Save it again and upload that."
            ) from error
        source.data = b""

        count_tokens = self._token_counter(request.tokenizer_file)
        sizes: list[int] = []
        with (folder / CHUNKS_FILE).open("wb") as output:
            for passage in chunk(blocks, name=name, count_tokens=count_tokens, max_tokens=request.max_tokens):
                if len(sizes) == MAX_CHUNKS:
                    raise TooLargeError(f"{name} has more than {MAX_CHUNKS:,} passages. Split it into smaller files.")
                row = {
                    "heading": passage.heading,
                    "page": passage.page,
                    "location": passage.place,
                    "text": passage.text,
                    "terms": index_terms(passage_text(passage.heading, passage.text)),
                }
                sizes.append(output.write(msgspec.json.encode(row) + b"\n"))
        if not sizes:
            raise UnreadableDocumentError(f"{name} has no text. Check that it was saved, then upload it again.")
        return Parsed(sizes, source.page_count, source.warnings)


if __name__ == "__main__":
    main()
