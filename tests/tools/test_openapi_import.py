import json

import msgspec
import pytest
from jsonschema import Draft202012Validator

from citewell.core.errors import CitewellError
from citewell.tools.services.http_binding import Binding
from citewell.tools.services.http_request import build_request
from citewell.tools.services.openapi.specification import fetch_specification, read_specification
from citewell.tools.services.service import Endpoint
from tests.support.recorder import recording

SHOP = """\
openapi: 3.0.3
info: {title: Café shop}
servers:
  - url: https://{region}.shop.example/v{version}/
    variables: {region: {default: eu}, version: {default: 2}}
paths:
  /orders/{id}:
    parameters:
      - {name: id, in: path, schema: {type: integer}}
      - &country {name: country, in: query, schema: {type: string, enum: [NO, SE, 12:30, 2024-01-01]}}
    put:
      operationId: orders.update
      parameters:
        - {<<: *country, required: true}
        - {name: X-Key, in: header, required: true}
        - {name: Authorization, in: header, required: true}
      requestBody: {$ref: '#/components/requestBodies/Order'}
    delete: {operationId: orders.update}
    get: {}
  /broken:
    get: {parameters: [{$ref: '#/components/parameters/Gone'}]}
    put: {parameters: [{$ref: 'common.yaml#/Page'}]}
    post: {requestBody: {content: {image/png: {}}}}
    patch: {servers: [{url: 'https://files.example'}]}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: x-key}
  requestBodies:
    Order: {content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}
  schemas:
    Stored:
      properties: {created: {type: string, readOnly: true}, id: {type: string}}
    Order:
      allOf:
        - $ref: '#/components/schemas/Stored'
        - required: [created, total]
          properties:
            total: {type: number, minimum: 0, exclusiveMinimum: true}
            note: {type: string, nullable: true}
            parent: {$ref: '#/components/schemas/Order'}
"""


def read(document, url=""):
    return read_specification(json.dumps(document), url)


def request_for(operation, arguments):
    Draft202012Validator.check_schema(operation.parameters)
    Draft202012Validator(operation.parameters).validate(arguments)
    return build_request("https://api.example", msgspec.convert(operation.binding, Binding), arguments)


def test_operations_load_and_the_rest_are_listed_with_why():
    shop = read_specification(SHOP)

    assert (shop.title, shop.base_url) == ("Café shop", "https://eu.shop.example/v2")
    assert [(each.name, each.risk) for each in shop.operations] == [
        ("orders_update", "medium"),
        ("orders_update_delete_orders_id", "high"),
        ("get_orders_id", "low"),
    ]
    causes = {"GET": "does not exist", "PUT": "another file", "POST": "image/png", "PATCH": "another server"}
    assert [each.name for each in shop.skipped] == [f"{method} /broken" for method in causes]
    assert all(cause in each.reason for each, cause in zip(shop.skipped, causes.values(), strict=True))
    update = shop.operations[0]
    assert update.parameters["required"] == ["id", "country", "total"]
    assert update.parameters["properties"] == {
        "id": {"type": "integer"},
        "country": {"type": "string", "enum": ["NO", "SE", "12:30", "2024-01-01"]},
        "body_id": {"type": "string"},
        "total": {"type": "number", "exclusiveMinimum": 0},
        "note": {"type": ["string", "null"]},
        "parent": {"type": "object", "description": "Of the same form as what holds it."},
    }
    request = request_for(update, {"id": 7, "country": "NO", "body_id": "x", "total": 2.5, "note": None})
    assert request.url.raw_path == b"/orders/7?country=NO"
    assert json.loads(request.content) == {"id": "x", "total": 2.5, "note": None}


def test_a_file_reads_the_same_however_it_was_saved():
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read_specification(SHOP.replace("\n", "\r\n").encode(encoding)) == read_specification(SHOP)


def test_swagger_2():
    listed = {"type": "array", "items": {"type": "string"}}
    paths = {
        "/pets": {
            "get": {"parameters": [{"name": "tags", "in": "query", **listed}]},
            "put": {"parameters": [{"name": "names", "in": "body", "required": True, "schema": listed}]},
            "post": {"parameters": [{"name": "tag", "in": "formData", "collectionFormat": "multi", **listed}]},
            "patch": {"parameters": [{"name": "bio", "in": "formData", "type": "file", "required": True}]},
        }
    }
    pets = read({"swagger": "2.0", "host": "pets.example", "basePath": "/v2", "schemes": ["HTTP"], "paths": paths})
    find, replace, add, upload = pets.operations

    assert pets.base_url == "http://pets.example/v2"
    assert request_for(find, {"tags": ["a", "b"]}).url.query == b"tags=a,b"
    assert request_for(replace, {"body": ["a"]}).content == b'["a"]'
    assert request_for(add, {"tag": ["a", "b"]}).content == b"tag=a&tag=b"
    assert b'name="bio"; filename="bio.txt"' in request_for(upload, {"bio": "Woof"}).read()


async def test_a_relative_server_builds_on_where_the_file_came_from():
    document = {"openapi": "3.1.0", "servers": [{"url": "../v1"}], "paths": {"/a": {"get": {}}}}
    async with recording() as service:
        service.answer("/spec", 302, location="/shop/docs/openapi.json")
        service.answer("/shop/docs/openapi.json", body=json.dumps(document).encode())
        service.answer("/gone", 404)
        fetched = await fetch_specification(Endpoint(f"{service.url}/spec", [service.host]))
        with pytest.raises(CitewellError, match="answered 404"):
            await fetch_specification(Endpoint(f"{service.url}/gone", [service.host]))
    assert fetched.base_url == f"{service.url}/shop/v1"
    assert read(document).base_url == ""
    swagger = {"swagger": "2.0", "basePath": "/v2", "paths": document["paths"]}
    assert [read(swagger, url).base_url for url in ("", "http://a.example:81/s.json")] == ["", "http://a.example:81/v2"]


def test_a_schema_that_unfolds_without_end_is_cut_to_fit_a_prompt():
    schemas = {
        f"S{level}": {"properties": {f"p{each}": {"$ref": f"#/s/S{level + 1}"} for each in range(10)}}
        for level in range(30)
    }
    body = {"content": {"application/json": {"schema": {"$ref": "#/s/S0"}}}}
    [operation] = read({"openapi": "3.1.0", "s": schemas, "paths": {"/": {"post": {"requestBody": body}}}}).operations
    assert len(json.dumps(operation.parameters)) < 20_000
    assert request_for(operation, {"p0": {"p1": {"p2": {"p3": {}}}}}).content == b'{"p0": {"p1": {"p2": {"p3": {}}}}}'


def test_what_is_no_specification_is_refused_with_its_cause():
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
    for content, cause in [
        (b" ", "empty"),
        (b"<!doctype html><title>Swagger UI</title>", "web page"),
        (b'{"openapi": "3.0.0",\n}', "not valid JSON.*line 2"),
        (b"openapi: 3.0.0\npaths: [\n", "not valid YAML.*line 3"),
        (b"paths:\n\t/a: {}", "not tabs"),
        (b"just words", "not an OpenAPI"),
        (b'{"swaggerVersion": "1.2"}', "Version 1.2"),
        (b"openapi: 3.1.0", "no operations"),
        (aliases, "aliases written out"),
        ("a: &a [*a]", "alias"),
        ("a: " + "[" * 150 + "]" * 150, "nested"),
        ("[" * 100_000, "nested"),
        (b" " * 20_000_001, "larger than 20 MB"),
    ]:
        with pytest.raises(CitewellError, match=cause):
            read_specification(content)
