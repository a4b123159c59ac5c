"""Whether the evidence is worth reading at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citewell.core.settings import Settings
from citewell.knowledge.terms import codes_in, fold, names_code, passage_text
from citewell.retrieval.evidence import Evidence, Hit

_UNLISTED_RERANKER_THRESHOLD = 0.01
# Where no reranker could judge, a passage must share the question's rarer words, or fewer of them and its meaning.
_COVERAGE_ALONE = 0.35
_COVERAGE_WITH_SIMILARITY = 0.2
_SIMILARITY = 0.6
_COVERAGE_AGAINST_RERANKER = 0.5


@dataclass(frozen=True)
class Admission:
    hits: list[Hit]
    """Best first; empty when the evidence is refused."""
    unknown_code: str | None = None
    """A code that the question names and no passage does."""


def admit(evidence: Evidence, settings: Settings) -> Admission:
    """One strong passage admits the batch, because the answer is often in its weaker neighbour."""
    if codes := sorted(codes_in(evidence.query.text)):
        # A reranker cannot tell KV-4137 from KV-4173, and the code itself is the stronger evidence.
        return _by_code(evidence.hits, codes, settings.synonyms)
    threshold = relevance_needed(evidence, settings)
    return Admission(evidence.hits if any(_is_strong(hit, threshold) for hit in evidence.hits) else [])


def relevance_needed(evidence: Evidence, settings: Settings) -> float:
    return settings.gate_thresholds.get(evidence.reranker or "", _UNLISTED_RERANKER_THRESHOLD)


def admit_for_model(evidence: Evidence, settings: Settings) -> Admission:
    """Drops only what is off topic. Whether the fact is there is left to the model and the check."""
    admission = _on_topic(evidence, settings)
    # A file that was handed in on purpose is never off topic, even to "check this against the policy".
    hits = [hit for hit in evidence.hits if hit.is_enclosed or hit in admission.hits]
    return Admission(hits, admission.unknown_code)


def _on_topic(evidence: Evidence, settings: Settings) -> Admission:
    admission = admit(evidence, settings)
    if admission.hits or admission.unknown_code:
        return admission
    # A reranker overlooks one row among many, and a passage that is only named, as in "summarise the travel policy".
    return Admission(evidence.hits if any(hit.coverage >= _COVERAGE_AGAINST_RERANKER for hit in evidence.hits) else [])


def shares_enough_words(hit: Hit) -> bool:
    is_similar = (hit.similarity or 0) >= _SIMILARITY
    return hit.coverage >= (_COVERAGE_WITH_SIMILARITY if is_similar else _COVERAGE_ALONE)


def _is_strong(hit: Hit, threshold: float) -> bool:
    return shares_enough_words(hit) if hit.relevance is None else hit.relevance >= threshold


def _by_code(hits: list[Hit], codes: Sequence[str], synonyms: Mapping[str, Sequence[str]]) -> Admission:
    admitted: set[int] = set()
    for code in codes:
        aliases = [fold(alias) for phrase, each in synonyms.items() if code in codes_in(phrase) for alias in each]
        holders = {hit.chunk_id for hit in hits if _names(hit, code, aliases)}
        if not holders:
            return Admission([], unknown_code=code)
        admitted |= holders
    return Admission([hit for hit in hits if hit.chunk_id in admitted])


def _names(hit: Hit, code: str, aliases: Sequence[str]) -> bool:
    text = f"{hit.document}\n{passage_text(hit.heading, hit.text)}"
    return names_code(text, code) or any(alias in fold(text) for alias in aliases)
