"""The tools that start programs. Only the operator can define them, in a file, and never the console."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct, field

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.waiting import Risk

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([A-Za-z_]\w*)\}")
"""A parameter's name in braces, or a doubled brace that stands for one."""

_NAME = re.compile(r"[A-Za-z][\w-]{0,63}", re.ASCII)
Scalar = str | int | float | bool


class Program(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    command: Annotated[list[str], Meta(min_length=1)]
    """The program, then its arguments."""
    env: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None
    """Absolute once loaded: the file's own folder, unless the file names another."""
    description: str = ""


class StdioServer(Program, frozen=True, kw_only=True):
    risk: Risk | None = None
    """For all of its tools, in place of what the server says of them."""
    timeout: Annotated[float, Meta(gt=0, le=3600)] | None = None
    """In seconds, for a call or a listing."""


class ShellParameter(Struct, frozen=True, forbid_unknown_fields=True):
    type: Literal["string", "integer", "number", "boolean"] = "string"
    description: str = ""
    default: Scalar | None = None
    required: bool = True
    enum: Annotated[list[Scalar], Meta(min_length=1)] | None = None
    pattern: str | None = None
    minimum: float | None = None
    maximum: float | None = None


class ShellCommand(Program, frozen=True, kw_only=True):
    parameters: dict[str, ShellParameter] = field(default_factory=dict)
    risk: Risk = "high"
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30


class OperatorFile(Struct, frozen=True):
    shell: dict[str, ShellCommand] = field(default_factory=dict)
    mcp: dict[str, StdioServer] = field(default_factory=dict)


Entry = TypeVar("Entry", bound=Program)


def operator_file_path(config: Config) -> Path:
    return config.tools_file.expanduser().absolute() if config.tools_file else config.home / "tools.toml"


def load_operator_file(config: Config) -> OperatorFile:
    path = operator_file_path(config)
    if config.tools_file is None and not path.exists():
        return OperatorFile()
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Check the file and CITEWELL_TOOLS_FILE.") from None
    except UnicodeError:
        raise SetupError(f"{path} is not in UTF-8, which TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from None
    if unknown := sorted(tables.keys() - {"shell", "mcp"}):
        raise SetupError(f"{path}: “{unknown[0]}” is unknown. Begin each entry with [shell.NAME] or [mcp.NAME].")
    return OperatorFile(_entries(path, tables, "shell", ShellCommand), _entries(path, tables, "mcp", StdioServer))


def _entries(path: Path, tables: dict[str, Any], section: str, shape: type[Entry]) -> dict[str, Entry]:
    named = tables.get(section, {})
    if not isinstance(named, dict) or not all(isinstance(table, dict) for table in named.values()):
        raise SetupError(f"{path}: an entry of {section} has no name. Begin it with [{section}.NAME].")
    entries = {}
    for name, table in named.items():
        try:
            if not _NAME.fullmatch(name):
                raise ValueError("A name begins with a letter, and has up to 64 letters, digits, _ and -")
            if isinstance(table.get("command"), str):
                raise ValueError('Give the command as a list, like ["du", "-sh", "{folder}"]. No shell splits it')
            if table.get("risk", "high") not in get_args(Risk):
                raise ValueError('The `risk` is "low", "medium" or "high"')
            entry = msgspec.convert(table, shape)
            if isinstance(entry, ShellCommand):
                _check(entry)
        except (ValueError, msgspec.ValidationError) as error:
            raise SetupError(f"{path}, [{section}.{name}]: {str(error).replace('`$.', '`')}.") from None
        entries[name] = msgspec.structs.replace(entry, cwd=str(path.parent / Path(entry.cwd or "").expanduser()))
    return entries


def placeholders(word: str) -> list[str]:
    return [name for name in PLACEHOLDER.findall(word) if name]


def _check(shell: ShellCommand) -> None:
    if not shell.description.strip():
        raise ValueError("Add a description, from which the model knows when to use the tool")
    if placeholders(shell.command[0]):
        raise ValueError("The program cannot be a parameter. Write its name out")
    used = {name for word in shell.command for name in placeholders(word)}
    if unknown := sorted(used - shell.parameters.keys()):
        name = unknown[0]
        raise ValueError(f"{{{name}}} is not among its parameters. Add it, or write {{{{{name}}}}} to keep the braces")
    if unused := sorted(shell.parameters.keys() - used):
        raise ValueError(f"The command does not use the parameter {unused[0]}. Put {{{unused[0]}}} in it")
    kinds = {"string": str, "integer": int, "number": float, "boolean": bool}
    for name, parameter in shell.parameters.items():
        try:
            re.compile(parameter.pattern or "")
            for value in [parameter.default, *(parameter.enum or [])]:
                msgspec.convert(value, kinds[parameter.type] | None)
        except (re.error, msgspec.ValidationError) as error:
            raise ValueError(f"The pattern, default or enum of the parameter {name} is wrong: {error}") from None
