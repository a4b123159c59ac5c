import pytest

from citewell.core.schemas import validator_of


@pytest.mark.parametrize(
    ("text", "fault"), [("aaa", None), ("b", "does not match"), ("a" * 80 + "b", "takes too long")]
)
def test_a_pattern_gets_little_time_also_behind_a_reference(text, fault):
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "properties": {"code": {"pattern": "^(a|aa)+$"}, "inner": {"$ref": "#"}},
    }

    errors = list(validator_of(schema).iter_errors({"inner": {"code": text}}))

    assert [fault in error.message for error in errors] == ([True] if fault else [])
