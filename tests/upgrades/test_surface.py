"""A program that was written against a release keeps working."""

import json
from dataclasses import dataclass
from typing import Literal

import click
import pytest
from pydantic_settings import BaseSettings

from tests.support.reused import app_for
from tests.upgrades.surface.python import of_names
from tests.upgrades.surface.reading import of_command, of_variables, of_widget, read
from tests.upgrades.surface.record import RECORD, breaks, parsed, update, written
from tests.upgrades.surface.schemas import of_openapi


@pytest.fixture(scope="module")
def app():
    with app_for(None) as app:
        yield app


@pytest.fixture(scope="module")
def surface(app):
    return read(app)


@pytest.fixture(scope="module")
def openapi(app):
    """A few real routes, as text, so that each test changes a copy."""
    document = app.openapi_schema.to_schema()
    kept = ("/api/search", "/api/chat/stream", "/api/admin/users", "/api/admin/settings")
    return json.dumps(document | {"paths": {path: document["paths"][path] for path in kept}})


def test_nothing_released_is_gone(surface):
    found = breaks(parsed(RECORD.read_text()), surface)

    assert not found, "\n".join(["Keep these working, and add the new form beside them:", *found])


def test_the_record_holds_every_part():
    released = parsed(RECORD.read_text())

    assert {"GET", "POST", "command", "environment", "mcp", "python", "settings", "tools.toml", "widget"} <= {
        owner.split()[0] for owner in released
    }
    assert "stream" in released["POST /v1/chat/completions takes"]


def test_an_update_adds_and_never_takes_away(tmp_path, surface):
    record, less = tmp_path / "surface.txt", {owner: surface[owner] for owner in surface.keys() - {"mcp ask"}}
    record.write_text(written(less))

    assert update(record, surface) == []
    assert update(record, less) == ["mcp ask is gone"]
    assert parsed(record.read_text()) == surface


def _events(paths):
    return paths["/api/chat/stream"]["post"]["responses"]["200"]["content"]["text/event-stream"]["schema"]["oneOf"]


def _users(paths):
    return {each["name"]: each for each in paths["/api/admin/users"]["get"]["parameters"]}


ROUTE_CHANGES = {
    "POST /api/search takes is gone": lambda paths, _: paths.pop("/api/search"),
    "GET /api/admin/users takes is gone": lambda paths, _: paths["/api/admin/users"].pop("get"),
    "query.role is gone": lambda paths, _: _users(paths)["role"].update(name="kind"),
    "query.role has become required": lambda paths, _: _users(paths)["role"].update(required=True),
    "200.json is gone": lambda paths, _: paths["/api/search"]["post"]["responses"].pop("200"),
    "<meta> is gone": lambda paths, _: _events(paths).pop(0),
    "takes json: limit is gone": lambda _, shapes: shapes["Search"]["properties"].pop("limit"),
    "limit has become required": lambda _, shapes: shapes["Search"]["required"].append("limit"),
    "limit can no longer be integer": lambda _, shapes: shapes["Search"]["properties"]["limit"].update(type="string"),
    "tenant has become required": lambda _, shapes: (
        shapes["Search"]["properties"].update(tenant={}),
        shapes["Search"]["required"].append("tenant"),
    ),
    "hits[]: page is gone": lambda _, shapes: shapes["SearchHit"]["properties"].pop("page"),
    "text can now be null": lambda _, shapes: shapes["SearchHit"]["properties"]["text"].update(type=["string", "null"]),
    "outcome can no longer be 'stopped'": lambda _, shapes: shapes["FinalEvent"]["properties"]["outcome"][
        "enum"
    ].remove("stopped"),
    "siteName is gone": lambda _, shapes: shapes["Settings"]["properties"].pop("siteName"),
}


@pytest.mark.parametrize("expected", ROUTE_CHANGES)
def test_a_break_of_a_route_is_caught(openapi, expected):
    document = json.loads(openapi)
    before = of_openapi(document)
    ROUTE_CHANGES[expected](document["paths"], document["components"]["schemas"])

    assert expected in "\n".join(breaks(before, of_openapi(document)))


