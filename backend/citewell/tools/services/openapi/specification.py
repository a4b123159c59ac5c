"""A whole specification: where its API is, the operations that load, and why the others do not."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, get_args
from urllib.parse import urljoin, urlsplit

import msgspec

from citewell.core.errors import InvalidInputError, TooLargeError, UnavailableError
from citewell.core.shapes import Shape
from citewell.ingestion.characters import decode
from citewell.ingestion.formats import Source
from citewell.tools.outbound import httpx2_client, web_address
from citewell.tools.services.http_arguments import safe_name, unused
from citewell.tools.services.http_binding import PATH_VARIABLE, Method
from citewell.tools.services.openapi.document import parse_document
from citewell.tools.services.openapi.operations import Operations
from citewell.tools.services.openapi.references import as_list, as_map, as_text, resolved
from citewell.tools.services.service import Endpoint, Operation, Skipped

MAX_SPECIFICATION_BYTES = 20_000_000
MAX_OPERATIONS = 5000

_MAX_TOOLS_BYTES = 50_000_000
_FETCH_SECONDS = 60
_METHODS: dict[str, Method] = {method.lower(): method for method in get_args(Method)}


class Specification(Shape, frozen=True):
    title: str
    description: str
    base_url: str
    """Empty if the file names no whole address."""
    operations: list[Operation]
    skipped: list[Skipped]


class _Listed(NamedTuple):
    method: Method
    path: str
    node: dict[str, Any]
    shared: list[Any]
    servers: list[str]
    """Its own or its path's, in place of the specification's."""


async def fetch_specification(endpoint: Endpoint) -> Specification:
    try:
        async with (
            asyncio.timeout(_FETCH_SECONDS),
            httpx2_client(endpoint, max_bytes=MAX_SPECIFICATION_BYTES) as client,
        ):
            response = await client.get(web_address(endpoint.url))
    except TimeoutError:
        raise UnavailableError(f"The specification did not arrive within {_FETCH_SECONDS} s. Upload it.") from None
    if not response.is_success:
        status = f"{response.status_code} {response.reason_phrase}"
        raise InvalidInputError(f"The specification's address answered {status}. Check it and the headers.")
    return await asyncio.to_thread(read_specification, response.content, str(response.extensions["url"]))


def read_specification(content: bytes | str, url: str = "") -> Specification:
    """`url` is where it came from, which a relative address of a server builds on."""
    if len(content) > MAX_SPECIFICATION_BYTES:
        raise TooLargeError(f"The specification is larger than {MAX_SPECIFICATION_BYTES / 1e6:g} MB. Split it.")
    if not content.strip():
        raise InvalidInputError("The specification is empty. Give an OpenAPI or Swagger file.")
    text = content if isinstance(content, str) else "".join(decode(Source(name="The specification", data=content)))
    root = as_map(parse_document(text))
    _check_version(root)
    listed, skipped = [], []
    for each in _listed(root, url):
        if isinstance(each, Skipped):
            skipped.append(each)
        else:
            listed.append(each)
        if len(listed) + len(skipped) > MAX_OPERATIONS:
            raise TooLargeError(f"The specification has more than {MAX_OPERATIONS:,} operations. Split it.")
    if not listed and not skipped:
        raise InvalidInputError("The specification has no operations under “paths”. Give the file that has them.")
    servers = _base_urls(root, listed, url)
    reader, size = Operations(root), 0
    operations: dict[str, Operation] = {}
    for each in listed:
        by_route = f"{each.method.lower()} {each.path}"
        name = safe_name(as_text(each.node.get("operationId"))) or safe_name(by_route)
        name = unused(safe_name(f"{name} {by_route}") if name in operations else name, operations)
        try:
            if each.servers and not set(each.servers) & set(servers):
                raise InvalidInputError(f"It is on another server, {each.servers[0]}. Define it in a service there.")
            operations[name] = reader.read(name, each.method, each.path, each.node, each.shared)
        except TooLargeError:
            raise
        except InvalidInputError as error:
            skipped.append(Skipped(f"{each.method} {each.path}", as_text(str(error))))
        else:
            if (size := size + len(msgspec.json.encode(operations[name]))) > _MAX_TOOLS_BYTES:
                raise TooLargeError(f"The specification unfolds to over {_MAX_TOOLS_BYTES / 1e6:g} MB. Split it.")
    info = as_map(root.get("info"))
    title, description = as_text(info.get("title"), 200), as_text(info.get("description"), 1000)
    return Specification(title, description, next(filter(_is_whole, servers), ""), list(operations.values()), skipped)


def _check_version(root: dict[str, Any]) -> None:
    openapi, swagger = as_text(root.get("openapi"), 20), as_text(root.get("swagger") or root.get("swaggerVersion"), 20)
    if not openapi and not swagger:
        raise InvalidInputError("That is not an OpenAPI or Swagger file: it has no “openapi” or “swagger” version.")
    if not (openapi.startswith("3") if openapi else swagger.startswith("2")):
        raise InvalidInputError(f"Version {openapi or swagger} cannot be read. Convert it to OpenAPI 3 or Swagger 2.")


def _listed(root: dict[str, Any], url: str) -> Iterator[_Listed | Skipped]:
    for key, value in as_map(root.get("paths")).items():
        if (path := as_text(key, 2001)).startswith("x-"):
            continue
        try:
            item = resolved(value, root, what="The path")
        except InvalidInputError as error:
            yield Skipped(path, as_text(str(error)))
            continue
        for word, node in item.items():
            if (method := _METHODS.get(word.lower())) and isinstance(node, dict) and "$ref" not in node:
                servers = _servers(node.get("servers") or item.get("servers"), url)
                yield _Listed(method, path, node, as_list(item.get("parameters")), servers)
            elif method:
                yield Skipped(f"{method} {path}", "It is not written out here. Bundle everything into one file.")
            elif word in {"trace", "query"}:
                yield Skipped(f"{word.upper()} {path}", "Tools cannot use this method.")


def _base_urls(root: dict[str, Any], listed: list[_Listed], url: str) -> list[str]:
    if "openapi" not in root:
        source, schemes = urlsplit(url), [as_text(scheme).lower() for scheme in as_list(root.get("schemes"))]
        host = as_text(root.get("host")).rpartition("://")[2].rstrip("/") or source.netloc
        if host == source.netloc and (not schemes or source.scheme in schemes):
            scheme = source.scheme
        else:
            scheme = "http" if "http" in schemes and "https" not in schemes else "https"
        return [f"{scheme}://{host}/{as_text(root.get('basePath')).strip('/')}".rstrip("/")]
    if all(each.servers for each in listed) and not root.get("servers"):
        return [server for server, _ in Counter(each.servers[0] for each in listed).most_common(1)]
    return _servers(root.get("servers"), url) or _servers([{"url": "/"}], url)


def _servers(listed: Any, url: str) -> list[str]:
    def address(server: dict[str, Any]) -> str:
        variables = as_map(server.get("variables"))
        filled = PATH_VARIABLE.sub(
            lambda match: as_text(as_map(variables.get(match[1])).get("default", match[0]), 200),
            as_text(server.get("url")),
        )
        with suppress(ValueError):
            filled = urljoin(url, filled or "/")
        return filled.rstrip("/")

    return [address(server) for server in as_list(listed)[:20] if isinstance(server, dict)]


def _is_whole(address: str) -> bool:
    with suppress(InvalidInputError):
        web_address(address)
        return "{" not in address
    return False
