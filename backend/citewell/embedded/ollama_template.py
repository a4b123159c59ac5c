"""A model's own chat template, rewritten from Jinja into the Go template that Ollama runs.

Left to itself, Ollama picks the likeliest of a few templates that it knows, or uses none, and says nothing.
"""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from citewell.core.errors import InvalidInputError

_SYSTEM, _FIRST, _REPLY, _LAST = "\ue000", "\ue001", "\ue002", "\ue003"
_TURNS = (("user", _FIRST), ("assistant", _REPLY), ("user", _LAST))
_SPECIAL_TOKEN = re.compile(r"<[^<>\s]{1,40}>")


@dataclass(frozen=True)
class ChatFormat:
    template: str
    stop: list[str]


def chat_format(jinja: str, *, eos_token: str) -> ChatFormat:
    """Renders a conversation of placeholders, and keeps what the template wrote between them."""
    try:
        plain = _render(jinja, _TURNS, eos_token)
        opening, before_reply, after_reply, ending = re.split(f"[{_FIRST}{_REPLY}{_LAST}]", plain)
    except (TemplateError, TypeError, ValueError) as error:
        raise InvalidInputError(
            f"Its chat template cannot be followed ({error}). Install the model by its name in Ollama's library."
        ) from error
    before_system, after_system = _around_system(jinja, eos_token) or (opening, "\n\n")
    template = (
        f"{{{{ if .System }}}}{_text(before_system)}{{{{ .System }}}}{_text(after_system)}"
        f"{{{{ else }}}}{_text(opening)}{{{{ end }}}}"
        '{{ range $i, $_ := .Messages }}{{ if eq .Role "user" }}{{ .Content }}'
        f"{{{{ if eq (len (slice $.Messages $i)) 1 }}}}{_text(ending)}{{{{ else }}}}{_text(before_reply)}{{{{ end }}}}"
        f'{{{{ else if eq .Role "assistant" }}}}{{{{ .Content }}}}{_text(after_reply)}{{{{ end }}}}{{{{ end }}}}'
    )
    return ChatFormat(template, stop=_SPECIAL_TOKEN.findall(after_reply))


def _around_system(jinja: str, eos_token: str) -> tuple[str, str] | None:
    """None for a model that takes no instructions ahead of the first question."""
    try:
        head = _render(jinja, (("system", _SYSTEM), *_TURNS), eos_token).partition(_FIRST)[0]
    except TemplateError:
        return None
    before, found, after = head.partition(_SYSTEM)
    return (before, after) if found else None


def _render(jinja: str, turns: tuple[tuple[str, str], ...], eos_token: str) -> str:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # These tags only mark the text that a trainer learns from.
    template = environment.from_string(re.sub(r"(\{%-? ?(?:end)?)generation( ?-?%\})", r"\1with\2", jinja))
    return template.render(
        messages=[{"role": role, "content": content} for role, content in turns],
        add_generation_prompt=True,
        enable_thinking=False,
        bos_token="",  # Ollama adds it.
        eos_token=eos_token,
        raise_exception=_refuse,
        strftime_now=datetime.now().astimezone().strftime,
    )


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)


def _text(literal: str) -> str:
    return f"{{{{ {json.dumps(literal, ensure_ascii=False)} }}}}"
