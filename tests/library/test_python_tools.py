from __future__ import annotations

import json
import sys
import threading
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import TYPE_CHECKING, Annotated

import pytest
from pydantic import BaseModel, Field

import citewell
from citewell.core.errors import InvalidInputError, SetupError
from citewell.tools.python_loading import load_python_tools, tools_in

if TYPE_CHECKING:
    from collections.abc import Mapping


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


@dataclass
class Address:
    title: str


class Parcel(BaseModel):
    to: Address
    kilos: float = Field(gt=0, description="With the box")


class Folder(BaseModel):
    inside: list[Folder] = []


def only(holder):
    (found,) = tools_in(holder)
    return found.tool


async def test_hints_give_the_schema_and_the_types_that_arrive():
    class Note(BaseModel):
        on: date

    @citewell.tool(name="send-parcels", risk="high")
    def send(
        parcels: list[Parcel],
        /,
        schema: Note,
        context: citewell.ToolContext,
        speed: Annotated[Speed, Field(description="How soon")] = Speed.SLOW,
        tries: int = Field(2, le=5),
    ) -> Mapping:
        assert threading.current_thread() is not threading.main_thread()
        return {
            "to": parcels[0].to.title,
            "year": schema.on.year,
            "speed": speed.name,
            "by": context.call_id,
            "n": tries,
        }

    tool = only(send)
    schema = tool.spec.parameters
    assert (tool.spec.name, tool.risk, schema["required"]) == ("send-parcels", "high", ["parcels", "schema"])
    assert list(schema["properties"]) == ["parcels", "schema", "speed", "tries"]
    parcel = schema["properties"]["parcels"]["items"]["properties"]
    assert parcel["to"]["properties"] == {"title": {"type": "string"}}
    assert parcel["kilos"] == {"type": "number", "exclusiveMinimum": 0, "description": "With the box"}
    speed = {"type": "string", "enum": ["slow", "fast"], "default": "slow", "description": "How soon"}
    assert schema["properties"]["speed"] == speed

    given = {"parcels": [{"to": {"title": "Köln"}, "kilos": 1}], "schema": {"on": "2027-03-01"}, "speed": "fast"}
    result = await tool.run(given, citewell.ToolContext(call_id="7"))
    assert result == '{"to":"Köln","year":2027,"speed":"FAST","by":"7","n":2}'
    with pytest.raises(InvalidInputError, match=r"\$\.schema\.on: .*valid date"):
        await tool.run(given | {"schema": {"on": "soon"}}, citewell.ToolContext())


@pytest.mark.parametrize(
    "section",
    ["Args:\n    part: Its number.", "Parameters\n----------\npart : str\n    Its number.", ":param part: Its number."],
)
def test_a_docstring_in_any_style_describes_the_parameters(section):
    def stock(part: str): ...

    stock.__doc__ = f"Counts a part.\n\n{section}"
    spec = only(citewell.tool(stock)).spec
    assert (spec.description, spec.parameters["properties"]["part"]["description"]) == ("Counts a part.", "Its number.")


async def test_methods_stay_callable_and_a_type_may_hold_itself():
    class Disk:
        size = 3

        @citewell.tool
        async def used(self, folder: Folder):
            return self.size + len(folder.inside)

        @citewell.tool(enabled=False)
        @staticmethod
        def leave():
            sys.exit()

        @property
        def never_read(self):
            raise AssertionError

    leave, used = tools_in(Disk())
    assert await Disk().used(Folder()) == 3
    assert json.loads(await used.tool.run({"folder": {"inside": [{"inside": [{}]}]}}, citewell.ToolContext())) == 4
    assert "Folder" in used.tool.spec.parameters["$defs"]
    assert (leave.enabled, used.enabled) == (False, True)
    with pytest.raises(RuntimeError, match="end the process"):
        await leave.tool.run({}, citewell.ToolContext())


def test_mistakes_in_the_decorator_are_named():
    with pytest.raises(ValueError, match="low, medium or high"):
        citewell.tool(risk="huge")
    with pytest.raises(ValueError, match="tool name 'two words'"):
        citewell.tool(name="two words")(lambda: 1)
    with pytest.raises(TypeError, match="by keyword"):
        citewell.tool("name")


@pytest.fixture
def write(tmp_path, monkeypatch):
    def write(module, signature):
        (tmp_path / f"{module}.py").write_text(f"import citewell\n@citewell.tool\ndef {signature}: ...")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, module, raising=False)

    return write


def test_tools_come_from_named_modules_and_entry_points_only(tmp_path, write):
    package = tmp_path / "acme-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: acme\nVersion: 1")
    (package / "entry_points.txt").write_text("[citewell.tools]\nacme = installed")
    for module in ("installed", "named", "unnamed"):
        write(module, f"from_{module}()")

    loaded = load_python_tools(" named, named:from_named ,")

    assert [each.origin for each in loaded] == ["installed:from_installed", "named:from_named"]
    assert "unnamed" not in sys.modules


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("nowhere", "names nowhere, which cannot be loaded .*No module named"),
        ("json", "names json. json has no tools"),
        ("vague", "names vague. vague:look cannot be a tool: name 'Thing' is not defined"),
        ("first,second", "Two tools are called look: first:look and second:look"),
    ],
)
def test_a_failure_to_load_names_the_module(write, names, cause):
    write("vague", "look(at: 'Thing')")
    write("first", "look()")
    write("second", "look()")
    with pytest.raises(SetupError, match=cause):
        load_python_tools(names)
