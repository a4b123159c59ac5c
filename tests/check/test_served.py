from tests.support.chat_server import Say
from tests.support.server import body

UNSUPPORTED = "*(not supported by the sources)*"

SHEET = "# Aurora printer\n\nThe Aurora printer prints 30 pages a minute. It weighs 9 kg."
WARRANTY = "# Aurora warranty\n\nThe warranty of the Aurora printer lasts two years."


async def reloaded(client, answer):
    return body(await client.get(f"/api/chat/conversations/{answer['conversationId']}/messages"))["items"][0]["answer"]


async def test_an_invented_price_is_not_shown_as_supported(admin, chat_server):
    await admin.upload("aurora.md", SHEET)
    chat_server.script(
        "The Aurora printer costs 199 euros [1].", "It weighs nine kilograms [1]. It costs 199 euros [1]."
    )

    answer = await admin.ask("What does the Aurora printer cost?")
    assert (answer["outcome"], answer["citations"]) == ("not_found", [])
    assert [passage["document"] for passage in answer["nearest"]] == ["aurora.md"]
    assert "199" not in answer["answer"]
    assert await reloaded(admin, answer) == answer

    answer = await admin.ask("What does the Aurora printer weigh and cost?")
    assert answer["answer"] == f"It weighs nine kilograms [1]. It costs 199 euros. {UNSUPPORTED}"
    assert [check["verdict"] for check in answer["checks"]] == ["supported", "unsupported"]
    assert await reloaded(admin, answer) == answer


async def test_dead_wrong_and_split_markers_are_mended_for_good(admin, chat_server):
    await admin.upload("aurora.md", SHEET)
    await admin.upload("warranty.md", WARRANTY)
    # Whichever source is the first, one of the two sentences that cite it is wrong to.
    deltas = [
        "The Aurora weighs 9 kg [7]. Its warranty runs for 2 years [",
        "1]. It prints 30 pages per minute [1",
        "].",
    ]
    chat_server.script(Say(deltas))

    events = await admin.ask_streaming("Tell me about the Aurora printer and its warranty")
    answer = events[-1].data
    number = {citation["document"]: citation["number"] for citation in answer["citations"]}
    sheet, warranty = number["aurora.md"], number["warranty.md"]
    assert answer["answer"] == (
        f"The Aurora weighs 9 kg [{sheet}]. Its warranty runs for 2 years [{warranty}]. "
        f"It prints 30 pages per minute [{sheet}]."
    )
    assert [event.data["check"] for event in events if event.type == "check"] == answer["checks"]
    saved = await reloaded(admin, answer)
    assert (saved["answer"], saved["citations"]) == (answer["answer"], answer["citations"])
