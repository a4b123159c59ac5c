"""The log of a process, as text or as lines of JSON. Either has the request's id, and no secret."""

import atexit
import faulthandler
import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TextIO

from citewell.core.observing import current_origin
from citewell.core.redaction import redact
from citewell.core.text import storable

ACTIVITY = "citewell.activity"
"""The logger with a line for each request, answer and job."""
_LONGEST_LINE = 100_000
_LAST_WAIT_SECONDS = 0.5

logger = logging.getLogger(__name__)


class _Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self.hide: Callable[[str], str] = redact

    def formatMessage(self, record: logging.LogRecord) -> str:
        request_id = current_origin().request_id
        return super().formatMessage(record) + (f" (request {request_id})" if request_id else "")

    def format(self, record: logging.LogRecord) -> str:
        return self.hide(super().format(record))


class _Json(_Text):
    def format(self, record: logging.LogRecord) -> str:
        origin = current_origin()
        parent = origin.observer.trace_headers().get("traceparent") if origin.observer else None
        trace = self.formatException(record.exc_info) if record.exc_info and record.exc_info[1] else None
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self.hide(storable(record.getMessage())),
            "request_id": origin.request_id,
            "trace_id": parent and parent.split("-")[1],
            **(getattr(record, "fields", {}) if record.name == ACTIVITY else {}),
            "exception": trace and self.hide(storable(trace)),
        }
        return json.dumps({key: value for key, value in line.items() if value is not None})


def log_as_text() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("citewell.calls").setLevel(logging.INFO)


def log_as_json() -> None:
    """For the rest of the process, and for all that it, its libraries and its children write."""
    handler = logging.StreamHandler(_own_copy(2))
    handler.setFormatter(_Json())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger(ACTIVITY).setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = lambda *error: logger.critical("Citewell stopped on an error", exc_info=error)
    threading.excepthook = lambda failed: logger.error("A thread failed", exc_info=failed.exc_value)
    # After a crash in native code, no thread is left to pass anything on.
    faulthandler.enable(handler.stream)
    _pass_on(1, "stdout", handler)
    _pass_on(2, "stderr", handler)


def logs_are_json() -> bool:
    return any(isinstance(handler.formatter, _Json) for handler in logging.getLogger().handlers)


def hide_in_logs(hide: Callable[[str], str]) -> None:
    """Until now, the log could mask only what looks like a secret."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler.formatter, _Text):
            handler.formatter.hide = hide


def _own_copy(descriptor: int) -> TextIO:
    return os.fdopen(os.dup(descriptor), "w", encoding="utf-8")


def _pass_on(descriptor: int, name: str, handler: logging.Handler) -> None:
    """Puts a pipe in the descriptor's place, and writes each line from it as JSON to where it would have gone."""
    target, (reading, writing) = _own_copy(descriptor), os.pipe()
    os.dup2(writing, descriptor)
    os.close(writing)

    def pass_lines() -> None:
        with os.fdopen(reading, encoding="utf-8", errors="replace") as lines:
            while line := lines.readline(_LONGEST_LINE):
                if line.strip():
                    said = handler.format(logging.LogRecord(name, logging.INFO, "", 0, line.rstrip(), None, None))
                    assert handler.lock
                    # The pipe is emptied whatever happens, or its writers would wait for ever.
                    with handler.lock, suppress(OSError):
                        print(said, file=target, flush=True)

    def finish() -> None:
        with suppress(OSError, ValueError):
            getattr(sys, name).flush()
        os.dup2(target.fileno(), descriptor)
        thread.join(_LAST_WAIT_SECONDS)

    thread = threading.Thread(target=pass_lines, name=name, daemon=True)
    thread.start()
    atexit.register(finish)
