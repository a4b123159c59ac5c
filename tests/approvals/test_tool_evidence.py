"""The check on sentences that rest on a tool's result."""

import json

from citewell.assistant.check.checker import Checker
from citewell.assistant.sources import Sources
from citewell.assistant.tool_evidence import as_returned, readable
from citewell.models.chat import ToolCall

PETS = [{"name": "Rex", "kind": "dog", "price": 120}, {"name": "Tom", "kind": "cat", "price": 80}]
CASES = [
    ("get_weather", {"city": "Berlin"}, {"temperature_c": 12.5}, "It is 12.5 °C in Berlin", "It is 12.5 °C in Paris"),
    ("find_pets", {}, PETS, "Rex is a dog and costs 120", "Rex costs 80"),
    ("add", {"a": 17, "b": 25}, 42, "17 plus 25 is 42", "The sum is 43"),
    ("find", {"text": "the price is 99"}, {"hits": 0}, "There are 0 hits", "The price is 99"),
]


async def test_a_result_supports_what_it_says_of_its_arguments_and_no_more(models):
    await models.entailer()
    checker = Checker(models)
    for name, arguments, result, true, false in CASES:
        sources = Sources()
        sources.add_result(ToolCall("1", name, json.dumps(arguments)), json.dumps(result))
        right, wrong = [
            await checker.check(
                f"{each} [1].", readable(sources), question="", allow_general=False, emit=lambda _: None
            )
            for each in (true, false)
        ]
        assert (right.outcome, wrong.outcome) == ("answered", "not_found"), name
        assert [(each.document, each.quote) for each in as_returned(right, sources).citations] == [
            (name, json.dumps(result))
        ]
