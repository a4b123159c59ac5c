"""What a save says of a faulty plan."""

import msgspec
import pytest

from citewell.core.errors import InvalidInputError
from citewell.models.chat import ToolSpec
from citewell.plans.checking import problems_of
from citewell.plans.completing import completed
from citewell.plans.definition import PlanForm
from citewell.plans.surroundings import Surroundings
from citewell.tools.built_in import BUILT_IN
from citewell.tools.offers import Offer
from citewell.tools.tool import Tool
from citewell.tools.toolbox import Switched

ARGUMENTS = {"properties": {"to": {"type": "string"}}, "required": ["to"], "additionalProperties": False}


def plan(*steps, name="Main", **fields):
    return completed(msgspec.convert({"name": name, "steps": list(steps), **fields}, PlanForm))


def problems(*steps, **fields):
    offers = BUILT_IN | {"notify": Offer(Tool(ToolSpec("notify", "Tells.", ARGUMENTS), None), "python")}
    others = [
        plan({"ask": "<<n>>"}, name="Leaf", parameters=[{"name": "n", "type": "integer"}]),
        plan({"plan": "far"}, name="Near"),
        plan({"plan": "Main"}, name="Far"),
    ]
    around = Surroundings({name: Switched(each, None) for name, each in offers.items()}, ["Handbook"], ["Shop"], others)
    return problems_of(plan(*steps, **fields), around)


def test_a_sound_plan_has_no_problems():
    steps = [
        {"id": "rule", "ask": "<<topic>> in <<files.0.text>>?", "collections": ["Handbook"], "tools": ["notify"]},
        {"id": "ok", "form": "<<rule>>", "fields": [{"name": "n", "type": "integer", "default": "<<rule.rows.0.0>>"}]},
        {"tool": "notify", "arguments": {"to": "<<ok.n>>"}},
        {"tool": "search_knowledge", "arguments": {"query": "<<topic>>"}},
        {"plan": "LEAF", "serviceGroup": "Ｄｅｆａｕｌｔ", "parameters": {"n": "<<ok.n>>"}},
    ]
    tree = {"type": "object", "properties": {"more": {"$ref": "#"}, "$ref": {"$ref": "#/$defs/n"}}, "$defs": {"n": {}}}

    assert problems(*steps, result={"value": "<<ok.*>>", "schema": tree}) == []
    assert [each.name for each in plan(*steps).parameters] == ["topic"]


@pytest.mark.parametrize(
    ("step", "told"),
    [
        ({"ask": "<<topik>>"}, "<<topik>> names no parameter and no step. Did you mean “topic”?"),
        ({"ask": "<<topic.x>>"}, "a parameter that has none"),
        ({"ask": "<<first.note>>"}, "names no field of that form"),
        ({"ask": "<<step2>>"}, "cycle: step2 → step2"),
        ({"ask": "?", "after": ["frist"]}, "no step “frist”"),
        ({"ask": "?", "id": "first"}, "same id"),
        ({"ask": "?", "id": "topic"}, "A parameter has the same name"),
        ({"ask": "?", "id": "a.b"}, "An id has"),
        ({"ask": " "}, "is empty"),
        ({"ask": "?", "tool": "notify"}, "This has ask and tool"),
        ({}, "This has none"),
        ({"ask": "?", "arguments": {"a": 1}}, "Only a step with “tool”"),
        ({"ask": "?", "collections": ["handbook"]}, "Did you mean “Handbook”?"),
        ({"ask": "?", "dataSource": "Stock"}, "no data source “Stock”"),
        ({"ask": "?", "tools": ["gone"]}, "no tool “gone”"),
        ({"tool": "gone"}, "no tool “gone”"),
        ({"tool": "query_business_data"}, "Use a step with “ask”"),
        ({"tool": "notify"}, "needs the argument “to”"),
        ({"tool": "notify", "arguments": {"to": "a", "cc": "b"}}, "named “cc”"),
        ({"plan": "leaf", "serviceGroup": "hr"}, "no plan “leaf” in the service group “hr”"),
        ({"plan": "leaf"}, "needs the parameter “n”"),
        ({"plan": "leaf", "parameters": {"n": "many"}}, "does not fit"),
        ({"plan": "near"}, "cycle: main → near → far → main"),
        ({"plan": "main", "parameters": {"topic": "x"}}, "cycle: main → main"),
        ({"form": "?", "fields": [{"name": "a", "type": "choice"}]}, "has no choices"),
        ({"form": "?", "fields": [{"name": "a"}, {"name": "a"}]}, "listed 2 times"),
        ({"form": "?", "fields": [{"name": "a", "type": "date", "default": "soon"}]}, "default that does not fit"),
    ],
)
def test_a_fault_is_named_with_its_step(step, told):
    (problem,) = problems({"id": "first", "form": "Go?"}, step, parameters=[{"name": "topic"}])

    assert told in problem.message
    assert (problem.section, problem.index) == ("steps", 1)


def test_every_cycle_among_steps_is_named():
    steps = [{"id": name, "ask": f"<<{other}>>"} for name, other in ("ab", "ba", "cd", "dc", "ea")]

    assert [each.message.split(": ")[1][:9] for each in problems(*steps)] == ["a → b → a", "c → d → c"]


@pytest.mark.parametrize(
    ("schema", "told"),
    [
        ({"type": "text"}, "not valid at $.type"),
        ({"pattern": "("}, "not valid at $.pattern"),
        ({"items": {"$ref": "other.json"}}, "nothing is fetched"),
        ({"items": {"$dynamicRef": "other.json"}}, "nothing is fetched"),
        ({"$ref": "#/$defs/none"}, "no part of it"),
        ({"$ref": "#/const", "const": {"$ref": "other.json"}}, "no part of it"),
        ({"allOf": [{"$ref": "#"}]}, "without end"),
    ],
)
def test_a_result_schema_must_stand_alone(schema, told):
    (problem,) = problems({"ask": "?"}, result={"schema": schema})

    assert told in problem.message
    assert problem.section == "result"


def test_names_in_any_script_get_tool_names_of_their_own():
    names = ["Check invoice", "Prüfung (Q3)", "2026 budget", "发票检查", "差旅政策", "Счёт A", "Отчёт A"]
    tool_names = [plan({"ask": "?"}, name=name).tool_name for name in names]

    assert tool_names[:3] == ["check_invoice", "prufung_q3", "_2026_budget"]
    assert len(set(tool_names)) == len(names)
    assert not any(problems({"ask": "?"}, name=name) for name in names)


def test_a_plan_past_a_limit_is_refused():
    deep = {}
    for _ in range(40):
        deep = {"a": deep}
    for steps, told in [
        ([{"ask": "?"}] * 101, "100 steps"),
        ([{"ask": "x" * 500_001}], "500,000 characters"),
        ([{"tool": "t", "arguments": deep}], "32 levels"),
        ([{"ask": "a\x00"}], "NUL"),
    ]:
        with pytest.raises(InvalidInputError, match=told):
            plan(*steps)
