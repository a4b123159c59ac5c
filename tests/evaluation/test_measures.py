import gzip
import math

import click
import pytest

from citewell.cli.eval.bounds import breaches, read_bound
from citewell.core.errors import InvalidInputError
from citewell.evaluation.beir import read_benchmark
from citewell.evaluation.rankings import scores_of
from citewell.evaluation.reports import rate
from citewell.evaluation.verdicts import holds_answer
from tests.support.question_sets import json_lines


@pytest.mark.parametrize(
    ("text", "answer", "holds"),
    [
        ("It takes 7–10  Business days.", "7-10 business days", True),
        ("Up to 240 hours.", "240 hour", True),
        ("年假是25天。", "25天", True),
        ("You get 15 days.", "5 days", False),
        ("It costs 25.50.", "25", False),
        ("See the note.", "no", False),
    ],
)
def test_an_answer_is_held_whatever_its_typography_but_not_inside_another(text, answer, holds):
    assert holds_answer(text, [answer]) is holds


def test_a_rate_carries_its_wilson_interval():
    eight, none = rate(8, 10), rate(0, 10)

    assert (eight.share, eight.low, eight.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert (none.low, none.high) == pytest.approx((0, 0.2775), abs=1e-4)
    assert rate(0, 0).share is None


def test_a_ranking_is_scored_against_all_that_is_relevant():
    ranking = ["x", "b", *map(str, range(20)), "a"]

    assert scores_of(ranking, {"a": 3, "b": 2, "unfound": 1}) == pytest.approx(
        {
            "ndcg@10": (2 / math.log2(3)) / (3 + 2 / math.log2(3) + 1 / 2),
            "recall@10": 1 / 3,
            "recall@100": 2 / 3,
            "mrr@10": 1 / 2,
        }
    )
    assert set(scores_of([], {"a": 1}).values()) == {0}


@pytest.fixture
def folder(tmp_path):
    corpus = json_lines(
        {"_id": "a", "title": "A", "text": "1 < 2"}, {"_id": 2, "text": "B"}, {"_id": "empty", "text": ""}
    )
    (tmp_path / "corpus.jsonl.gz").write_bytes(gzip.compress(corpus.encode()))
    (tmp_path / "queries.jsonl").write_text(json_lines(*({"_id": n, "text": f"Query {n}"} for n in "123")))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\r\n1\ta\t2\r\n1\t2\t0\r\n2\ta\t0\r\n")
    (tmp_path / "qrels-train.tsv").write_text("3 0 2 1\n")
    return tmp_path


def test_a_score_of_zero_is_not_relevant(folder):
    benchmark = read_benchmark(folder)

    assert (benchmark.queries, benchmark.judgements) == ({"1": "Query 1"}, {"1": {"a.html": 2}})
    assert [name for name, _ in benchmark.files()] == ["a.html", "2.html"]
    assert read_benchmark(folder, "train").judgements == {"3": {"2.html": 1}}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("qrels.tsv", "1\ta\t1\n1\ta\n", "Line 2"),
        ("qrels.tsv", "9\ta\t1\n", "No query"),
        ("qrels.tsv", "1\tz\t1\n", "No relevant document"),
        ("queries.jsonl", '{"id": "1"}', "Line 1"),
        ("corpus.jsonl.gz", "not packed", "cannot be read"),
    ],
)
def test_a_faulty_benchmark_is_refused_with_its_cause(folder, name, text, said):
    (folder / name).write_text(text)

    with pytest.raises(InvalidInputError, match=said):
        read_benchmark(folder)


def bound(side, given):
    return read_bound(side, given, is_beir=False, is_preview=False)


def test_a_bound_is_met_at_its_value_and_never_by_a_figure_that_was_not_measured():
    figures = {"right": 7 / 10, "wrong": 0.2, "refuses": None}

    assert breaches([bound("min", "Right = 70%"), bound("max", "wrong=0.2")], figures) == []
    assert breaches([bound("min", "right=0.71"), bound("max", "wrong=0.1"), bound("min", "refuses=0")], figures) == [
        "right is 0.7, below --min 0.71.",
        "wrong is 0.2, above --max 0.1.",
        "No question measures refuses, so --min 0 cannot be met.",
    ]


@pytest.mark.parametrize("given", ["wrong=8", "wrong=nan", "wrong", "wrnog=0.1", "ndcg@10=0.5", "worse=0"])
def test_a_bound_that_could_not_fail_is_refused(given):
    with pytest.raises(click.UsageError, match="--max"):
        bound("max", given)
