"""An honest "not found", with the passages that came nearest."""

from collections.abc import Iterable, Iterator
from itertools import islice

from citewell.assistant.sources import cite
from citewell.core.answers import Citation, Reply
from citewell.retrieval.evidence import Evidence

_NEAREST = 3


def not_found(message: str, passages: Iterable[Citation]) -> Reply:
    return Reply("not_found", message, [], list(islice(passages, _NEAREST)))


def nearest_in(evidence: Evidence) -> Iterator[Citation]:
    return (cite(number, hit, hit.text) for number, hit in enumerate(evidence.hits, start=1))
