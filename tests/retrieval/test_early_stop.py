import pytest

from citewell.core.settings import Settings
from citewell.knowledge.access import AccessScope
from citewell.models.manifest import DEFAULT_RERANKER
from citewell.retrieval.retriever import Retriever
from citewell.retrieval.trace import Trace

LEAVE = "Staff get 28 days of annual leave."
ROOMS = [f"Room {number} has a kettle." for number in range(15)]


@pytest.mark.parametrize(
    ("question", "for_one_quote", "gate", "judged"),
    [
        ("How much annual leave do staff get?", True, 0.001, 4),
        ("How much annual leave do staff get?", False, 0.001, 16),
        ("How much annual leave do staff get?", True, 1.0, 16),
        ("Can I boil water in a room?", True, 0.001, 10),
        ("Who won the cup final?", True, 0.001, 16),
    ],
    ids=["a clear winner", "a search", "a winner that the gate would refuse", "a fair one", "no winner"],
)
async def test_only_a_clear_winner_for_one_quote_ends_the_reranking(asker, question, for_one_quote, gate, judged):
    await asker.add([*ROOMS, LEAVE])
    trace = Trace()

    evidence = await Retriever(asker.shelf.database, asker.models).find(
        question,
        earlier=[],
        scope=AccessScope(),
        settings=Settings(gate_thresholds={DEFAULT_RERANKER: gate}),
        emit=lambda _: None,
        trace=trace,
        for_one_quote=for_one_quote,
    )

    assert sum(hit.relevance is not None for hit in trace.final) == judged
    assert evidence.hits[0].text == LEAVE or "leave" not in question
