"""Finding what is stored under the secret key, and naming it for a person."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass

import asyncpg

from citewell.backup.catalog import quoted, read_tables
from citewell.business_data.engines.addresses import is_whole_address
from citewell.core.errors import SetupError
from citewell.core.secrets import SecretBox

_TOKEN = re.compile(r"gAAAAA[A-Za-z0-9_-]{90,}=*")
_ALSO_SEALED = {("settings", "value"), ("checkpoints", "data"), ("set_runs", "proposal")}
"""Besides every column whose name begins with `sealed`."""
_PURPOSES = {
    "model_choices": "the key of the {role} model",
    "index_generations": "the key of the embedding model",
    "data_sources": "the URL of the data source “{name}”",
    "tool_services": "the headers of the tool service “{name}”",
    "widgets": "the secret of the widget “{name}” (make a new one, and give it to the site)",
    "sync_sources": "the secret key for following {location}",
    "sealedModelProxy": "the proxy for models",
    "singleSignOn": "the client secret for single sign-on",
    **dict.fromkeys(("checkpoints", "plan_runs", "set_runs"), "runs that had not ended (start them again)"),
}


@dataclass(frozen=True)
class Sealed:
    purpose: str
    token: str


async def read_sealed(connection: asyncpg.Connection) -> list[Sealed]:
    found = []
    for table, columns in (await read_tables(connection)).items():
        for column in columns:
            if not column.startswith("sealed") and (table, column) not in _ALSO_SEALED:
                continue
            query = f"SELECT to_json(held)::text FROM {quoted(table)} AS held WHERE {quoted(column)}::text ~ $1"
            for (text,) in await connection.fetch(query, _TOKEN.pattern):
                row = defaultdict(str, json.loads(text))
                if table == "data_sources" and is_whole_address(row["address"]):
                    continue
                purpose = _PURPOSES.get(row["key"] if table == "settings" else table, f"a secret in {table}.{column}")
                found += [Sealed(purpose.format_map(row), token) for token in _TOKEN.findall(str(row[column]))]
    return found


def purposes(sealed: list[Sealed]) -> list[str]:
    return sorted({each.purpose for each in sealed})


def unreadable(sealed: list[Sealed], box: SecretBox) -> list[str]:
    """What each is for."""
    return purposes([each for each in sealed if not _opens(each.token, box)])


def _opens(token: str, box: SecretBox) -> bool:
    try:
        box.open(token, remember=False)
    except SetupError:
        return False
    return True
