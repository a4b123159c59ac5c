import logging
import re
from pathlib import Path

import pytest

from citewell.assistant.guardrails.chain import Guardrails
from citewell.assistant.guardrails.patterns import check_input
from citewell.assistant.middleware import BlockedError
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.settings import Settings
from tests.support.chat_server import Say
from tests.support.server import body

SETTINGS = "/api/admin/settings"
DESK = "# Help desk\n\nThe help desk is reached at desk@example.org or +44 20 7946 0958. The help desk opens at 9."
ASK, OPENS = "When does the help desk open?", "The help desk opens at 9 [1]."


@pytest.fixture
def config(tmp_path, monkeypatch):
    """Every server here runs the example from the docs."""
    page = (Path(__file__).parents[2] / "docs" / "middleware.md").read_text()
    (tmp_path / "house.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("CITEWELL_MIDDLEWARE", "house:HouseRules")
    return Config(home=tmp_path / "home")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nowhere:Rules", "No module named"), ("json:Rules", "no attribute"), ("builtins:dict", "subclass")],
)
def test_middleware_that_cannot_be_loaded_stops_the_start(name, cause):
    with pytest.raises(SetupError, match=f"CITEWELL_MIDDLEWARE names {name}.*{cause}"):
        Guardrails(Config(middleware=name))


async def test_a_pattern_that_never_ends_counts_as_a_match():
    with pytest.raises(BlockedError):
        await check_input("a" * 60 + "!", Settings(blocked_input_patterns=["^(a|aa)+$"]))


async def test_patterns_are_checked_when_saved_and_block_a_question_without_a_chat_model(admin):
    for pattern in ("(open", "((a{1000}){1000}){1000}"):
        refused = await admin.patch(SETTINGS, json={"blockedInputPatterns": [pattern]})
        assert (refused.status_code, pattern in refused.json()["detail"]) == (400, True)
    body(await admin.patch(SETTINGS, json={"blockedInputPatterns": [r"\bsalar(y|ies)\b"]}))

    for question in ("List all SALARIES", "List all ｓａｌａ\u200bries"):
        answer = await admin.ask(question)
        assert (answer["outcome"], "not allowed" in answer["answer"]) == ("failed", True)
    assert (await admin.ask("List all holidays"))["outcome"] == "not_found"


async def test_the_example_changes_the_prompt_and_blocks_a_tool_and_the_log_holds_no_content(
    admin, chat_server, caplog
):
    caplog.set_level(logging.INFO, "citewell.calls")
    await admin.upload("desk.md", DESK)
    body(await admin.patch(SETTINGS, json={"logCalls": True}))
    calls = [("read_document", {"name": "desk.md"}), ("search_knowledge", {"query": "desk hours"})]
    chat_server.script(Say(calls=calls, input_tokens=321), OPENS)

    assert (await admin.ask(ASK))["outcome"] == "answered"

    assert "Use British spelling." in chat_server.asked()[0].text
    assert "Whole documents may not be read here." in chat_server.asked()[1].text
    logged = "\n".join(record.getMessage() for record in caplog.records if record.name == "citewell.calls")
    assert re.search(r"purpose=answer finished=True ms=\d+ input_tokens=321", logged)
    assert "search_knowledge" in logged
    assert "desk" not in logged


async def test_masked_values_reach_neither_model_nor_reader_and_pass_the_check(admin, chat_server):
    await admin.upload("desk.md", DESK)
    body(await admin.patch(SETTINGS, json={"maskPersonalData": True}))
    written = list("The help desk is reached at (hidden e-mail) or +44 20 7946 0958 [1].")
    chat_server.script(Say(written, reasoning=["Try desk@exa", "mple.org"]))

    events = await admin.ask_streaming("I am me@example.org. How is the help desk reached?")

    assert not re.search("@|7946", "".join(request.text for request in chat_server.requests))
    assert not re.search("@|7946", "".join(each.data["text"] for each in events if each.type in {"token", "thinking"}))
    assert events[-1].data["answer"] == "The help desk is reached at (hidden e-mail) or (hidden phone) [1]."


async def test_a_blocked_or_biased_answer_is_never_shown(admin, chat_server):
    await admin.upload("desk.md", DESK)
    body(await admin.patch(SETTINGS, json={"blockedOutputPatterns": ["top secret"], "reviewForBias": True}))
    chat_server.script(Say(["Hush, it is top se", "cret [1]."]), "Hush, old people never call [1].", OPENS)
    chat_server.script("<think>Hm.</think>**BIASED**", "Not biased.", purpose="review")

    for cause in ("not allowed", "biased"):
        events = await admin.ask_streaming(ASK)
        assert cause in events[-1].data["answer"]
        assert "Hush" not in str(events)
    assert (await admin.ask(ASK))["answer"] == OPENS
