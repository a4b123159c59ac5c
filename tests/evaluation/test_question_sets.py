import pytest
from sqlalchemy import func, select

from citewell.db.base import Table
from citewell.db.index_tables import IndexGeneration
from citewell.db.question_set_tables import SetRunRow
from tests.support.accounts import signed_in_as
from tests.support.chat_server import scripted_chat
from tests.support.embeddings import embedding_service
from tests.support.question_sets import SETS, ended, json_lines, new_set, results_of, start_run
from tests.support.server import Client, body, running_server
from tests.support.waiting import eventually

PARKING = "# Parking\n\nVisitors park in bay 14, behind the bakery.\n"
RIGHT = {"question": "Where do visitors park?", "answers": ["bay 14"]}
WRONG = {"question": "Which bay do visitors park in?", "answers": ["bay 9"]}
OFF_TOPIC = {"question": "Who won the 1966 World Cup?", "kind": "off_topic"}
SETTINGS = "/api/admin/settings"


async def row_counts(server):
    """Of every table but those of sets, jobs and the audit log, which records the admin's requests."""
    tables = [table for name, table in Table.metadata.tables.items() if not name.startswith(("set_", "audit", "term_"))]
    async with server.backend.database.session() as session:
        return {table.name: await session.scalar(select(func.count()).select_from(table)) for table in tables}


def counts(tally):
    return [tally[verdict]["count"] for verdict in ("right", "wrong", "refused", "failed")]


async def test_a_run_grades_each_question_and_leaves_no_trace(server, admin):
    await admin.upload("parking.md", PARKING)
    questions = await new_set(admin, RIGHT, WRONG, OFF_TOPIC)
    before = await row_counts(server)

    run = await start_run(admin, questions)
    report = (await ended(admin, run))["report"]

    assert (counts(report["answerable"]), counts(report["unanswerable"])) == ([1, 1, 0, 0], [0, 0, 1, 0])
    assert 0 < report["passed"]["low"] < report["passed"]["share"] == 2 / 3 < report["passed"]["high"] < 1
    assert 0 < report["latency"]["p50Ms"] <= report["latency"]["p95Ms"]
    [missed] = await results_of(admin, run, "missed")
    assert (missed["question"]["question"], missed["result"]["fault"]) == (WRONG["question"], "lacks_answer")
    points = body(await admin.get(f"{run}/curve"))["points"]
    assert [(point["answered"], point["wrong"]) for point in (points[0], points[-1])] == [(2, 1), (0, 0)]
    assert await row_counts(server) == before


async def test_an_import_is_all_or_nothing_and_updates_what_the_set_has(admin):
    questions = await new_set(admin, RIGHT)

    async def imported(*rows):
        return await admin.post(f"{questions}/import", files={"file": ("q.jsonl", json_lines(*rows))})

    assert "line 2" in (await imported(WRONG, {"answers": ["x"]})).json()["detail"]
    assert "both an answer and a refusal" in (await imported(WRONG, {"question": WRONG["question"]})).json()["detail"]
    repeated = await imported(RIGHT | {"answers": ["bakery"]}, OFF_TOPIC, RIGHT)
    assert body(repeated) == {"added": 1, "updated": 1}
    assert (await admin.get(f"{questions}/export")).text == json_lines(
        RIGHT | {"answers": ["bakery", "bay 14"]}, {"kind": "off_topic", "question": OFF_TOPIC["question"]}
    )
    assert (await admin.post(f"{questions}/questions", json=RIGHT)).status_code == 409
    assert (await admin.post(SETS, json={"name": " Office "})).status_code == 409


@pytest.mark.slow
async def test_chat_turns_become_questions_that_pass(admin):
    await admin.upload("parking.md", PARKING)
    await admin.upload("printer.md", "# The Inkwell printer\n\nIt costs 199 euros. Its warranty lasts three years.\n")
    questions = await new_set(admin)
    first = await admin.ask("How much does the Inkwell printer cost?")
    follow_up = await admin.ask("And how long is its warranty?", conversationId=first["conversationId"])
    turns = [first, follow_up, await admin.ask(OFF_TOPIC["question"])]

    added = [body(await admin.post(f"{questions}/turns", json={"runId": turn["runId"]})) for turn in turns]

    assert [(each["document"], each["refusal"]) for each in added] == [*[("printer.md", False)] * 2, (None, True)]
    assert (added[1]["previous"], "three years" in added[1]["answers"][0]) == (added[0]["question"], True)
    assert (await ended(admin, await start_run(admin, questions)))["report"]["passed"]["count"] == 3


@pytest.mark.slow
async def test_each_point_of_the_curve_is_what_a_preview_of_its_threshold_gives(admin):
    await admin.upload("parking.md", PARKING)
    questions = await new_set(admin, RIGHT, WRONG, OFF_TOPIC, {"question": "How much do visitors pay to park?"})
    settings = body(await admin.get(SETTINGS))
    run = await start_run(admin, questions)
    await ended(admin, run)
    points = body(await admin.get(f"{run}/curve"))["points"]
    assert len(points) >= 3

    for point in points:
        run = await start_run(admin, questions, proposal={"settings": {"answerThreshold": point["threshold"]}})
        preview = await ended(admin, run)
        assert counts(preview["report"]["overall"]) == [point["right"], point["wrong"], point["refused"], 0]

    changes = {each["question"]["question"]: each["change"] for each in await results_of(admin, run, "changed")}
    assert (changes[RIGHT["question"]], changes[WRONG["question"]]) == ("worse", "better")
    assert OFF_TOPIC["question"] not in changes
    assert body(await admin.get(SETTINGS)) == settings


