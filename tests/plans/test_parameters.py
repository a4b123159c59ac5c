"""Values as people and curl give them."""

import pytest
from jsonschema import Draft202012Validator

from citewell.core.errors import InvalidFieldsError
from citewell.plans.definition import Parameter
from citewell.plans.parameters import schema_of, validated


def parameter(kind):
    return [Parameter("x", kind, choices=["Low", "High"] if kind == "choice" else [])]


@pytest.mark.parametrize(
    ("kind", "spellings", "meant"),
    [
        ("text", [" 4711 ", 4711, "47\x0011"], "4711"),
        ("number", [1250.5, "1250.50", "1,250.50", "1.250,50", "1\u202f250,5", "1'250.5", "１２５０.５"], 1250.5),
        ("number", ["−0,125", "-.125", "-1.25e-1"], -0.125),
        ("integer", [1200, 1200.0, "1,200", "1 200", "+01200"], 1200),
        ("boolean", [False, "No", "FALSE", 0, "off"], False),
        (
            "date",
            ["2026-03-31", "2026/3/31", "31.03.2026", "3/31/2026", "31 March 2026", "2026年3月31日"],
            "2026-03-31",
        ),
        ("date", ["2026-03-04T23:30:00-08:00", "20260304", "March 4, 2026", "4 Mar 2026"], "2026-03-04"),
        ("choice", ["High", " high ", "HIGH"], "High"),
        ("list", [["a", 2], "a, 2", "a\r\n2\r\n", "a;2", '["a", "2"]'], ["a", "2"]),
    ],
)
def test_a_value_is_read_however_it_is_spelt(kind, spellings, meant):
    for spelling in spellings:
        assert validated(parameter(kind), {"x": spelling}) == {"x": meant}, spelling
    assert Draft202012Validator(schema_of(parameter(kind))).is_valid({"x": meant})


@pytest.mark.parametrize(
    ("kind", "values", "told"),
    [
        ("text", [None, "  "], "required"),
        ("text", ["x" * 100_001], "Shorten"),
        ("text", [{"a": 1}], "Give a text"),
        ("number", ["1,250"], "two ways"),
        ("number", [True, "NaN", float("inf"), "12 EUR", "1e999", "1,2,3", 10**400], "Give a number"),
        ("integer", [1.5, "1,5"], "whole number"),
        ("integer", ["1.000"], "two ways"),
        ("boolean", ["maybe", 2], "true or false"),
        ("date", ["03/04/2026", "March 2026"], "more than one day"),
        ("date", ["2026-02-30", "2026-31-03", "tomorrow", "31/03/26", 5], "year-month-day"),
        ("choice", ["Middle"], "Low, High"),
        ("list", [["a"] * 1001], "1,000 or fewer"),
    ],
)
def test_a_doubtful_value_is_refused_and_never_guessed(kind, values, told):
    for value in values:
        with pytest.raises(InvalidFieldsError, match=told):
            validated(parameter(kind), {"x": value})


def test_defaults_fill_blanks_and_each_fault_has_its_field():
    parameters = [Parameter("n", "integer", default=7), Parameter("note", required=False), Parameter("city")]

    assert validated(parameters, {"n": "", "city": "Oslo"}) == {"n": 7, "note": None, "city": "Oslo"}
    assert validated(parameters, {"n": 0, "city": "Oslo"})["n"] == 0
    assert schema_of(parameters)["required"] == ["city"]
    with pytest.raises(InvalidFieldsError) as refused:
        validated(parameters, {"n": "many", "town": "Oslo"})
    assert refused.value.errors.keys() == {"n", "town", "city"}
