from uuid import uuid4

import pytest

from citewell.core.settings import Settings
from citewell.retrieval.evidence import Evidence, Hit, Query
from citewell.retrieval.gate import admit


def admitted(question, *hits, reranker="first", **settings):
    found = [Hit(index, uuid4(), "a.md", 1, (), None, text, 1.0, **scores) for index, (text, scores) in enumerate(hits)]
    evidence = Evidence(Query(question, question), found, reranker)
    return [hit.text for hit in admit(evidence, Settings(**settings)).hits]


def test_the_batch_stands_or_falls_by_its_rerankers_threshold():
    hits = ("weak", {"relevance": 0.01}), ("fair", {"relevance": 0.3})
    thresholds = {"first": 0.2, "second": 0.5}

    assert admitted("Why?", *hits, reranker="first", gate_thresholds=thresholds) == ["weak", "fair"]
    assert admitted("Why?", *hits, reranker="second", gate_thresholds=thresholds) == []


@pytest.mark.parametrize(
    ("coverage", "similarity", "passes"), [(0.8, 0.1, True), (0.25, 0.8, True), (0.25, 0.1, False), (0, 0.95, False)]
)
def test_without_a_rerankers_judgement_shared_words_decide(coverage, similarity, passes):
    hit = ("text", {"coverage": coverage, "similarity": similarity})

    assert bool(admitted("Warum?", hit, reranker=None)) is passes


def test_only_passages_that_name_the_code_are_admitted():
    hits = ("KV-41370 costs 5", {"relevance": 0.99}), ("KV-4137 costs 6", {"relevance": 0.0})

    assert admitted("price of kv4137", *hits) == ["KV-4137 costs 6"]
    assert admitted("price of KV-4999", *hits) == []
    assert admitted("price of KV-4137 and KV-4999", *hits) == []


def test_a_synonym_stands_in_for_its_own_code_only():
    hit = ("The mail suite costs 6", {"relevance": 0.9})
    synonyms = {"M365": ["mail suite"], "price": ["costs"]}

    assert admitted("price of M365", hit, synonyms=synonyms) == [hit[0]]
    assert admitted("price of M366", hit, synonyms=synonyms) == []