@pytest.mark.slow
async def test_a_previewed_embedder_is_searched_while_askers_keep_the_chosen_one(server, admin):
    await admin.upload("parking.md", PARKING)
    questions = await new_set(admin, RIGHT)
    chosen, before = body(await admin.get("/api/admin/ai")), await row_counts(server)
    async with embedding_service() as service:
        reached, release = service.hold("alpha-64", RIGHT["question"])
        form = service.form("alpha-64", apiKey="sk-a-key-for-the-preview")
        run = await start_run(admin, questions, proposal={"embedding": form})
        await eventually(reached.is_set, timeout=300)

        assert (await admin.search("the bakery"))[0]["document"] == "parking.md"
        assert body(await admin.get("/api/admin/ai")) == chosen
        release.set()
        preview = await ended(admin, run)

    assert (preview["status"], counts(preview["report"]["overall"])) == ("completed", [1, 0, 0, 0])
    assert [len(service.embedded("alpha-64", word)) for word in ("bay 14", "bakery")] == [1, 1]
    assert await row_counts(server) == before
    async with server.backend.database.session() as session:
        assert (await session.scalar(select(SetRunRow.proposal)))["models"]["embedding"]["sealed_key"] is None


@pytest.mark.slow
async def test_a_cancelled_preview_leaves_no_index_behind(server, admin):
    await admin.upload("parking.md", PARKING)
    questions = await new_set(admin, RIGHT)

    async def has_one_generation():
        return (await row_counts(server))[IndexGeneration.__tablename__] == 1

    async with embedding_service() as service:
        reached, _ = service.hold("alpha-64", "bay 14")
        run = await start_run(admin, questions, proposal={"embedding": service.form("alpha-64")})
        await eventually(reached.is_set, timeout=300)
        assert not await has_one_generation()

        assert body(await admin.post(f"{run}/cancel"))["status"] == "cancelled"
        await eventually(has_one_generation)


@pytest.mark.slow
async def test_a_previewed_chat_model_writes_only_for_the_preview(server, admin):
    await admin.upload("parking.md", PARKING)
    questions = await new_set(admin, RIGHT)
    before = await row_counts(server)
    async with scripted_chat() as service:
        service.script("Ready, says the trial.", "Visitors park in bay 14 [1].")
        run = await start_run(admin, questions, proposal={"chat": service.form()})
        await ended(admin, run)
        [result] = await results_of(admin, run)

    assert (result["before"]["isWritten"], result["result"]["isWritten"]) == (False, True)
    assert (result["result"]["answer"], result["change"]) == ("Visitors park in bay 14 [1].", "different")
    assert body(await admin.get(f"{run}/curve"))["points"] == []
    assert await row_counts(server) == before


@pytest.mark.slow
async def test_a_preview_that_cannot_be_made_says_why(admin):
    questions = await new_set(admin, RIGHT)

    for form, said in [
        ({"proposal": {"settings": {"answerTreshold": 1}}}, "no such setting"),
        ({"proposal": {}}, "changes nothing"),
        ({"collections": ["Nowhere"]}, "no collection named"),
    ]:
        assert said in (await admin.post(f"{questions}/runs", json=form)).json()["detail"]
    async with embedding_service() as service:
        no_reranker = service.form("alpha-64", provider="tei")
        run = await ended(admin, await start_run(admin, questions, proposal={"rerank": no_reranker}))
    assert (run["status"], run["report"], "404" in run["error"]) == ("failed", None, True)


@pytest.mark.slow
async def test_a_run_has_the_access_of_whom_it_asks_as(server, admin):
    await admin.upload("parking.md", PARKING, "Private")
    questions = await new_set(admin, {"question": RIGHT["question"], "file": "office/parking.md"})

    async with signed_in_as(server, "member"):
        forms = {}, {"user": None}, {"user": "member"}
        runs = [await ended(admin, await start_run(admin, questions, **form)) for form in forms]

    assert [counts(run["report"]["overall"]) for run in runs] == [[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0]]


@pytest.mark.slow
async def test_another_worker_goes_on_where_one_stopped(config, urls, models):
    async with embedding_service() as service:
        async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
            body(await admin.put("/api/admin/ai/embedding", json=service.form("alpha-64")))
            await admin.upload("parking.md", PARKING)
            reached, release = service.hold("alpha-64", "Which bay")
            run = await start_run(admin, await new_set(admin, RIGHT, WRONG))
            await eventually(reached.is_set, timeout=300)
        release.set()
        async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
            finished = await ended(admin, run)

    assert (finished["done"], counts(finished["report"]["overall"])) == (2, [1, 1, 0, 0])
    assert len(service.embedded("alpha-64", RIGHT["question"])) == 1
