"""The installed command, in processes of its own."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.embeddings import embedding_service
from tests.support.question_sets import json_lines, new_set
from tests.support.server import DOCUMENTS, body

pytestmark = pytest.mark.slow

PARKING = "# Parking\n\nVisitors park in bay 14, behind the bakery.\n"
QUESTIONS = [{"question": "Where do visitors park?", "answers": ["bay 14"]}, {"question": "Who won the World Cup?"}]


@pytest.fixture
def evaluate(config, urls):
    environment = os.environ | {"CITEWELL_DATABASE_URL": urls.database_url, "CITEWELL_REDIS_URL": urls.redis_url}

    def run(*arguments):
        command = [Path(sys.executable).with_name("citewell"), "eval", *arguments, "--home", config.home]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, env=environment)

    return lambda *arguments: asyncio.to_thread(run, *arguments)


async def test_a_preview_of_a_saved_set_fails_the_job_and_applies_nothing(admin, evaluate):
    await admin.upload("parking.md", PARKING)
    await new_set(admin, *QUESTIONS, name="Office")
    settings = body(await admin.get("/api/admin/settings"))

    done = await evaluate("Office", "--try", "answerThreshold=50", "--max", "worse=0", "--curve")

    assert (done.returncode, done.stderr.strip()) == (1, "Failed: worse is 1, above --max 0.")
    assert "WORSE: Where do visitors park?" in done.stdout
    assert "50 (this run)" in done.stdout
    assert body(await admin.get("/api/admin/settings")) == settings


async def test_documents_are_measured_as_they_are_now_without_a_server(evaluate, tmp_path):
    (pages := tmp_path / "pages").mkdir()
    (pages / "parking.md").write_text(PARKING)
    (questions := tmp_path / "questions.jsonl").write_text(json_lines(*QUESTIONS))
    arguments = questions, "--documents", pages, "--min", "right=1", "--min", "refuses=100%", "--json"

    first = await evaluate(*arguments)
    (pages / "parking.md").unlink()
    (pages / "visitors.md").write_text(PARKING.replace("14", "9"))
    second = await evaluate(*arguments)

    assert (first.returncode, second.returncode) == (0, 1), first.stderr
    assert json.loads(second.stdout)["figures"]["wrong"] == 1
    assert json.loads(second.stdout)["results"][0]["result"]["documents"] == ["visitors.md"]


async def test_a_beir_folder_is_indexed_once_with_the_chosen_model_and_apart(config, admin, evaluate, tmp_path):
    texts = {"p": "Parcels arrive at noon.", "l": "Annual leave is 25 days.", "c/1": "The canteen serves soup."}
    queries = {"1": "When do parcels arrive?", "2": "What does the canteen serve?"}
    (folder := tmp_path / "beir").mkdir()
    for name, rows in {"corpus": texts, "queries": queries}.items():
        (folder / f"{name}.jsonl").write_text(json_lines(*({"_id": key, "text": rows[key]} for key in rows)))
    (folder / "qrels.tsv").write_text("query-id\tcorpus-id\tscore\n1\tp\t1\n1\tl\t0\n2\tc/1\t1\n2\tlost\t1\n")

    async with embedding_service() as service:
        body(await admin.put("/api/admin/ai/embedding", json=service.form("alpha-64", apiKey="sk-the-saved-key")))
        first = await evaluate(folder, "--json", "--min", "nDCG@10=0.8")
        second = await evaluate(folder, "--try", "candidates=2", "--min", "ndcg@10=0.9")

    assert (first.returncode, second.returncode) == (0, 1), first.stderr
    figures = json.loads(first.stdout)["figures"]
    assert [figures[name] for name in ("ndcg@10", "recall@10", "mrr@10")] == pytest.approx([0.8066, 0.75, 1], abs=1e-4)
    assert "0 better, 0 worse" in second.stdout
    assert len(service.embedded("alpha-64", "soup")) == 1
    assert {call.key for call in service.calls} == {"sk-the-saved-key"}
    assert body(await admin.get(DOCUMENTS))["total"] == 0
