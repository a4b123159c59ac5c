"""The past of a conversation that its client keeps. What a stored turn would remember is worked out again."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from citewell.assistant.data.inquiry import Inquiry
from citewell.assistant.guardrails.patterns import is_blocked
from citewell.assistant.memory.history import SEARCHES_REMEMBERED, History
from citewell.core.answers import Reply
from citewell.core.settings import Settings
from citewell.retrieval.evidence import Turn
from citewell.retrieval.rewrite import rewrite
from citewell.runs.channels import EarlierTurn
from citewell.runs.data_use import DataUse, LastQuery
from citewell.runs.turns import PastTurn

_QUERIES_REMEMBERED = 4
_LONGEST_QUESTION = 4000
_NO_RUN = UUID(int=0)


async def history_from(turns: Sequence[EarlierTurn], settings: Settings) -> History:
    """A blocked turn is left out, since its client sends it again with every later question."""
    turns = [turn for turn in turns if not await is_blocked(f"{turn.question}\n{turn.answer}", settings)]
    window = [
        PastTurn(_NO_RUN, each.question, each.question, None, Reply("answered", each.answer, [], []), frozenset())
        for each in turns
    ]
    return History(None, window, await asyncio.to_thread(_searches, turns, settings), frozenset())


async def with_last_query(inquiry: Inquiry, history: History) -> Inquiry:
    """The earlier questions are read again, and nothing is run."""
    for turn in history.earlier[-_QUERIES_REMEMBERED:]:
        understood = (await inquiry.read(turn.asked, inquiry.reach.datasets)).understood
        queries = [LastQuery(dataset.id, reading.thread, reading.sql) for dataset, reading in understood]
        inquiry = replace(inquiry, before=DataUse(last=queries[0] if len(queries) == 1 else None))
    return inquiry


def _searches(turns: Sequence[EarlierTurn], settings: Settings) -> list[Turn]:
    searches: list[Turn] = []
    for question in (turn.question[:_LONGEST_QUESTION] for turn in turns[-SEARCHES_REMEMBERED:] if turn.question):
        searches.append(Turn(question, rewrite(question, searches, settings.synonyms, None).text))
    return searches
