"""The tools that every caller gets, as MCP clients see them."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from citewell.api.chat import CollectionNames
from citewell.assistant.data.replies import as_text
from citewell.business_data.dataset import Dataset
from citewell.core.hits import SearchHit
from citewell.core.shapes import Shape
from citewell.models.chat import ToolSpec
from citewell.tools.business_data import contents

_DESCRIBED_SOURCES = 20
_CONTENTS_LENGTH = 120

_Collections = Annotated[CollectionNames, Meta(description="Names of collections. Left out, all that you may read.")]
_Conversation = Annotated[str, Meta(description="From an earlier result, to ask a follow-up.", max_length=100)]
_Question = Annotated[str, Meta(description="One question, in plain words.")]


class Search(Shape, frozen=True, forbid_unknown_fields=True):
    query: Annotated[str, Meta(description="A short question or a few words.")]
    collections: _Collections = field(default_factory=list)
    limit: Annotated[int, Meta(ge=1, le=100)] = 10


class Ask(Shape, frozen=True, forbid_unknown_fields=True):
    question: _Question
    conversation_id: _Conversation = ""
    collections: _Collections = field(default_factory=list)


class QueryData(Shape, frozen=True, forbid_unknown_fields=True):
    question: _Question
    conversation_id: _Conversation = ""
    data_source: Annotated[str, Meta(description="A source's name. Left out, the best fit.", max_length=200)] = ""


OwnCall = Search | Ask | QueryData
OWN_TOOLS: dict[str, type[OwnCall]] = {"search": Search, "ask": Ask, "query_data": QueryData}


def own_specs(datasets: Sequence[Dataset]) -> list[ToolSpec]:
    sources = [f"- {each.name}: {contents(each.schema, _CONTENTS_LENGTH)}" for each in datasets[:_DESCRIBED_SOURCES]]
    descriptions = {
        "search": "Find passages in the organisation's documents, best first. Even a weak match is listed, so read "
        "a passage before you rely on it.",
        "ask": "Answer a question from the organisation's documents and data, with numbered sources. Where they hold "
        "no answer, it says so.",
        "query_data": "Ask the organisation's databases for counts, totals, rankings, trends or records, in plain "
        "words and not SQL. Gives the rows and the read-only SQL that ran. "
        + ("\n".join(["Sources:", *sources]) if sources else "No data source is open to you at present."),
    }
    return [ToolSpec(name, descriptions[name], _schema(shape)) for name, shape in OWN_TOOLS.items()]


def hits_text(hits: Sequence[SearchHit]) -> str:
    passages = []
    for number, hit in enumerate(hits, 1):
        place = as_text(" › ".join([hit.document, *hit.heading])) + (f", page {hit.page}" if hit.page else "")
        passages.append(f"[{number}] {place}\n{hit.text}")
    return "\n\n".join(passages) or "No passage was found."


def _schema(shape: type[OwnCall]) -> dict[str, Any]:
    schema: dict[str, Any] = msgspec.json.schema(shape)["$defs"][shape.__name__]
    return schema
