"""Reading metrics as Prometheus does, and receiving traces as a collector does."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status
from prometheus_client.parser import text_string_to_metric_families

from tests.support.loopback import on_loopback

METRICS_TOKEN = "scrape-me-0123456789"


class Scrape:
    def __init__(self, text):
        self.text = text
        self._samples = [each for family in text_string_to_metric_families(text) for each in family.samples]

    def __call__(self, name, **labels):
        """The sum of the series that have these labels, or None if there are none."""
        named = [each for each in self._samples if each.name == f"citewell_{name}"]
        values = [each.value for each in named if labels.items() <= each.labels.items()]
        return sum(values) if values else None


async def scrape(client):
    response = await client.get("/metrics")
    assert response.status_code == 200, response.text
    return Scrape(response.text)


@dataclass
class Span:
    name: str
    trace: str
    id: str
    parent: str
    failed: bool
    attributes: dict
    resource: dict


class Collector:
    def __init__(self):
        self.url = None
        self.hangs = False
        self.received = b""
        self.headers = {}
        self.spans = []

    def named(self, name):
        return [span for span in self.spans if span.name == name]

    def lineage(self, span):
        """The names from this span up to the first whose parent is elsewhere."""
        parent = next((each for each in self.spans if each.id == span.parent), None)
        return [span.name, *(self.lineage(parent) if parent else [])]

    async def __call__(self, scope, receive, send):
        content, more = b"", True
        while more:
            message = await receive()
            content, more = content + message.get("body", b""), message.get("more_body")
        assert scope["path"] == "/v1/traces"
        self.received += content
        self.headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        if self.hangs:
            await asyncio.Event().wait()
        for batch in ExportTraceServiceRequest.FromString(content).resource_spans:
            for span in (span for scoped in batch.scope_spans for span in scoped.spans):
                ids = span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()
                failed = span.status.code == Status.STATUS_CODE_ERROR
                self.spans.append(Span(span.name, *ids, failed, _plain(span), _plain(batch.resource)))
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body"})


def _plain(owner):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in owner.attributes}


@asynccontextmanager
async def collecting():
    collector = Collector()
    async with on_loopback(collector) as collector.url:
        yield collector
