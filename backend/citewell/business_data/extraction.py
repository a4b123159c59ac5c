"""The SQL in a chat model's reply, whatever it is wrapped in."""

import re

_FENCED = re.compile(r"(?:```|~~~)(?:(?!select\b|with\b)[\w-]*+[ \t]*+\r?\n|sql\b)?(.*?)(?:```|~~~|\Z)", re.I | re.S)
_STATEMENT = r"\(*+(?:select\b|with\s++(?:recursive\s++)?\S++\s*+(?:as\s*+(?:not\s++)?(?:materialized\s*+)?)?\()"
# In prose, "select" is a word. It opens a statement at the start of a line, after a label, or in capitals.
_OPENING = re.compile(rf"(?:^|:|(?=(?-i:SELECT|WITH)\b))[ \t]{{0,40}}(?P<tick>`)?(?P<sql>{_STATEMENT})", re.I | re.M)
_PROSE_AFTER = re.compile(r"\n[ \t]*+\n(?=[A-Z][a-z]++,? [a-z]|[#*])|(?<=;)\s++(?=[A-Z][a-z]++,? [a-z])")


def sql_in(reply: str) -> str | None:
    """The last block that holds a query, since a model that thinks aloud corrects itself."""
    blocks: list[str] = [block.strip() for block in _FENCED.findall(reply) if block.strip()]
    if queries := [block for block in blocks if _OPENING.search(block)] or blocks:
        return queries[-1]
    if not (opening := _OPENING.search(reply)):
        return None
    text = reply[opening.start("sql") :]
    if reply[: opening.start("sql")].endswith("`"):
        text = text.rpartition("`")[0] or text
    return _PROSE_AFTER.split(text, maxsplit=1)[0].strip()
