import pytest

from citewell.retrieval.fusion import Ranking, fuse_by_rank, seconded


def test_agreement_beats_one_first_place():
    fused = fuse_by_rank([Ranking([1, 2]), Ranking([3, 2])], k=20)
    assert list(fused) == [2, 1, 3]
    assert fused == pytest.approx({2: 21 / 22, 1: 0.5, 3: 0.5})


def test_a_small_k_favours_first_places():
    rankings = [Ranking([1, 5, 6, 2]), Ranking([3, 7, 8, 2])]
    assert [next(iter(fuse_by_rank(rankings, k=k))) for k in (1, 20)] == [1, 2]


def test_a_heavier_ranking_wins_a_disagreement():
    assert list(fuse_by_rank([Ranking([1, 2]), Ranking([2, 1], weight=2)], k=20)) == [2, 1]


def test_a_documents_second_passage_lifts_its_best_and_no_other():
    scores = seconded({1: 0.8, 2: 0.78, 3: 0.5, 4: 0.4}, {1: "alone", 2: "long", 3: "long", 4: "long"})
    assert scores == pytest.approx({1: 0.8, 2: 0.83, 3: 0.5, 4: 0.4})
