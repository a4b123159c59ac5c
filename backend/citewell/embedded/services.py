"""The database and Redis that a command works with: the configured ones, or else embedded ones."""

import os
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.embedded import postgres, valkey
from citewell.embedded.conda import install
from citewell.embedded.external import check_database, check_redis
from citewell.embedded.server import LocalServer

# A socket's address holds about 100 bytes, and clients differ in how they read an escaped one from a URL.
_FIT_FOR_SOCKETS = re.compile(r"[A-Za-z0-9_./-]{1,75}")


@dataclass(frozen=True)
class ServiceUrls:
    database_url: str = field(repr=False)
    redis_url: str = field(repr=False)


@contextmanager
def running_services(config: Config) -> Iterator[ServiceUrls]:
    with running_database(config) as database_url, running_redis(config) as redis_url:
        yield ServiceUrls(database_url=database_url, redis_url=redis_url)


def running_database(config: Config) -> AbstractContextManager[str]:
    if config.database_url is None:
        return _embedded(postgres.Postgres, "postgres", postgres.PACKAGES, config)
    check_database(config.database_url)
    return nullcontext(config.database_url)


def running_redis(config: Config) -> AbstractContextManager[str]:
    if config.redis_url is None:
        return _embedded(valkey.Valkey, "valkey", valkey.PACKAGES, config)
    check_redis(config.redis_url)
    return nullcontext(config.redis_url)


@contextmanager
def _embedded(kind: type[LocalServer], name: str, packages: tuple[str, ...], config: Config) -> Iterator[str]:
    services = private_folder(config.home)
    with _unwinding_on_signals(), _short_path(services) as short:
        programs = install(name, packages, cache=config.cache) / "bin"
        server = kind(services / name, programs=programs, reached_at=short / name)
        with server.held():
            yield server.url


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Left to their default, these signals would end the command at once and leave the servers running."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    unhandled = [
        number
        for number in (signal.SIGTERM, signal.SIGHUP)
        if in_main_thread and signal.getsignal(number) == signal.SIG_DFL
    ]

    def leave(received: int, _frame: object) -> None:
        # A second signal must not cut the stopping short.
        for number in unhandled:
            signal.signal(number, signal.SIG_IGN)
        sys.exit(128 + received)

    for number in unhandled:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def private_folder(home: Path) -> Path:
    """The one barrier between other local users and the servers' data and sockets."""
    folder = home / "services"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        if (owner := folder.stat().st_uid) != os.geteuid():
            raise SetupError(
                f"{folder} belongs to another user (id {owner}). Run Citewell as that user, or choose another --home."
            )
        folder.chmod(0o700)
    except OSError as error:
        raise SetupError(
            f"Cannot use {home} as Citewell's home: {error.strerror}. Give --home a folder that you can write to."
        ) from error
    return folder


@contextmanager
def _short_path(folder: Path) -> Iterator[Path]:
    if _FIT_FOR_SOCKETS.fullmatch(str(folder)):
        yield folder
        return
    # Not TMPDIR, which may be just as long.
    with tempfile.TemporaryDirectory(prefix="citewell-", dir="/tmp") as private:
        link = Path(private) / "services"
        link.symlink_to(folder)
        yield link
