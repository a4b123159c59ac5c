"""Which headers a service gets: the admin's own, and those of the caller's that the admin listed."""

import re
from collections.abc import Iterable, Mapping, Sequence

from citewell.accounts.keys import KEY_MARK
from citewell.core.errors import InvalidInputError
from citewell.tools.context import ToolContext

_TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}")
_HEADER_VALUE = re.compile(r"[\t -~]+")
_COOKIE_VALUE = re.compile(r"[!#-:<-\[\]-~ ]+")
_OF_THE_CONNECTION = {
    *("connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection", "te", "trailer"),
    *("transfer-encoding", "upgrade", "host", "expect", "content-length", "content-encoding", "accept-encoding"),
}
_OF_THE_QUESTION = {"content-type", "accept", "last-event-id", "mcp-session-id", "mcp-protocol-version"}
_OWN_PREFIXES = ("citewell", "x-citewell")
_API_KEY = re.compile(rf"{KEY_MARK}[0-9a-f]{{20}}")
_SHORTEST_CREDENTIAL = 16


def header_name(name: str) -> str:
    name = _token(name, what="header").lower()
    if name in _OF_THE_CONNECTION:
        raise InvalidInputError(f"The header “{name}” belongs to one connection, so it cannot be passed on. Remove it.")
    return name


def header_value(name: str, value: str) -> str:
    if not _HEADER_VALUE.fullmatch(value := value.strip()):
        raise InvalidInputError(f"The value of the header “{name}” must be one line of plain ASCII. Enter it again.")
    return value


def forwardable_headers(names: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(header_name(name) for name in names if name.strip()))
    for name in cleaned:
        if name == "cookie":
            raise InvalidInputError("The header “cookie” cannot be forwarded whole. List the cookies by name.")
        if name.startswith(_OWN_PREFIXES):
            raise InvalidInputError(f"The header “{name}” is Citewell's own, so it is never forwarded. Remove it.")
        if name in _OF_THE_QUESTION:
            raise InvalidInputError(f"The header “{name}” describes the request to Citewell itself. Remove it.")
    return cleaned


def forwardable_cookies(names: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(_token(name, what="cookie") for name in names if name.strip()))
    for name in cleaned:
        if name.lower().startswith(_OWN_PREFIXES):
            raise InvalidInputError(f"The cookie “{name}” is Citewell's own, so it is never forwarded. Remove it.")
    return cleaned


def forwarded(
    header_names: Sequence[str], cookie_names: Sequence[str], context: ToolContext, *, is_hosts: bool
) -> dict[str, str]:
    """A credential for Citewell stays here under whatever name it comes, as when a proxy copies a header.

    `is_hosts` says that Authorization is a host page's own, and not a way of signing in to Citewell.
    """
    headers, cookies = dict(context._headers), context._cookies
    own = [value for name, value in (*headers.items(), *cookies.items()) if name.lower().startswith(_OWN_PREFIXES)]
    if not is_hosts:
        own.append(token_in(headers.pop("authorization", "")))

    def passing(names: Sequence[str], sent: Mapping[str, str], form: re.Pattern[str]) -> dict[str, str]:
        values = {name: sent[name].strip() for name in names if name in sent}
        return {name: value for name, value in values.items() if form.fullmatch(value) and not _holds(value, own)}

    passed = passing(header_names, headers, _HEADER_VALUE)
    if jar := passing(cookie_names, cookies, _COOKIE_VALUE):
        passed["cookie"] = "; ".join(f"{name}={value}" for name, value in jar.items())
    return passed


def token_in(authorization: str) -> str:
    return authorization.strip().rpartition(" ")[2]


def combined(own: Mapping[str, str], passed: Mapping[str, str]) -> dict[str, str]:
    """The admin's value wins, so that a caller cannot choose it."""
    headers = {**passed, **own}
    if "cookie" in own and "cookie" in passed:
        fixed = {pair.partition("=")[0].strip() for pair in own["cookie"].split(";")}
        added = [pair for pair in passed["cookie"].split("; ") if pair.partition("=")[0] not in fixed]
        headers["cookie"] = "; ".join([own["cookie"], *added])
    return headers


def _holds(value: str, credentials: Sequence[str]) -> bool:
    return bool(_API_KEY.search(value)) or any(
        len(each) >= _SHORTEST_CREDENTIAL and each in value for each in credentials
    )


def _token(name: str, *, what: str) -> str:
    if not _TOKEN.fullmatch(name := name.strip()):
        # The text is not repeated, since it may be a whole header with its secret.
        raise InvalidInputError(f"A {what}'s name cannot be empty or hold spaces, colons or “=”. Give the name alone.")
    return name
