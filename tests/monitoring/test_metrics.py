import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, text, update

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.observing import Origin, observed, originating
from citewell.db.run_tables import Run
from citewell.monitoring.metrics import MOST_NAMES
from citewell.monitoring.monitor import Monitor
from citewell.runs.callers import OPERATOR
from tests.support.a2a import agent_at, send
from tests.support.accounts import signed_in_as, with_key
from tests.support.chat_server import Refuse, Say, scripted_chat
from tests.support.mcp import mcp_client
from tests.support.monitoring import METRICS_TOKEN, scrape
from tests.support.server import Client, body, events_of, running_server
from tests.support.waiting import eventually
from tests.support.widgets import add_widget, token_for, visitor

ROOT = Path(__file__).parents[2]
LEAVE = "Every employee gets 25 days of paid leave a year."
QUESTION = "How many days of paid leave do I get?"


async def test_only_admins_and_the_token_may_read_metrics(server, admin, guest, scraper):
    async with (
        signed_in_as(server, "editor", "editor") as editor,
        with_key(server, admin, "ask") as asking_key,
        with_key(server, admin, "admin") as admin_key,
        Client(server.url, METRICS_TOKEN[:-1]) as guesser,
    ):
        callers = guest, guesser, editor, asking_key, admin, admin_key, scraper
        statuses = [(await each.get("/metrics")).status_code for each in callers]

    assert statuses == [401, 401, 403, 403, 200, 200, 200]
    assert (await scraper.get("/api/admin/settings")).status_code == 401
    assert (await scraper.get("/metrics")).headers["content-type"] == "text/plain; version=0.0.4; charset=utf-8"


@pytest.mark.parametrize("token", ["short", "has a space in the middle", "ü" * 20])
def test_a_token_that_is_weak_or_cannot_be_sent_is_refused(token):
    with pytest.raises(SetupError, match="CITEWELL_METRICS_TOKEN needs"):
        Config(metrics_token=token)


async def test_a_written_answer_is_counted_and_no_label_holds_what_was_typed(admin, guest, scraper, chat_server):
    document = await admin.upload("zebra.md", LEAVE)
    search = Say(calls=[("search_knowledge", {"query": "zebra leave"})], input_tokens=100)
    chat_server.script(Refuse(500), Say(calls=[("zebra", {})]), search, "", Say(f"{LEAVE} [1]", input_tokens=50))

    assert (await guest.ask(f"{QUESTION} Zebra"))["outcome"] == "answered"
    await guest.post("/zebra?zebra=1")
    await guest.get("/api/zebra")
    seen = await scrape(scraper)

    assert seen("answers_total", channel="api", outcome="answered") == seen("answers_total") == 1
    assert (seen("answer_seconds_count"), seen("answers_in_hand")) == (1, 0)
    for stage in ("search", "rerank", "write", "check"):
        assert seen("stage_seconds_sum", stage=stage, outcome="ok") > 0
    assert seen("guard_trips_total", guard="unusable-reply") == seen("guard_trips_total") == 1
    assert [seen("model_calls_total", purpose="answer", outcome=each) for each in ("ok", "failed")] == [4, 1]
    assert [seen("tokens_total", model="scripted", direction=each) for each in ("input", "output")] == [150, 2]
    assert seen("tool_calls_total", tool="search_knowledge", outcome="ok") == 1
    assert seen("tool_calls_total", tool="(unknown)", outcome="failed") == 1
    assert seen("documents_ingested_total", result="ready") == 1
    assert seen("http_requests_total", method="POST", route="/api/chat", status="200") == 1
    assert seen("http_requests_total", route="/api/admin/knowledge/documents/{id}", status="200") >= 1
    assert seen("http_requests_total", route="(none)") == 2
    assert "zebra" not in seen.text.lower()
    assert document["id"] not in seen.text
    for page in ("docs/monitoring.md", "deploy/prometheus/alerts.yml"):
        named = set(re.findall(r"citewell_[a-z_]+", (ROOT / page).read_text()))
        assert named
        assert {name for name in named if name.removesuffix("_bucket") not in seen.text} == set()


