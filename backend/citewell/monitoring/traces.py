"""Spans, sent by OTLP over HTTP. Needs the extra `tracing`.

The provider is not made the global one: libraries would then add spans of their own, and those can hold text.
"""

import asyncio
import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from threading import Thread

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from citewell.core.observing import Activity, current_origin

_LAST_WAIT_SECONDS = 2
_QUIET_SECONDS = 300
_KINDS = {"request": SpanKind.SERVER, "model": SpanKind.CLIENT, "job": SpanKind.CONSUMER}
# OpenTelemetry's names, where it has one. Facts that are not listed, like the client's address, stay here.
_NAMES = {"model": "gen_ai.request.model", "tool": "gen_ai.tool.name", "answer": "citewell.channel"}
_VERBS = {"model": "chat", "tool": "execute_tool"}
_FACTS = {
    "method": "http.request.method",
    "route": "http.route",
    "status": "http.response.status_code",
    "purpose": "citewell.purpose",
    "input_tokens": "gen_ai.usage.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
}


class Traces:
    def __init__(self) -> None:
        ours = Resource({"service.name": "citewell", "service.version": version("citewell")})
        host = Resource({"host.name": os.uname().nodename, "process.pid": os.getpid()})
        resource = Resource.create().merge(ours).merge(host).merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("citewell")
        self._propagator = TraceContextTextMapPropagator()
        self._next_complaint = -math.inf
        logging.getLogger(OTLPSpanExporter.__module__).addFilter(self._may_complain)

    @contextmanager
    def span(self, activity: Activity) -> Iterator[None]:
        parent = None if activity.parent is None else self._propagator.extract(activity.parent, Context())
        kind = _KINDS.get(activity.kind, SpanKind.INTERNAL)
        with self._tracer.start_as_current_span(
            activity.kind, parent, kind, record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                yield
            finally:
                if span.is_recording():
                    _describe(span, activity)

    def headers(self) -> dict[str, str]:
        headers: dict[str, str] = {}
        self._propagator.inject(headers)
        return headers

    async def close(self) -> None:
        """A daemon sends what is left, so that a silent collector cannot hold up the exit."""
        sending = Thread(target=self._provider.shutdown, daemon=True)
        sending.start()
        await asyncio.to_thread(sending.join, _LAST_WAIT_SECONDS)
        logging.getLogger(OTLPSpanExporter.__module__).removeFilter(self._may_complain)

    def _may_complain(self, _: logging.LogRecord) -> bool:
        """A dead collector would otherwise crowd everything else out of the system log."""
        if (now := time.monotonic()) < self._next_complaint:
            return False
        self._next_complaint = now + _QUIET_SECONDS
        return True


def _describe(span: Span, activity: Activity) -> None:
    kind, name = activity.kind, activity.name
    span.update_name(name if kind == "request" else f"{_VERBS.get(kind, kind)} {name}")
    attributes = {
        **{_FACTS[key]: value for key, value in activity.facts.items() if key in _FACTS},
        **({_NAMES[kind]: name} if kind in _NAMES else {}),
        "gen_ai.operation.name": _VERBS.get(kind),
        "citewell.outcome": activity.outcome,
        "citewell.request_id": current_origin().request_id,
        "error.type": activity.error,
    }
    span.set_attributes({key: value for key, value in attributes.items() if value is not None})
    if activity.outcome == "failed":
        span.set_status(StatusCode.ERROR)
