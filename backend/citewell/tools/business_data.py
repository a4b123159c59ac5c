"""The tool that reaches the data sources which one caller may ask."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from citewell.business_data.dataset import Dataset
from citewell.business_data.schema import Schema
from citewell.core.sayings import say
from citewell.core.text import typed
from citewell.models.chat import ToolSpec
from citewell.tools.context import ToolContext
from citewell.tools.tool import Tool

_MAX_LENGTH = 1000
_DESCRIBED_LENGTH = 900
_LEAST_FOR_A_SOURCE = 60
_PURPOSE = (
    "Ask the organisation's databases. Use it for counts, totals, averages, rankings, trends and lists of records, "
    "and never work those out from passages. It writes and runs the SQL, and can refine the previous query. Sources:"
)
_PARAMETERS = {
    "type": "object",
    "properties": {
        "question": {"type": "string", "description": "One question that stands alone, in plain words and not SQL."},
        "source": {"type": "string", "description": "A source's name. Left out, the one that fits best."},
    },
    "required": ["question"],
}
QUERY_DATA = ToolSpec("query_business_data", f"{_PURPOSE} those that the asker may use.", _PARAMETERS)


def business_data_tool(datasets: Sequence[Dataset], ask: Callable[[str, str | None], Awaitable[str]]) -> Tool:
    """`ask` takes the question and the source's name, and writes the result out as a numbered source."""

    async def run(arguments: dict[str, Any], _: ToolContext) -> str:
        question = typed(arguments["question"], what="question", max_length=_MAX_LENGTH)
        return await ask(question, arguments.get("source", "").strip() or None)

    length = max(_DESCRIBED_LENGTH // len(datasets), _LEAST_FOR_A_SOURCE)
    lines = [f"- {dataset.name}: {contents(dataset.schema, length)}" for dataset in datasets]
    return Tool(ToolSpec(QUERY_DATA.name, "\n".join([_PURPOSE, *lines]), _PARAMETERS), run, retrieves=True)


def contents(schema: Schema, length: int) -> str:
    """Its measures and its most central tables, in about so many characters."""
    joined = Counter(name for join in schema.joins for name in (join.table, join.to_table))
    tables = sorted(schema.tables, key=lambda table: (not table.description, -joined[table.full_name]))
    names = [*(measure.name for measure in schema.measures), *(table.name for table in tables)]
    if len(tables) == 1:
        names += [column.name for column in tables[0].columns]
    for count, name in enumerate(names):
        if (length := length - len(name) - 2) < 0 and count:
            return say("and_more", names=", ".join(names[:count]), count=len(names) - count)
    return ", ".join(names)
