"""Finding and filling placeholders."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.plans.definition import Parameter, PlanStep
from citewell.plans.placeholders import StepOutput, dependencies, fill_arguments, fill_text, fill_value, find

NAMES = ["a", "due-date", "城市"]
PIECES = ["<<", ">>", "<<a>>", "\\1", "\\g<0>", "{a}", "%s", "\n", "é", " ", "a", "."]
KNOWN = {
    "count": 3,
    "note": None,
    "cities": ["Oslo", "Rome"],
    "spend": StepOutput("It was 12.", {"rows": [[12, True]], "Unit price": 0}),
}


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.text("a >.\n\\{é", max_size=4), st.sampled_from(NAMES), st.sampled_from(["", " "]))),
    st.fixed_dictionaries({name: st.lists(st.sampled_from(PIECES), max_size=5).map("".join) for name in NAMES}),
)
def test_each_placeholder_is_found_and_filled_once_whatever_the_values_hold(parts, values):
    template = "".join(f"{text}<<{pad}{name}{pad}>>" for text, name, pad in parts)

    assert [each.name for each in find({"deep": [template]})] == list(dict.fromkeys(name for _, name, _ in parts))
    assert fill_text(template, values) == "".join(text + values[name] for text, name, _ in parts)


def test_a_placeholder_that_stands_alone_keeps_its_type():
    template = ["<<count>>", "<<count>> nights", "<<spend>>", "<<spend.rows.-1.1>>", {"<<count>>": "<<spend.rows.*>>"}]

    assert fill_value(template, KNOWN) == [3, "3 nights", "It was 12.", True, {"<<count>>": [[12, True]]}]
    assert fill_text("<<cities>>|<<note>>|<<spend.Unit price>>", KNOWN) == "Oslo, Rome||0"
    assert fill_arguments({"note": "<<note>>", "meant": None}, KNOWN) == {"meant": None}


@pytest.mark.parametrize(
    ("template", "told"),
    [("<<spend.rows.1>>", "spend.rows is a list of 1"), ("<<spend.row>>", "has only rows"), ("<<x>>", "names no")],
)
def test_a_missing_part_is_named(template, told):
    with pytest.raises(InvalidInputError, match=told):
        fill_text(template, KNOWN)


def test_filling_has_a_limit():
    with pytest.raises(TooLargeError):
        fill_value(["<<big>>"] * 11, {"big": "x" * 100_000})


def test_a_step_waits_for_the_steps_that_it_names_anywhere():
    steps = [
        PlanStep("a", ask="<<topic>>"),
        PlanStep("b", tool="t", arguments={"x": [{"y": "<<a.rows>>"}]}),
        PlanStep("c", form="Well?", after=["a"], fields=[Parameter("sum", default="<<b>>")]),
    ]

    assert dependencies(steps) == {"a": [], "b": ["a"], "c": ["a", "b"]}
