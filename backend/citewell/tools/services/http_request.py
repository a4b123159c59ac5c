"""From a model's arguments to one request. No argument can change the host, climb the path or add a header."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote, urlencode

import httpx2

from citewell.core.errors import InvalidInputError
from citewell.tools.outbound import check_header, web_address
from citewell.tools.services.http_binding import PATH_VARIABLE, Binding, Place, Slot

_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_MEDIA_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded", "text": "text/plain"}
_MAX_URL_LENGTH = 16_000
_COOKIE_SAFE = "!#$&'()*+/:<=>?@[]^`{|}"


def check_path(path: str) -> None:
    route, _, query = path.partition("?")
    if "://" in route or route.startswith("//"):
        raise InvalidInputError("The path is a whole address. Give only what follows the service's, like /orders/{id}.")
    if "{" in query:
        raise InvalidInputError("The path's query holds a parameter. Take it out, and list it as a query parameter.")
    if re.search(r"[{}\x00-\x1f\x7f]", PATH_VARIABLE.sub("", route) + query) or "{{" in route:
        raise InvalidInputError("The path has a stray brace or line break. Write it like /orders/{id}.")
    if _climbs(route) or len(path) > 2000:
        raise InvalidInputError("The path may not hold “..” or be longer than 2,000 characters.")


def build_request(base_url: str, binding: Binding, arguments: dict[str, Any]) -> httpx2.Request:
    def given(place: Place) -> list[tuple[Slot, Any]]:
        slots = [slot for slot in binding.slots if slot.place == place and slot.argument in arguments]
        # Null has a meaning only in JSON.
        keeps_null = place == "body" and binding.body == "json"
        return [
            (slot, arguments[slot.argument]) for slot in slots if keeps_null or arguments[slot.argument] is not None
        ]

    try:
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise InvalidInputError("An argument holds a broken character or a number that is not finite.") from None
    headers = httpx2.Headers({"Accept": "application/json, */*;q=0.8", "User-Agent": "Citewell"}, "utf-8")
    for slot, value in given("header"):
        check_header(slot.name, text := _joined(slot, value).strip())
        headers[slot.name] = text
    if cookies := [f"{slot.name}={quote(_joined(slot, value), _COOKIE_SAFE)}" for slot, value in given("cookie")]:
        headers["Cookie"] = "; ".join(cookies)
    url = _url(web_address(base_url), binding, dict(given("path")), given("query"))
    fields = given("body")
    if binding.body is None or not (fields or binding.body_required):
        return httpx2.Request(binding.method, url, headers=headers)
    if binding.body == "multipart":
        return httpx2.Request(binding.method, url, headers=headers, files=list(_parts(fields)))
    headers["Content-Type"] = binding.media_type or _MEDIA_TYPES[binding.body]
    return httpx2.Request(binding.method, url, headers=headers, content=_content(binding, fields))


def _url(base: httpx2.URL, binding: Binding, values: dict[Slot, Any], query: list[tuple[Slot, Any]]) -> httpx2.URL:
    route, _, fixed = binding.path.partition("#")[0].partition("?")
    segments = {slot.name: _segment(slot, value) for slot, value in values.items()}
    # The pattern's group makes every second piece a name.
    pieces = PATH_VARIABLE.split(route)
    if missing := [name for name in pieces[1::2] if not unquote(segments.get(name, "")).strip()]:
        raise InvalidInputError(f"The argument {missing[0]} is empty. Give it a value.")
    pieces[1::2] = [segments[name] for name in pieces[1::2]]
    pieces[::2] = [quote(piece, "/%:@!$&'()*+,;=") for piece in pieces[::2]]
    if _climbs(route := "".join(pieces)):
        raise InvalidInputError("An argument in the path may not be “.” or “..”, nor hold them between slashes.")
    path = base.raw_path.decode().partition("?")[0]
    if route:
        path = f"{path.rstrip('/')}/{route.removeprefix('/')}"
    preset = [part for part in (base.query.decode(), quote(fixed, "%&=+,:/@")) if part]
    taken = httpx2.QueryParams("&".join(preset))
    pairs = [pair for slot, value in query for pair in _pairs(slot, value) if pair[0] not in taken]
    target = f"{path}?{'&'.join([*preset, urlencode(pairs, safe=',', quote_via=quote)])}".rstrip("?&")
    if len(target) > _MAX_URL_LENGTH:
        raise InvalidInputError(f"The address would be longer than {_MAX_URL_LENGTH:,} characters. Send less.")
    return base.copy_with(raw_path=target.encode(), fragment=None)


def _climbs(route: str) -> bool:
    """As any server or proxy may read it: decoded once or twice, with backslashes, or with ;parameters."""
    return any(part.partition(";")[0] in {".", ".."} for part in re.split(r"[/\\]", unquote(unquote(route))))


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _items(slot: Slot, value: Any) -> list[str]:
    if slot.style == "json":
        return [json.dumps(value, ensure_ascii=False, separators=(",", ":"))]
    if isinstance(value, dict) and slot.explode:
        return [f"{key}={_text(item)}" for key, item in value.items()]
    if isinstance(value, dict):
        return [_text(part) for pair in value.items() for part in pair]
    return [_text(item) for item in value] if isinstance(value, list) else [_text(value)]


def _joined(slot: Slot, value: Any) -> str:
    return _SEPARATORS.get(slot.style, ",").join(_items(slot, value))


def _segment(slot: Slot, value: Any) -> str:
    items = [quote(item, "=" if isinstance(value, dict) else "") for item in _items(slot, value)]
    if slot.style == "label":
        return "." + ("." if slot.explode else ",").join(items)
    if slot.style == "matrix":
        start = ";" if slot.explode and isinstance(value, dict) else f";{quote(slot.name)}="
        return start + (start if slot.explode else ",").join(items)
    return quote(_SEPARATORS.get(slot.style, ","), ",").join(items)


def _pairs(slot: Slot, value: Any) -> Iterator[tuple[str, str]]:
    if slot.style == "deepObject":
        yield from _bracketed(slot.name, value)
    elif slot.style == "json" or not slot.explode:
        yield slot.name, _joined(slot, value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from ((key, _text(each)) for each in (item if isinstance(item, list) else [item]) if each is not None)
    else:
        yield from ((slot.name, item) for item in _items(slot, value))


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    elif value is not None:
        yield name, _text(value)


def _content(binding: Binding, fields: list[tuple[Slot, Any]]) -> str:
    if binding.body == "form":
        return urlencode([pair for slot, value in fields for pair in _pairs(slot, value)])
    named = {slot.name: value for slot, value in fields}
    if binding.body == "text":
        return _text(named.get("", ""))
    return json.dumps(named.get("", named), ensure_ascii=False)


def _parts(fields: list[tuple[Slot, Any]]) -> Iterator[tuple[str, tuple[str | None, bytes, str | None]]]:
    for slot, value in fields:
        for item in value if isinstance(value, list) else [value]:
            filename = f"{slot.name}.txt" if slot.style == "file" else None
            yield slot.name, (filename, _text(item).encode(), "application/json" if isinstance(item, dict) else None)
