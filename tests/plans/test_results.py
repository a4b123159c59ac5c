import pytest

from tests.plans.asked import POLICY, cited, run, saved
from tests.support.chat_server import Refuse

MEALS = {"id": "meals", "ask": "What is the daily meal allowance?", "model": "none"}
HOTELS = {"id": "hotels", "ask": "What is the hotel limit in <<city>>?", "model": "none"}
PARIS = {"city": "Paris"}


def schema(**types):
    return {
        "type": "object",
        "properties": {name: {"type": each} for name, each in types.items()},
        "required": [*types],
    }


@pytest.fixture(autouse=True)
async def _policy(admin):
    await admin.upload("policy.md", POLICY)


async def test_template_renumbers_citations_and_fills_a_typed_value(admin):
    template = {
        "text": "<<note>>\n\n<<hotels>>\n\n<<meals>>\n\n<<hotels>>",
        "value": {"meals": "<<meals>>", "nights": "<<nights>>"},
        "schema": schema(meals="string", nights="integer"),
    }
    parameters = [{"name": "city"}, {"name": "note"}, {"name": "nights", "type": "integer"}]
    plan = await saved(admin, MEALS, HOTELS, parameters=parameters, result=template)

    result = (await run(admin, plan, parameters=PARIS | {"note": "See [2]", "nights": 3}))["result"]

    note, *answers = result["text"].split("\n\n")
    assert note == r"See \[2\]"
    assert [each[-3:] for each in answers] == ["[1]", "[2]", "[1]"]
    assert cited(result) == [(1, "policy.md", None), (2, "policy.md", None)]
    assert "190 euros" in result["citations"][0]["quote"]
    assert result["value"] == {"meals": "The daily meal allowance is 45 euros.", "nights": 3}


@pytest.mark.slow
async def test_without_a_model_a_schema_is_filled_by_name_or_the_run_says_why_not(admin):
    async def ending(**result):
        return await run(admin, await saved(admin, HOTELS, result=result), parameters=PARIS)

    by_name = await ending(schema=schema(city="string", hotels="string"))
    assert by_name["result"]["value"] == PARIS | {"hotels": "In Paris the limit is 190 euros a night."}

    unfilled = await ending(schema=schema(limit="number"))
    assert (unfilled["status"], unfilled["result"]) == ("failed", None)
    assert "No chat model is set up" in unfilled["error"]
    assert "'limit' is a required property" in unfilled["error"]

    unfitting = await ending(schema=schema(limit="number"), value={"limit": "<<city>>"})
    assert "$.limit: 'Paris' is not of type 'number'" in unfitting["error"]


@pytest.mark.slow
async def test_not_found_is_never_taken_for_a_value(admin):
    step = {"id": "mascot", "ask": "What is the name of the company mascot?"}

    done = await run(admin, await saved(admin, step, result={"schema": schema(mascot="string")}))

    assert "'mascot' is a required property" in done["error"]


@pytest.mark.slow
async def test_model_extracts_the_value_and_is_sent_back_until_it_fits(admin, chat_server):
    plan = await saved(admin, HOTELS, result={"schema": schema(limit="number")})
    chat_server.script('{"limit": "high"}', '{"limit": 190}', "NOT_FOUND limit", Refuse(400), purpose="extract")

    done, missing, down = [await run(admin, plan, parameters=PARIS) for _ in range(3)]

    assert done["result"]["value"] == {"limit": 190}
    assert "190 euros" in chat_server.asked("extract")[0].messages[-1]["content"]
    assert "does not give limit" in missing["error"]
    assert "400" in down["error"]