def test_additions_and_renamed_classes_break_nothing(openapi):
    document = json.loads(openapi.replace("SearchHit", "Found"))
    shapes = document["components"]["schemas"]
    shapes["Search"]["properties"]["near"] = {"type": "object", "properties": {"page": {}}, "required": ["page"]}
    shapes["Search"]["properties"]["limit"]["type"] = ["number", "null"]
    shapes["Search"]["required"].clear()
    shapes["Found"]["properties"] |= {"page": {"type": "integer"}, "language": {"type": "string"}}
    shapes["Found"]["required"].append("language")
    shapes["FinalEvent"]["properties"]["outcome"]["enum"].append("postponed")

    assert breaks(of_openapi(json.loads(openapi)), of_openapi(document)) == []


def test_a_break_of_a_command_is_caught():
    def commands(**parameters):
        listed = [click.Command(name, params=each) for name, each in parameters.items()]
        return of_command("c", click.Group(commands=listed))

    before = commands(
        doctor=[],
        ask=[
            click.Option(["--json", "-j"], is_flag=True),
            click.Option(["--demo"], is_flag=True),
            click.Option(["--as"], type=click.Choice(["csv", "text"])),
            click.Option(["--home"]),
        ],
    )
    after = commands(
        added=[click.Argument(["file"])],
        ask=[
            click.Option(["--json"], is_flag=True),
            click.Option(["--demo"]),
            click.Option(["--as"], type=click.Choice(["text", "yaml"])),
            click.Option(["--home"], required=True),
            click.Option(["--quiet"], is_flag=True),
            click.Argument(["question"]),
        ],
    )

    assert breaks(before, after) == [
        "command c ask: #1 has become required",
        "command c ask: --as can no longer be 'csv'",
        "command c ask: --demo can no longer be flag",
        "command c ask: --home has become required",
        "command c ask: -j is gone",
        "command c doctor is gone",
    ]


def test_a_break_of_a_variable_is_caught():
    class Before(BaseSettings, env_prefix="C_"):
        home: str = ""
        key: str = ""
        mode: Literal["a", "b"] = "a"

    class After(BaseSettings, env_prefix="C_"):
        key: str
        mode: Literal["a", "c"] = "a"
        added: int = 0

    assert breaks(of_variables(Before), of_variables(After)) == [
        "environment: C_HOME is gone",
        "environment: C_KEY has become required",
        "environment: C_MODE can no longer be 'b'",
    ]


def library_before():
    @dataclass
    class Answer:
        text: str
        outcome: Literal["found", "lost"]

    class Client:
        def __init__(self, url, key=None):
            self.url = url

        async def ask(self, question, limit=1, *, wait=0) -> list[Answer]: ...
        async def stop(self): ...
        def close(self): ...

    class ApiError(ValueError): ...

    def tool(function): ...

    return {"Client": Client, "ApiError": ApiError, "tool": tool}


def library_after():
    @dataclass
    class Answer:
        outcome: Literal["found"]

    class Client:
        def __init__(self, url, key, timeout=1): ...
        async def ask(self, question, *, limit=1) -> list[Answer]: ...
        def stop(self): ...

    class ApiError(Exception): ...

    return {"Client": Client, "ApiError": ApiError}


def test_a_break_of_a_python_name_is_caught():
    before, after = (of_names({"lib": names()}, package="tests") for names in (library_before, library_after))

    assert {line.removeprefix("python ") for line in breaks(before, after)} >= {
        "lib: tool is gone",
        "ApiError: (ValueError) is gone",
        "Client: close is gone",
        "Client: url is gone",
        "Client: stop can no longer be async",
        "Client(): key has become required",
        "Client.ask(): wait is gone",
        "Client.ask(): limit can no longer be #2",
        "Answer: text is gone",
        "Answer: outcome can no longer be 'lost'",
    }


def test_a_break_of_the_widget_is_caught():
    before = of_widget(
        "export interface WidgetOptions {\n  title?: string\n  theme?: 'light' | 'dark'\n  accent?: string\n}\n",
        "const { widget, theme } = script.dataset",
    )
    after = of_widget(
        "export interface WidgetOptions {\n  title: string\n  theme?: 'light'\n}\n", "const { widget } = script.dataset"
    )

    assert breaks(before, after) == [
        "widget WidgetOptions: accent is gone",
        "widget WidgetOptions: theme can no longer be 'dark'",
        "widget WidgetOptions: title has become required",
        "widget attributes: theme is gone",
    ]
