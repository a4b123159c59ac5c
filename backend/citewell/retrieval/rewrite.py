"""From what a person typed to what is searched for."""

from collections.abc import Mapping, Sequence

from citewell.core.text import storable
from citewell.retrieval.evidence import Query, Turn
from citewell.retrieval.follow_ups import standalone
from citewell.retrieval.synonyms import synonyms_for


def rewrite(
    question: str, earlier: Sequence[Turn], synonyms: Mapping[str, Sequence[str]], given: str | None = None
) -> Query:
    asked = storable(question).strip()
    text = given or standalone(asked, earlier)
    return Query(asked, text, synonyms_for(text, synonyms))
