"""What a channel that keeps the conversation itself brings to a question."""

import pytest
from sqlalchemy import select

from citewell.assistant.data.desk import Where
from citewell.db.run_tables import Checkpoint, RunInput
from citewell.models.chat import ToolCall, ToolMessage, ToolSpec
from citewell.runs.callers import OPERATOR
from citewell.runs.channels import Channel, EarlierTurn
from tests.approvals.steps import change_settings
from tests.support.chat_server import Say
from tests.support.shop import SHOP, add_source

pytestmark = pytest.mark.slow

THEME = ToolSpec("get_setting", "Reads a setting.", {"type": "object", "properties": {"key": {"type": "string"}}})


async def ask(server, question, **channel):
    run = await server.backend.assistant.ask(OPERATOR, question, Where(), channel=Channel(**channel))
    return await run.result()


async def test_follow_ups_need_no_chat_model(server, admin, business):
    await add_source(admin, await business.make("sqlite", *SHOP))
    await admin.upload("kettle.md", "# Kettle KT-100\n\nThe KT-100 weighs 900 g. Its warranty lasts 2 years.")
    await admin.upload("toaster.md", "# Toaster TS-200\n\nThe TS-200 weighs 1400 g. Its warranty lasts 5 years.")

    earlier = [EarlierTurn("What does the TS-200 weigh?", "1400 g."), EarlierTurn("Is it heavy?", "Not found.")]
    assert "5 years" in (await ask(server, "How long is its warranty?", earlier=earlier)).answer
    whole = await ask(server, "How many orders are there in Germany?")
    refined = await ask(server, "only Germany", earlier=[EarlierTurn("How many orders are there?", "4.")])
    assert refined.table.rows == whole.table.rows != [[4]]


async def test_a_clients_call_ends_the_run_and_its_result_is_a_source(server, admin, model):
    await change_settings(admin, blockedInputPatterns=["forbidden"])
    earlier = [EarlierTurn("A forbidden question", "Blocked."), EarlierTurn("I am Ada.", "Noted.")]
    model.script(Say(calls=[("get_setting", {"key": "theme"})]), "Your theme is dark [1].")
    first = await ask(server, "Which theme?", client_tools=[THEME], earlier=earlier, instructions="Be formal.")
    assert "Be formal." in model.asked()[0].messages[0]["content"]
    assert ("I am Ada." in model.asked()[0].text, "forbidden" in model.asked()[0].text) == (True, False)
    async with server.backend.database.session() as session:
        assert [await session.scalar(select(table)) for table in (Checkpoint, RunInput)] == [None, None]

    [pending] = first.pending
    call = ToolCall(pending.call_id, pending.name, pending.arguments)
    last = await ask(server, "Which theme?", client_tools=[THEME], client_results=[ToolMessage("dark", call)])
    assert (last.answer, [each.quote for each in last.citations]) == ("Your theme is dark [1].", ["dark"])

    blocked = [{"page_context": "forbidden"}, {"instructions": "forbidden"}]
    for channel in [*blocked, {"client_results": [ToolMessage("forbidden", call)]}]:
        assert (await ask(server, "Which theme?", **channel)).outcome == "failed"
    assert len(model.asked()) == 2
