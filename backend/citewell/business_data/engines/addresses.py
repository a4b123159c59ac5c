"""Database URLs, as people copy them from other programs."""

import os
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from citewell.business_data.schema import Dialect
from citewell.core.errors import InvalidInputError

_DIALECTS: dict[str, Dialect] = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
}
# Drivers have options that read local files or run commands.
_OPTIONS: dict[Dialect, tuple[str, ...]] = {
    "postgres": ("host", "port", "sslmode", "sslrootcert"),
    "mysql": ("unix_socket", "sslmode", "sslrootcert"),
    "sqlite": (),
}
_OTHER_SPELLINGS = {"ssl": "sslmode", "ssl_mode": "sslmode", "ssl_ca": "sslrootcert", "socket": "unix_socket"}
_SET_BY_CITEWELL = ("charset", "client_encoding", "connect_timeout", "application_name")
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_OTHER_SSL_MODES = {
    "disabled": "disable",
    "false": "disable",
    "preferred": "prefer",
    "required": "require",
    "true": "require",
    "verify-identity": "verify-full",
}
_EXAMPLES = "postgresql://user:password@host/database, mysql://user:password@host/database or sqlite:///file.db"


def read_address(text: str) -> tuple[Dialect, URL]:
    """No message repeats any of the URL before its options, since a mistyped one has its password anywhere."""
    scheme, separator, rest = text.strip().partition("://")
    try:
        url = make_url(scheme.lower() + separator + rest)
        dialect = _DIALECTS[url.get_backend_name()]
    except (ArgumentError, ValueError, KeyError):
        raise InvalidInputError(f"This is not a database URL that Citewell knows. Write it like {_EXAMPLES}.") from None
    if "\0" in text or "%00" in text:
        raise InvalidInputError("The URL holds a character that is not text. Remove it.")
    if dialect != "sqlite" and rest.count("@") > 1 and "@" in f"{url.host}{url.database}{url.query}":
        raise InvalidInputError("The URL has more than one @. Write an @ in the password as %40.")
    url = url.set(query=_options(url, dialect))
    if dialect != "sqlite":
        if not (url.username and url.database and (url.host or {"host", "unix_socket"} & url.query.keys())):
            raise InvalidInputError(f"The URL needs a user, a host and a database. Write it like {_EXAMPLES}.")
        if url.port is not None and not 0 < url.port < 65536:
            raise InvalidInputError("The URL's port must be between 1 and 65535.")
    return dialect, url


def is_whole_address(shown: str) -> bool:
    """Whether a URL that is shown without its password had none."""
    return make_url(shown).password is None


def _options(url: URL, dialect: Dialect) -> dict[str, str]:
    options = {}
    for written, values in url.normalized_query.items():
        name = written.lower().replace("-", "_")
        name = _OTHER_SPELLINGS.get(name, name)
        if name in _OPTIONS[dialect]:
            options[name] = values[-1]
        elif name not in _SET_BY_CITEWELL:
            allowed = ", ".join(_OPTIONS[dialect]) or "none"
            raise InvalidInputError(f"Remove the option {written[:40]} from the URL. The options allowed: {allowed}.")
    if mode := options.get("sslmode", "").lower().replace("_", "-"):
        options["sslmode"] = _OTHER_SSL_MODES.get(mode, mode)
        if options["sslmode"] not in _SSL_MODES:
            raise InvalidInputError(f"The URL's sslmode must be one of {', '.join(_SSL_MODES)}.")
    return options


def sqlite_file(url: URL, folder: Path) -> Path:
    if url.host or url.username or not url.database:
        raise InvalidInputError("Write a SQLite URL with three slashes before the file's name: sqlite:///file.db.")
    path = folder / url.database
    inside(path, folder)
    return path


def inside(path: Path, folder: Path) -> Path:
    """`path` with its links followed."""
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(os.path.realpath(folder)):
        raise InvalidInputError(f"A SQLite file must be in {folder}. Copy it there, and write sqlite:///its-name.db.")
    return real
