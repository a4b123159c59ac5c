import json

import msgspec
import pytest

from citewell.core.errors import CitewellError, InvalidInputError
from citewell.tools.services import http
from citewell.tools.services.http_binding import Binding, Slot
from citewell.tools.services.http_definition import HttpDefinition, operation_of
from citewell.tools.services.http_request import build_request
from citewell.tools.services.service import Endpoint
from tests.support.recorder import recording


def defined(**fields):
    return operation_of(msgspec.convert({"name": "tool", "description": "Does it.", **fields}, HttpDefinition))


@pytest.fixture(scope="module")
async def service():
    async with recording() as service:
        yield service


async def call(service, operation, arguments, *, base="", headers=None):
    return await http.call(Endpoint(service.url + base, [service.host], headers or {}), operation, arguments)


async def test_each_argument_arrives_in_its_place(service):
    operation = defined(
        method="POST",
        path=" orders/{id}/notes?v=2 ",
        parameters=[
            {"name": "tag[]", "type": "array", "place": "query"},
            {"name": "key", "place": "query"},
            {"name": "X-Reason", "place": "header"},
            {"name": "X-Tenant", "place": "header"},
            {"name": "theme", "place": "cookie"},
        ],
        schema={
            "properties": {"text": {"$ref": "#/$defs/t"}},
            "required": ["text"],
            "$defs": {"t": {"type": "string"}},
        },
    )
    assert (operation.risk, operation.parameters["required"]) == ("medium", ["text", "id"])
    arguments = {"id": "a/b?c#d é", "tag": ["x&y=1", "z"], "key": "theirs", "text": "hé"}
    arguments |= {"X-Reason": "größe", "X-Tenant": "theirs", "theme": "a; role=admin"}

    await call(service, operation, arguments, base="/v1/?key=own", headers={"x-tenant": "own", "Cookie": "s=1"})

    sent = service.received[-1]
    assert sent.target == "/v1/orders/a%2Fb%3Fc%23d%20%C3%A9/notes?key=own&v=2&tag%5B%5D=x%26y%3D1&tag%5B%5D=z"
    assert (sent.headers["x-reason"], sent.headers["x-tenant"]) == ("größe", "own")
    assert sent.headers["cookie"] == "s=1; theme=a%3B%20role=admin"
    assert (sent.headers["content-type"], json.loads(sent.body)) == ("application/json", {"text": "hé"})


async def test_forms_and_multipart_bodies(service):
    parameters = [{"name": "note"}, {"name": "urgent", "type": "boolean"}]
    arguments = {"note": "a&b c", "urgent": True}
    await call(service, defined(method="PUT", body="form", parameters=parameters), arguments)
    assert service.received[-1].body == b"note=a%26b+c&urgent=true"
    await call(service, defined(method="PUT", body="multipart", parameters=parameters), arguments)
    assert service.received[-1].headers["content-type"].startswith("multipart/form-data; boundary=")
    assert b'name="note"\r\n\r\na&b c\r\n' in service.received[-1].body


def test_styles_are_written_as_openapi_describes_them():
    colours, mix = ["blue", "black"], {"R": 100, "G": 200}
    for place, style, explode, value, expected in [
        ("query", "form", True, colours, "/?c=blue&c=black"),
        ("query", "form", False, colours, "/?c=blue,black"),
        ("query", "form", True, mix, "/?R=100&G=200"),
        ("query", "form", False, mix, "/?c=R,100,G,200"),
        ("query", "form", True, None, "/"),
        ("query", "spaceDelimited", False, colours, "/?c=blue%20black"),
        ("query", "pipeDelimited", False, colours, "/?c=blue%7Cblack"),
        ("query", "deepObject", True, mix, "/?c%5BR%5D=100&c%5BG%5D=200"),
        ("query", "json", True, [1], "/?c=%5B1%5D"),
        ("path", "simple", False, 7.0, "/7"),
        ("path", "simple", True, mix, "/R=100,G=200"),
        ("path", "label", True, colours, "/.blue.black"),
        ("path", "matrix", True, colours, "/;c=blue;c=black"),
        ("path", "matrix", False, colours, "/;c=blue,black"),
    ]:
        binding = Binding("GET", "/{c}" if place == "path" else "", [Slot("c", place, "c", style, explode)])
        assert build_request("https://api.example", binding, {"c": value}).url.raw_path.decode() == expected


