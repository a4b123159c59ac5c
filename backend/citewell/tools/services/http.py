"""An HTTP API as a service."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2
import msgspec

from citewell.core.errors import CitewellError
from citewell.tools.outbound import httpx2_client, without_secrets
from citewell.tools.services.http_binding import Binding
from citewell.tools.services.http_request import build_request
from citewell.tools.services.openapi.specification import fetch_specification
from citewell.tools.services.service import Discovery, Endpoint, Operation

_ERROR_LENGTH = 2000
_TEXT = re.compile(r"text/.*|.*(json|xml|yaml|javascript|urlencoded|graphql|csv|sql)|application/octet-stream|")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\ufffd]")


async def discover(endpoint: Endpoint) -> Discovery:
    """The endpoint's address is that of the specification."""
    specification = await fetch_specification(endpoint)
    return Discovery(specification.operations, specification.skipped)


async def call(endpoint: Endpoint, operation: Operation, arguments: dict[str, Any]) -> str:
    request = build_request(endpoint.url, msgspec.convert(operation.binding, Binding), arguments)
    async with httpx2_client(_with_cookies(endpoint, request.headers.get("cookie", ""))) as client:
        response = await client.send(request)
    status = f"{response.status_code} {response.reason_phrase}".strip()
    text = without_secrets(_readable(response), endpoint)
    if not response.is_success:
        wait = f" Retry after: {after[:40]}." if (after := response.headers.get("retry-after")) else ""
        raise CitewellError(f"The service answered {status}.{wait} {text[:_ERROR_LENGTH]}".strip())
    return text or f"The service answered {status}, with no content."


def without_arguments_for(
    operation: Operation, *, headers: Collection[str], cookies: Collection[str] = ()
) -> Operation:
    """A model must not fill in what the admin sets or the caller's own request gives, even when that lacks it."""
    binding = msgspec.convert(operation.binding, Binding)
    reserved = {("header", name.lower()) for name in headers} | {("cookie", name.lower()) for name in cookies}
    gone = {slot.argument for slot in binding.slots if (slot.place, slot.name.lower()) in reserved}
    parameters = operation.parameters | {
        "properties": {name: each for name, each in operation.parameters["properties"].items() if name not in gone},
        "required": [name for name in operation.parameters["required"] if name not in gone],
    }
    binding = msgspec.structs.replace(binding, slots=[slot for slot in binding.slots if slot.argument not in gone])
    return msgspec.structs.replace(operation, parameters=parameters, binding=msgspec.to_builtins(binding))


def _with_cookies(endpoint: Endpoint, from_arguments: str) -> Endpoint:
    """The endpoint's Cookie header replaces the request's, so it must hold both."""
    headers = {name.lower(): value for name, value in endpoint.headers.items()}
    if not from_arguments or "cookie" not in headers:
        return endpoint
    own = [cookie.strip() for cookie in headers["cookie"].split(";")]
    names = {cookie.partition("=")[0] for cookie in own}
    added = [cookie for cookie in from_arguments.split("; ") if cookie.partition("=")[0] not in names]
    return replace(endpoint, headers=headers | {"cookie": "; ".join(own + added)})


def _readable(response: httpx2.Response) -> str:
    if not response.content:
        return ""
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()[:100]
    if _TEXT.fullmatch(media_type):
        if "json" in media_type:
            # Indents and \u escapes would take up much of the model's window.
            with suppress(ValueError, RecursionError):
                return _compact(response.content)
        text = response.text.removeprefix("\ufeff").strip()
        if len(_NOT_TEXT.findall(text[:2000])) <= len(text[:2000]) // 10:
            return text
    return f"The response is a file ({media_type or 'of unknown type'}, {len(response.content):,} bytes), not text."


def _compact(content: bytes) -> str:
    """Numbers stay as they were written: 19.90 is a price."""
    return msgspec.json.encode(json.loads(content, parse_float=msgspec.Raw)).decode()
