"""The one rule for calls that tools make: only to hosts that the admin allowed, redirects included."""

import re
import ssl
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from urllib.parse import urlsplit

import httpx
import httpx2

from citewell.core.errors import ForbiddenError, InvalidInputError, TooLargeError, UnavailableError
from citewell.core.redaction import HIDDEN
from citewell.tools.services.service import Endpoint

MAX_RESPONSE_BYTES = 10_000_000
MAX_REDIRECTS = 5

_PORTS = {"http": 80, "https": 443}
_TIMEOUT = httpx2.Timeout(None, connect=10).as_dict()
_HARMLESS = {"accept", "accept-encoding", "content-type", "user-agent"}
_FRAMING = {"connection", "content-length", "host", "transfer-encoding"}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SECRET_NAME = re.compile("auth|cookie|credential|jwt|key|pass|secret|session|sig|token", re.IGNORECASE)
_SHORTEST_SECRET = 8


class HostNotAllowedError(ForbiddenError):
    def __init__(self, host: str) -> None:
        super().__init__(f"Tools may not reach {host}. An admin can add it to the allowed hosts in the settings.")
        self.host = host


def web_address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url.strip())
    except (httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL()
    if address.scheme not in _PORTS or not address.raw_host or not 0 < _port(address) < 2**16:
        raise InvalidInputError("That is not a web address. Give one like https://api.example.com/v1.")
    if address.userinfo:
        raise InvalidInputError("The address holds a user name or password. Put them in an Authorization header.")
    return address


def check_url(url: str, allowed_hosts: Sequence[str]) -> None:
    address = web_address(url)
    entries = (entry for line in allowed_hosts for entry in re.split(r"[\s,;]+", line))
    if not any(_allows(entry, address) for entry in entries):
        raise HostNotAllowedError(address.netloc.decode())


def check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _FRAMING:
        raise InvalidInputError(f"“{name[:100]}” cannot be set as a header. Use a name like X-Api-Key.")
    if _CONTROL.search(value):
        raise InvalidInputError(f"The header {name} holds a line break or a control character. Take it out.")


def without_secrets(text: str, endpoint: Endpoint) -> str:
    """Services quote the credentials that they were sent, above all when they refuse them."""
    sent = [*endpoint.headers.items(), *web_address(endpoint.url).params.multi_items()]
    secrets = set()
    for name, value in sent:
        if name.lower() == "cookie":
            secrets |= {cookie.partition("=")[2].strip() for cookie in value.split(";")}
        elif _SECRET_NAME.search(name):
            secrets.add(value.strip().rpartition(" ")[2])
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    return text


def httpx2_client(endpoint: Endpoint, *, max_bytes: int = MAX_RESPONSE_BYTES) -> httpx2.AsyncClient:
    """Adds the endpoint's headers on its origin, and fails with a CitewellError. The caller limits the time."""
    return httpx2.AsyncClient(transport=_Transport(endpoint, max_bytes), timeout=None)


def httpx_client(endpoint: Endpoint, *, max_bytes: int = MAX_RESPONSE_BYTES) -> httpx.AsyncClient:
    """The same, for libraries that are built on httpx."""
    return httpx.AsyncClient(transport=_HttpxTransport(_Transport(endpoint, max_bytes)), timeout=None)


def _allows(entry: str, address: httpx2.URL) -> bool:
    entry = entry.strip("\"'\ufeff\u200b")
    if entry.count(":") > 1 and not set(entry) & set("[/"):
        entry = f"[{entry}]"
    with suppress(ValueError, httpx2.InvalidURL):
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        name, port = parts.hostname or "", _PORTS.get(parts.scheme) if parts.port is None else parts.port
        allowed = _host(httpx2.URL(scheme="http", host=name.removeprefix("*.")))
        if allowed and port in {None, _port(address)}:
            return _host(address).endswith(f".{allowed}") if name.startswith("*.") else _host(address) == allowed
    return False


def _host(address: httpx2.URL) -> str:
    return address.raw_host.decode().lower().removesuffix(".")


def _port(address: httpx2.URL) -> int:
    return _PORTS[address.scheme] if address.port is None else address.port


@cache
def _trusted() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


@contextmanager
def _explained(url: httpx2.URL) -> Iterator[None]:
    host = url.netloc.decode()
    try:
        yield
    except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
        cause = str(error).rstrip(".") or "no answer"
        raise UnavailableError(f"Cannot connect to {host}: {cause}. Check the address, and that it is up.") from error
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        # Its message may quote a header.
        raise UnavailableError(
            f"The exchange with {host} broke off ({type(error).__name__}). The request may have been carried out."
        ) from error


class _Body(httpx2.AsyncByteStream, httpx.AsyncByteStream):
    """Counted after it is decompressed, which httpx2 does a piece at a time."""

    def __init__(self, response: httpx2.Response, max_bytes: int) -> None:
        self._response = response
        self._max_bytes = max_bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        with _explained(self._response.url):
            async for chunk in self._response.aiter_bytes():
                if (size := size + len(chunk)) > self._max_bytes:
                    raise TooLargeError(f"The response is larger than {self._max_bytes / 1e6:g} MB. Ask for less.")
                yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


class _Transport(httpx2.AsyncBaseTransport):
    """Follows redirects itself, so that no setting of the client above can get round the rule."""

    def __init__(self, endpoint: Endpoint, max_bytes: int) -> None:
        for name, value in endpoint.headers.items():
            check_header(name, value.strip())
        self._headers = httpx2.Headers({name: value.strip() for name, value in endpoint.headers.items()}, "utf-8")
        self._origin = web_address(endpoint.url).origin
        self._allowed_hosts = endpoint.allowed_hosts
        self._max_bytes = max_bytes
        self._client = httpx2.AsyncClient(verify=_trusted())

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        method, url, content = request.method, request.url, await request.aread()
        check_url(str(url), self._allowed_hosts)
        headers = httpx2.Headers([pair for pair in request.headers.raw if pair[0].decode().lower() not in _FRAMING])
        headers["accept-encoding"] = "gzip, deflate"
        if url.origin == self._origin:
            headers.update(self._headers)
        for _ in range(MAX_REDIRECTS + 1):
            hop = httpx2.Request(method, url, headers=headers, content=content, extensions={"timeout": _TIMEOUT})
            with _explained(url):
                response = await self._client.send(hop, stream=True)
            if (following := response.next_request) is None:
                decoded = response.headers.copy()
                decoded.pop("content-encoding", None)
                decoded.pop("content-length", None)
                body = _Body(response, self._max_bytes)
                return httpx2.Response(response.status_code, headers=decoded, stream=body, extensions={"url": url})
            await response.aclose()
            try:
                check_url(str(following.url), self._allowed_hosts)
            except (ForbiddenError, InvalidInputError) as error:
                error.args = (f"{url.netloc.decode()} redirected the call. {error}",)
                raise
            if following.url.origin != url.origin:
                headers = httpx2.Headers([pair for pair in headers.raw if pair[0].decode().lower() in _HARMLESS])
            if following.method != method:
                content = b""
                headers.pop("content-type", None)
            method, url = following.method, following.url
        raise UnavailableError(f"The call was redirected more than {MAX_REDIRECTS} times. Check the service's address.")

    async def aclose(self) -> None:
        await self._client.aclose()


class _HttpxTransport(httpx.AsyncBaseTransport):
    def __init__(self, guarded: _Transport) -> None:
        self._guarded = guarded

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await self._guarded.handle_async_request(
            httpx2.Request(request.method, str(request.url), headers=request.headers.raw, content=await request.aread())
        )
        assert isinstance(response.stream, _Body)
        return httpx.Response(response.status_code, headers=response.headers.raw, stream=response.stream)

    async def aclose(self) -> None:
        await self._guarded.aclose()
