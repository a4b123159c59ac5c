"""The SQL in a chat model's reply, whatever it is wrapped in and whichever dialect it is in."""

import re

import sqlglot
from sqlglot.errors import ErrorLevel, SqlglotError

from citewell.business_data.schema import Dialect

_FENCED = re.compile(r"(?:```|~~~)(?:(?!select\b|with\b)[\w-]*+[ \t]*+\r?\n|sql\b)?(.*?)(?:```|~~~|\Z)", re.I | re.S)
_STATEMENT = r"\(*+(?:select\b|with\s++(?:recursive\s++)?\S++\s*+(?:as\s*+(?:not\s++)?(?:materialized\s*+)?)?\()"
# In prose, "select" is a word. It opens a statement at the start of a line, after a label, or in capitals.
_OPENING = re.compile(rf"(?:^|:|(?=(?-i:SELECT|WITH)\b))[ \t]{{0,40}}(?P<tick>`)?(?P<sql>{_STATEMENT})", re.I | re.M)
_PROSE_AFTER = re.compile(r"\n[ \t]*+\n(?=[A-Z][a-z]++,? [a-z]|[#*])|(?<=;)\s++(?=[A-Z][a-z]++,? [a-z])")
_SIGNS = {
    "tsql": re.compile(r"\bselect\s++(?:distinct\s++)?top\b|\b(?:getdate|dateadd|datepart)\(|[\s.]\[[a-z_]", re.I),
    "mysql": re.compile(r"`|\b(?:date_format|date_sub|date_add|curdate|year|month|timestampdiff)\(", re.I),
    "sqlite": re.compile(r"\b(?:strftime|julianday)\(", re.I),
    "postgres": re.compile(r"::|\bilike\b|\b(?:date_trunc|to_char|date_part|string_agg|extract)\(", re.I),
}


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


def translated(sql: str, dialect: Dialect) -> str | None:
    """Only where it shows whose SQL it is: read at a guess, a quoted name could become a string."""
    for other, signs in _SIGNS.items():
        if other != dialect and signs.search(sql) and not (other == "mysql" and re.search(r'"|\|\|', sql)):
            try:
                return "; ".join(sqlglot.transpile(sql, read=other, write=dialect, unsupported_level=ErrorLevel.RAISE))
            except (SqlglotError, RecursionError):
                continue
    return None
