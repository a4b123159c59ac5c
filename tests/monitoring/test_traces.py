import sys

import pytest

from citewell.core.observing import Origin, observed, originating
from citewell.monitoring.monitor import Monitor
from tests.support.chat_server import Refuse, Say, scripted_chat
from tests.support.monitoring import collecting
from tests.support.server import Client, body, running_server
from tests.support.waiting import eventually

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
LEAVE = "Every zebra gets 25 days of paid leave a year."


@pytest.fixture
async def collector(monkeypatch):
    async with collecting() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "50")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield collector


@pytest.mark.slow
async def test_a_trace_goes_from_the_caller_through_answer_and_job_without_any_text(
    config, urls, models, collector, monkeypatch
):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "handbook")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=docs")
    async with (
        running_server(config, urls, models) as server,
        Client(server.url, server.admin_token) as admin,
        scripted_chat() as model,
    ):
        await admin.get("/api/health")
        await admin.get("/api/portal", headers={"traceparent": f"00-{TRACE}-{CALLER}-00"})
        body(await admin.put("/api/admin/ai/chat", json=model.form(), headers={"traceparent": "nonsense"}))
        admin.headers["traceparent"] = f"00-{TRACE}-{CALLER}-01"
        await admin.upload("zebra.md", LEAVE)
        calls = [("search_knowledge", {"query": "zebra leave"}), ("zebra", {})]
        model.script(Refuse(500, "No zebra"), Say(calls=calls), Say(f"{LEAVE} [1]", input_tokens=50))
        await admin.ask("How many days of paid leave does a zebra get?")
        await eventually(lambda: collector.named("POST /api/chat") and collector.named("job ingest"))

    [request], [job] = collector.named("POST /api/chat"), collector.named("job ingest")
    assert (request.trace, request.parent, request.attributes["http.response.status_code"]) == (TRACE, CALLER, 200)
    assert (request.resource["service.name"], collector.headers["x-team"]) == ("handbook", "docs")
    assert collector.lineage(job) == ["job ingest", "POST /api/admin/knowledge/documents"]
    tries = [span for span in collector.named("chat scripted") if span.attributes["citewell.purpose"] == "answer"]
    assert [(span.failed, span.attributes.get("gen_ai.usage.input_tokens")) for span in tries] == [
        (True, None),
        (False, 0),
        (False, 50),
    ]
    above = ["stage write", "answer api", "POST /api/chat"]
    assert collector.lineage(tries[0]) == ["chat scripted", *above]
    [search] = collector.named("execute_tool search_knowledge")
    assert collector.lineage(search)[1:] == above
    assert collector.named("PUT /api/admin/ai/{role}")[0].trace != TRACE
    assert collector.named("GET /api/health") == collector.named("GET /api/portal") == []
    assert b"zebra" not in collector.received.lower()


async def test_an_error_reaches_the_collector_without_its_message(collector):
    monitor = Monitor()
    with originating(Origin(monitor)), pytest.raises(KeyError), observed("stage", "read"):
        raise KeyError("zebra")
    [span] = await eventually(lambda: collector.spans)
    await monitor.close()

    assert (span.name, span.failed, span.attributes["error.type"]) == ("stage read", True, "KeyError")
    assert span.resource["service.name"] == "citewell"
    assert b"zebra" not in collector.received


@pytest.mark.slow
async def test_a_collector_that_hangs_holds_up_neither_requests_nor_the_stop(
    config, urls, models, collector, monkeypatch
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "100000")
    collector.hangs = True
    async with running_server(config, urls, models, worker=False) as server, Client(server.url) as guest:
        body(await guest.get("/api/portal"))
        await eventually(lambda: collector.received)
        assert (await guest.ask("Hello"))["answer"]

    assert collector.spans == []


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({}, ".[tracing]"),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, "http/protobuf"),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "127.0.0.1:1"}, "an address like"),
        ({"OTEL_SDK_DISABLED": "true"}, None),
        ({"OTEL_TRACES_EXPORTER": "none"}, None),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": ""}, None),
    ],
)
def test_traces_that_are_asked_for_and_cannot_be_sent_are_explained(monkeypatch, caplog, variables, advice):
    monkeypatch.delitem(sys.modules, "citewell.monitoring.traces", raising=False)
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.http.trace_exporter", None)
    for name, value in ({"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1"} | variables).items():
        monkeypatch.setenv(name, value)

    Monitor()

    told = [record.getMessage() for record in caplog.records if record.name == "citewell.monitoring.monitor"]
    assert [advice in each for each in told] == ([True] if advice else [])
