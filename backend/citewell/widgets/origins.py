"""From an address as an admin types it to the origin that a browser sends."""

import httpx

from citewell.core.errors import InvalidInputError
from citewell.core.text import typed

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-_.:")


def origin_of(address: str) -> str | None:
    try:
        url = httpx.URL(address)
    except (httpx.InvalidURL, UnicodeError):
        return None
    host = url.raw_host.decode("ascii", "replace").lower()
    if url.scheme not in _DEFAULT_PORTS or url.userinfo or not host or not _HOST_CHARACTERS.issuperset(host):
        return None
    if url.port is not None and not 0 < url.port < 2**16:
        return None
    port = "" if url.port in {None, _DEFAULT_PORTS[url.scheme]} else f":{url.port}"
    return f"{url.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def typed_origin(text: str) -> str:
    text = typed(text.replace("\ufeff", ""), what="origin", max_length=300)
    origin = origin_of(text)
    if origin is None:
        raise InvalidInputError(
            f"“{text}” is not an origin. Write each site in full and without wildcards, as in https://www.example.com."
        )
    if httpx.URL(text).raw_path != b"/":
        raise InvalidInputError(f"A widget cannot be kept to one page of a site. Write {origin} in place of “{text}”.")
    return origin
