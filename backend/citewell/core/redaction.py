"""Taking what looks like a secret out of text that is to be logged."""

import re

HIDDEN = "****"

_NAME = r"(?:password|passwd|pwd|secret|token|(?:api|access|secret)[_-]?key|signature|credential|authorization)"
_QUOTED = r"""(?:"(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}')"""
# The first group of each stays.
_SECRETS = (
    re.compile(r"(://)\S{1,500}(?=@)"),
    re.compile(r"\b((?:Bearer|Authorization: Basic) )[\w.~+/=-]{8,}", re.IGNORECASE),
    re.compile(rf"""({_NAME}["']? ?[:=] ?){_QUOTED}""", re.IGNORECASE),
    re.compile(rf"((?:{_NAME}|[?&]key|[?&]code)(?:=|: ))[^\s&;]+", re.IGNORECASE),
    re.compile(r"()\b(?:sk-[\w-]{16,}|citewell_[0-9a-f]{48}|eyJ[\w.-]{30,}|gAAAAA[\w=-]{30,})"),
    re.compile(r"()\$argon2\S+"),
    # PostgreSQL quotes the row that it refused.
    re.compile(r"(DETAIL: +(?:Failing row contains|Key) ).+"),
)


def redact(text: str) -> str:
    for pattern in _SECRETS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text
