"""Plans as files."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.core.errors import InvalidInputError
from citewell.plans.completing import completed
from citewell.plans.definition import Parameter, PlanForm, PlanStep, ResultTemplate
from citewell.plans.yaml_files import from_yaml, to_yaml

TYPED = """\
# Written by hand
name: 2026
description: Größe
published: yes
parameters:
  - {name: country, type: choice, choices: [no, 007, 1.10, true], default: no}
  - {name: release, default: 1.10, required: no}
  - {name: from, type: date, default: 2026-03-04}
steps:
  - &first
    id: 1
    ask: <<country>>
    collections: Handbook
  - <<: *first
    id: 2
    after: 1
  - tool: book
    title:
    arguments: {zip: 007, country: NO, day: 2026-03-04, at: 1:30, n: 7, sure: true, text: "7", note: ~}
  - form: |
      Two
      lines
"""
TRICKY = ["<<", "<<a>>", "no", "007", "1e3", "nULL", "~", "", " ", "\n", "\r", "\t", ": ", "#", "\x85", "\ufeff", "😀"]
TEXTS = st.lists(st.sampled_from(TRICKY), max_size=3).map("".join)
VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)


def test_a_value_without_quotes_means_what_its_field_needs():
    form = from_yaml(TYPED.encode())
    plan = completed(form)

    assert (plan.name, form.published) == ("2026", True)
    assert plan.parameters[0].choices == ["no", "007", "1.10", "true"]
    assert [each.default for each in plan.parameters] == ["no", "1.10", "2026-03-04"]
    assert plan.steps[1] == PlanStep("2", after=["1"], ask="<<country>>", collections=["Handbook"])
    assert list(plan.steps[2].arguments.values()) == ["007", "NO", "2026-03-04", "1:30", 7, True, "7", None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_plan(encoding):
    assert from_yaml(f"---\n{TYPED}---\n".replace("\n", "\r\n").encode(encoding)) == from_yaml(TYPED.encode())


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(TEXTS, VALUES)
def test_an_export_reads_back_exactly(text, value):
    steps = [PlanStep(ask=text), PlanStep(tool="t", arguments={text: value})]
    parameters = [Parameter("p", label=text, default=text), Parameter("n", "number", default=0.1)]
    plan = completed(PlanForm(name="no", parameters=parameters, steps=steps, result=ResultTemplate(value=value)))

    assert msgspec.json.encode(completed(from_yaml(to_yaml(plan).encode()))) == msgspec.json.encode(plan)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
WIDE = f"a: &a {'x' * 100_000}\nb: [{'*a,' * 10_000}]"


@pytest.mark.parametrize(
    ("data", "told"),
    [
        pytest.param(BOMB.encode(), "over 20,000 values", id="aliases"),
        pytest.param(WIDE.encode(), "500,000 characters", id="long aliases"),
        pytest.param(b"[" * 50 + b"]" * 50, "levels deep", id="depth"),
        pytest.param(b"[" * 100_000, "nesting depth|levels deep", id="endless depth"),
        (b"a: &a [*a]", "names nothing"),
        (b"name: a\nsteps: []\nname: b", "Line 3 gives “name” a second time"),
        (b"name: a\nsteps:\n\t- ask: b", "line 3.*not tabs"),
        (b"name: a\nsteps:\n  - ask: Note: this", "line 3.*quote"),
        ("name: Größe".encode("cp1252"), "Save it as UTF-8"),
        (b"name: a\nsteps: [{aks: b}]", r"unknown field `aks`.*steps\[0\]"),
        (b"name: a\n---\nname: b", "one plan"),
        (b"", "one plan"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, told):
    with pytest.raises(InvalidInputError, match=told):
        from_yaml(data)