async def test_the_queue_counts_what_waits_and_says_nothing_while_the_database_is_down(
    config, urls, models, databases, database_url
):
    jobs = """
        INSERT INTO pgqueuer (priority, entrypoint, status, execute_after, heartbeat) VALUES
        (0, 'ingest', 'queued', now() - interval '1 hour', now()),
        (0, 'ingest:heavy', 'picked', now() - interval '2 days', now() - interval '1 minute'),
        (0, 'ingest', 'picked', now() - interval '2 days', now() + interval '1 hour'),
        (0, 'discard-file', 'queued', now() + interval '1 hour', now())
    """
    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(server.url, METRICS_TOKEN) as scraper,
    ):
        idle = await scrape(scraper)
        async with server.backend.database.begin() as session:
            await session.execute(text(jobs))
        behind = await scrape(scraper)
        async with databases.outage(database_url):
            down = await scrape(scraper)

    assert (idle("queue_depth"), idle("queue_oldest_job_seconds"), idle("service_up")) == (0, 0, 2)
    assert [behind("queue_jobs", kind="ingest", state=each) for each in ("waiting", "running")] == [2, 1]
    assert (behind("queue_depth"), behind("queue_jobs", state="delayed")) == (2, 1)
    assert 3600 <= behind("queue_oldest_job_seconds") < 86400
    assert (down("service_up", service="postgresql"), down("service_up", service="redis")) == (0, 1)
    assert down("queue_depth") is None


def test_names_are_bounded_and_two_backends_count_apart():
    one, other = Monitor(), Monitor()
    with originating(Origin(one)):
        for number in [*range(MOST_NAMES + 5), 0]:
            with observed("tool", f"tool_{number}"):
                pass

    def calls(monitor, tool):
        return monitor.metrics.registry.get_sample_value("citewell_tool_calls_total", {"tool": tool, "outcome": "ok"})

    assert (calls(one, "tool_0"), calls(one, "(other)"), calls(other, "tool_0")) == (2, 5, None)


@pytest.mark.slow
async def test_each_channel_has_its_own_outcomes(server, admin, guest, scraper):
    await admin.upload("leave.md", LEAVE)
    await admin.upload("broken.pdf", b"%PDF-1.7 and nothing more")

    await guest.post("/api/chat", json={"question": "Who won the cup?"}, headers={"X-Requested-With": "citewell"})
    widget = await add_widget(admin)
    async with visitor(server, widget, token=token_for(widget)) as page:
        await page.ask_streaming(QUESTION)
    chat = {"model": "citewell", "messages": [{"role": "user", "content": QUESTION}]}
    body(await admin.post("/v1/chat/completions", json=chat))
    async with mcp_client(admin) as session:
        await session.call_tool("ask", {"question": QUESTION})
    await send(await agent_at(admin), QUESTION)
    seen = await scrape(scraper)

    assert seen("answers_total", channel="portal", outcome="not_found") == 1
    assert [seen("answers_total", channel=each) for each in ("widget", "openai", "mcp", "a2a", "api")] == [1] * 4 + [0]
    assert seen("documents_ingested_total", result="failed") == 1


@pytest.mark.slow
async def test_answers_in_hand_refused_stopped_and_lost(config, urls, models):
    async with (
        running_server(config.model_copy(update={"max_answers": 1}), urls, models) as server,
        Client(server.url, server.admin_token) as admin,
        scripted_chat() as model,
    ):
        await admin.upload("leave.md", LEAVE)
        body(await admin.put("/api/admin/ai/chat", json=model.form()))
        model.script(Say("Every", hang=True))
        async with admin.stream("POST", "/api/chat/stream", json={"question": QUESTION}) as response:
            events = events_of(response)
            run_id = (await anext(events)).data["runId"]
            await eventually(model.asked)
            assert (await admin.post("/api/chat", json={"question": QUESTION})).status_code == 503
            busy = await scrape(admin)
            body(await admin.post(f"/api/chat/runs/{run_id}/stop"))
            assert [event async for event in events][-1].data["outcome"] == "stopped"
        asker = replace(OPERATOR, account=await server.backend.sessions.account_of(server.admin_token))
        turn = await server.backend.conversations.add_turn(asker, None, QUESTION, [])
        async with server.backend.database.begin() as session:
            await session.execute(update(Run).values(heartbeat_at=func.now() - timedelta(minutes=1)))
        await admin.get(f"/api/chat/runs/{turn.id}/events")
        after = await scrape(admin)

    assert (busy("answers_in_hand"), busy("overload_refusals_total")) == (1, 1)
    assert (after("answers_in_hand"), after("answers_total", outcome="stopped")) == (0, 1)
    assert after("answers_lost_total", kind="question") == 1