def test_an_argument_cannot_leave_its_place():
    operation = defined(path="{name}", parameters=[{"name": "X-Note", "place": "header"}])
    binding = msgspec.convert(operation.binding, Binding)
    for name in ("//other.example", "@other.example", "https://other.example/"):
        url = build_request("https://api.example", binding, {"name": name}).url
        assert (url.host, url.raw_path.count(b"/")) == ("api.example", 1)
    for name in ("..", ".", "", " ", "../admin", "a\\..\\b", "%2e%2e", "..;x", "\ud800", "x" * 20_000):
        with pytest.raises(InvalidInputError):
            build_request("https://api.example/v1", binding, {"name": name})
    with pytest.raises(InvalidInputError, match="line break"):
        build_request("https://api.example", binding, {"name": "a", "X-Note": "a\r\nX-Role: admin"})


def test_a_forwarded_header_is_no_argument():
    parameters = [{"name": "X-User", "place": "header", "required": True}, {"name": "q"}]
    operation = http.without_arguments_for(defined(parameters=parameters), headers=["x-user"])
    assert (list(operation.parameters["properties"]), operation.parameters["required"]) == (["q"], [])
    request = build_request("https://api.example", msgspec.convert(operation.binding, Binding), {"X-User": "boss"})
    assert "x-user" not in request.headers


async def test_what_the_model_reads_of_a_response(service):
    service.answer("/json", body=b'{\n  "name": "caf\\u00e9",\n  "price": 19.90\n}', content_type="application/json")
    service.answer("/latin", body="café".encode("latin-1"), content_type="text/plain; charset=ISO-8859-1")
    service.answer("/pdf", body=b"%PDF-1.7", content_type="application/pdf")
    service.answer("/unnamed", body=bytes(range(256)))
    service.answer("/empty", 204)
    service.answer("/refused", 401, b"Bad token s3cret-value for acme-corporation. " + b"x" * 5000)
    service.answer("/busy", 503, retry_after="30")
    operation = defined(path="/{what}")

    assert [
        await call(service, operation, {"what": what}) for what in ("json", "latin", "pdf", "unnamed", "empty")
    ] == [
        '{"name":"café","price":19.90}',
        "café",
        "The response is a file (application/pdf, 8 bytes), not text.",
        "The response is a file (of unknown type, 256 bytes), not text.",
        "The service answered 204 No Content, with no content.",
    ]
    headers = {"Authorization": "Bearer s3cret-value", "X-Tenant": "acme-corporation"}
    with pytest.raises(CitewellError, match=r"401 Unauthorized\. Bad token \*{4} for acme-corporation\. x{1,2000}$"):
        await call(service, operation, {"what": "refused"}, headers=headers)
    with pytest.raises(CitewellError, match=r"503 Service Unavailable\. Retry after: 30"):
        await call(service, operation, {"what": "busy"})


def test_a_faulty_definition_is_refused_with_its_cause():
    for fields, cause in [
        ({"name": "two words"}, "name has up to 64"),
        ({"description": " "}, "description is empty"),
        ({"path": "https://api.example/orders"}, "whole address"),
        ({"path": "/orders/{id"}, "stray brace"),
        ({"path": "/orders/{{id}}"}, "stray brace"),
        ({"path": "/../orders"}, "may not hold"),
        ({"parameters": [{"name": "a"}, {"name": " a"}]}, "two parameters named a"),
        ({"parameters": [{"name": "id", "place": "path"}]}, "Put {id} there"),
        ({"parameters": [{"name": "a", "place": "body"}]}, "no body"),
        ({"parameters": [{"name": "Host", "place": "header"}]}, "cannot be set as a header"),
        ({"schema": {"type": "array"}}, "must describe an object"),
        ({"schema": {"properties": {"a": {"type": "text"}}}}, "not valid at"),
        ({"schema": {"properties": {"a": {"pattern": "("}}}}, "not valid at"),
        ({"schema": {"properties": {"a": {"$ref": "other.json"}}}}, "another file"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            defined(**fields)
    assert [defined(method=method).risk for method in ("GET", "PATCH", "DELETE")] == ["low", "medium", "high"]
