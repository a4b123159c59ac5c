"""Tools that run a program of the operator's, with no shell between."""

import asyncio
import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from citewell.core.errors import CitewellError, InvalidInputError, UnavailableError
from citewell.models.chat import ToolSpec
from citewell.tools.context import ToolContext
from citewell.tools.operator_file import PLACEHOLDER, ShellCommand, placeholders
from citewell.tools.tool import Tool

MAX_OUTPUT_BYTES = 1_000_000
_KEPT_BYTES = 30_000
_ERROR_LENGTH = 2000
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}


def shell_tools(commands: Mapping[str, ShellCommand]) -> list[Tool]:
    return [
        Tool(
            ToolSpec(name, shell.description, _schema(shell)),
            partial(_run, shell),
            risk=shell.risk,
            timeout=shell.timeout,
        )
        for name, shell in commands.items()
    ]


def _schema(shell: ShellCommand) -> dict[str, Any]:
    keywords = ("type", "description", "default", "enum", "pattern", "minimum", "maximum")
    return {
        "type": "object",
        "properties": {
            name: {keyword: value for keyword in keywords if (value := getattr(parameter, keyword)) not in (None, "")}
            for name, parameter in shell.parameters.items()
        },
        "required": [name for name, each in shell.parameters.items() if each.required and each.default is None],
        "additionalProperties": False,
    }


def _argv(shell: ShellCommand, arguments: dict[str, Any]) -> list[str]:
    values = {}
    for name, parameter in shell.parameters.items():
        if (value := arguments.get(name, parameter.default)) is None:
            continue
        text = str(int(value) if parameter.type == "integer" else value)
        values[name] = text.lower() if parameter.type == "boolean" else text
        if "\0" in text:
            raise InvalidInputError(f"The argument {name} holds a NUL character. Take it out.")
    argv: list[str] = []
    for template in shell.command:
        names = placeholders(template)
        if not values.keys() >= set(names):
            continue
        word = PLACEHOLDER.sub(lambda match: values[match[1]] if match[1] else match[0][0], template)
        # Some programs take +word as an option too, and @word as a file of options.
        is_option = word.startswith(("-", "+", "@")) and word[0] != template[0]
        if is_option and not all(shell.parameters[name].enum for name in names):
            raise InvalidInputError(f"The argument {names[0]} may not begin with “{word[0]}”, as an option does.")
        argv.append(word)
    return argv


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.kept = {1: bytearray(), 2: bytearray()}
        self.sizes = {1: 0, 2: 0}
        self.over = asyncio.Event()
        """It has exited, or written too much."""
        self.closed = asyncio.Event()

    @property
    def flooded(self) -> bool:
        return sum(self.sizes.values()) > MAX_OUTPUT_BYTES

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.kept[fd] += data[: _KEPT_BYTES - len(self.kept[fd])]
        self.sizes[fd] += len(data)
        if self.flooded:
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, _: Exception | None) -> None:
        self.closed.set()

    def text(self, fd: int) -> str:
        text = self.kept[fd].decode(errors="replace").rstrip()
        return f"{text}\n(The rest is left out.)" if self.sizes[fd] > _KEPT_BYTES else text


async def _run(shell: ShellCommand, arguments: dict[str, Any], _: ToolContext) -> str:
    """The executor's timeout cancels it."""
    argv = _argv(shell, arguments)
    try:
        process, output = await asyncio.get_running_loop().subprocess_exec(
            _Output,
            *argv,
            stdin=asyncio.subprocess.DEVNULL,
            env=ENVIRONMENT | shell.env,
            cwd=shell.cwd,
            start_new_session=True,
        )
    except OSError as error:
        raise UnavailableError(f"Cannot start {argv[0]}: {error.strerror}. The operator must check the tool.") from None
    try:
        try:
            await output.over.wait()
        finally:
            # Also after it has exited: its children would live on, and hold the pipes open.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL)
        await output.closed.wait()
    finally:
        process.close()
    if output.flooded:
        start = (output.text(1) or output.text(2))[:_ERROR_LENGTH]
        raise CitewellError(f"The command was stopped after {MAX_OUTPUT_BYTES / 1e6:g} MB of output. It began: {start}")
    if status := process.get_returncode():
        said = "\n".join(text[:_ERROR_LENGTH] for fd in (2, 1) if (text := output.text(fd)))
        raise CitewellError(f"The command ended with status {status}. {said}".strip())
    return output.text(1) or output.text(2) or "The command succeeded, with no output."
