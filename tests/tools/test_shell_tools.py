import asyncio
import json

import psutil
import pytest

from citewell.cli.doctor import doctor
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.waiting import InputAnswer
from citewell.models.chat import ToolCall
from citewell.tools.executor import Executor
from citewell.tools.operator_file import load_operator_file
from citewell.tools.shell import shell_tools
from tests.support.waiting import eventually

TOOLS = """
[shell.words]
description = "Prints each argument in brackets."
command = ["printf", "[%s]", "{text}", "--count={count}", "--label={label}", "{{kept}}"]
risk = "low"
parameters.text = {}
parameters.count = { type = "integer", default = 3, maximum = 9 }
parameters.label = { required = false }

[shell.surroundings]
description = "Prints its environment."
command = ["env"]
env = { REGION = "eu" }

[shell.input]
description = "Prints its input."
command = ["cat"]

[shell.fails]
description = "Fails."
command = ["sh", "-c", "echo No such order >&2; exit 3"]

[shell.floods]
description = "Never stops writing."
command = ["yes"]

[shell.missing]
description = "Is not installed."
command = ["./not-installed"]

[shell.hangs]
description = "Starts a child and waits."
command = ["sh", "-c", "sleep 600 & echo $! > child; wait"]

[shell.late]
description = "The same, with little time."
command = ["sh", "-c", "sleep 600 & echo $! > child; wait"]
timeout = 1

[mcp.files]
command = ["cat"]
"""


def loaded(folder, text, encoding="utf-8"):
    (folder / "tools.toml").write_text(text, encoding)
    return load_operator_file(Config(home=folder))


@pytest.fixture
def run(tmp_path):
    async def record(*_, **__):
        pass

    async def accept(_):
        return InputAnswer(accept=True)

    tools = shell_tools(loaded(tmp_path, TOOLS).shell)
    executor = Executor(tools, timeout=30, emit=lambda _: None, wrap=lambda call: call, record=record, decide=accept)

    async def run(name, **arguments):
        return (await executor.run(ToolCall(id="1", name=name, arguments=json.dumps(arguments)))).text

    return run


async def test_an_argument_stays_one_word_and_never_becomes_an_option(run):
    assert await run("words", text="a b; $(id) * {count}") == "[a b; $(id) * {count}][--count=3][{kept}]"
    assert await run("words", text="", count=-1, label="-x") == "[][--count=-1][--label=-x][{kept}]"
    for text in ("--help", "+5", "@options"):
        assert "may not begin with" in await run("words", text=text)
    assert "NUL" in await run("words", text="a\0b")
    assert "maximum of 9" in await run("words", text="a", count=10)


async def test_a_command_gets_nothing_of_the_server_and_its_failures_go_to_the_model(run, monkeypatch):
    monkeypatch.setenv("CITEWELL_SECRET_KEY", "secret")
    assert {line.partition("=")[0] for line in (await run("surroundings")).splitlines()} == {"PATH", "LANG", "REGION"}
    assert await run("input") == "The command succeeded, with no output."
    assert await run("fails") == "Error: The command ended with status 3. No such order"
    assert (await run("floods")).startswith("Error: The command was stopped after 1 MB of output. It began: y\ny")
    assert "Cannot start ./not-installed: No such file" in await run("missing")


async def test_a_stop_or_a_timeout_ends_the_children_too(run, tmp_path):
    noted = tmp_path / "child"

    def has_ended():
        try:
            return psutil.Process(int(noted.read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    running = asyncio.create_task(run("hangs"))
    await eventually(lambda: noted.exists() and noted.read_text())
    assert not has_ended()
    running.cancel()
    await asyncio.wait([running])
    await eventually(has_ended)

    noted.unlink()
    assert "no result within 1 s" in await run("late")
    await eventually(has_ended)


def test_the_file_is_optional_and_its_tools_need_approval_unless_it_says_otherwise(tmp_path):
    assert load_operator_file(Config(home=tmp_path)).shell == {}
    with pytest.raises(SetupError, match="Cannot read"):
        load_operator_file(Config(home=tmp_path, tools_file=tmp_path / "named.toml"))
    tools = loaded(tmp_path, TOOLS.replace("\n", "\r\n"), "utf-8-sig")
    assert [tool.risk for tool in shell_tools(tools.shell)[:2]] == ["low", "high"]
    assert (tools.mcp["files"].command, tools.mcp["files"].cwd) == (["cat"], str(tmp_path))


def test_an_error_names_the_entry(tmp_path):
    entry = '[shell.size]\ndescription = "Size."\n'
    for text, cause in [
        (entry + 'command = "du -sh"', r"\[shell.size\]: Give the command as a list"),
        (entry + 'command = ["du"]\nrisc = "low"', r"\[shell.size\].*unknown field `risc`"),
        (entry + 'command = ["du"]\nrisk = "none"', r"\[shell.size\].*`risk`"),
        (entry + 'command = ["du", "{folder}"]', "{folder} is not among its parameters"),
        (entry + 'command = ["{a}"]\nparameters.a = {}', "program cannot be a parameter"),
        (entry + 'command = ["du"]\nparameters.a = {}', "does not use the parameter a"),
        (entry + 'command = ["du", "{a}"]\nparameters.a = { pattern = "(" }', "parameter a is wrong"),
        (entry + 'command = ["du", "{a}"]\nparameters.a = { default = 1 }', "parameter a is wrong"),
        ("[mcp.files]\nenv = {}", r"\[mcp.files\].*`command`"),
        ('[[shell]]\ncommand = ["du"]', "has no name"),
        ("[shells.size]", "“shells” is unknown"),
        ("[shell.size", "not valid TOML"),
    ]:
        with pytest.raises(SetupError, match=cause):
            loaded(tmp_path, text)
    with pytest.raises(SetupError, match="Save it as UTF-8"):
        loaded(tmp_path, TOOLS, "utf-16")


async def test_doctor_reports_a_missing_program_and_a_bad_file(tmp_path, urls, capsys):
    config = Config(home=tmp_path, database_url=urls.database_url, redis_url=urls.redis_url)
    loaded(tmp_path, TOOLS)
    assert await asyncio.to_thread(doctor, config)
    [warning] = [line for line in capsys.readouterr().out.splitlines() if line.startswith("warn  Tools file")]
    assert "[shell.missing]: cannot run ./not-installed" in warning

    (tmp_path / "tools.toml").write_text('[shell.size]\ncommand = ["du"]')
    assert not await asyncio.to_thread(doctor, config)
    assert "[shell.size]: Add a description" in capsys.readouterr().out
