"""A backend's observer, which makes of each activity a measurement, a span and perhaps a line in the log."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from citewell.core.observing import Activity, Incident
from citewell.monitoring.logs import ACTIVITY
from citewell.monitoring.metrics import Metrics

if TYPE_CHECKING:
    from citewell.monitoring.traces import Traces

PROBE = "probe"
"""The name with which a request begins if it gets no span, and a line only when it fails."""
_LOGGED_AS = {"request": None, "answer": "channel", "job": "job"}

logger = logging.getLogger(__name__)
activity_logger = logging.getLogger(ACTIVITY)


class Monitor:
    def __init__(self) -> None:
        self.metrics = Metrics()
        self._traces = _traces_if_asked()

    @contextmanager
    def watch(self, activity: Activity) -> Iterator[None]:
        is_probe = activity.kind == "request" and activity.name == PROBE
        began = time.perf_counter()
        with self._traces.span(activity) if self._traces and not is_probe else nullcontext():
            self.metrics.begin(activity)
            try:
                yield
            finally:
                seconds = time.perf_counter() - began
                self.metrics.end(activity, seconds)
                if activity.kind in _LOGGED_AS and not (is_probe and activity.facts["status"] == 200):
                    _log(activity, seconds)

    def note(self, incident: Incident, name: str) -> None:
        self.metrics.note(incident, name)

    def trace_headers(self) -> dict[str, str]:
        return self._traces.headers() if self._traces else {}

    async def close(self) -> None:
        if self._traces:
            await self._traces.close()


def _log(activity: Activity, seconds: float) -> None:
    if activity_logger.isEnabledFor(logging.INFO):
        fields = {"event": activity.kind, **activity.facts, "duration_ms": round(1000 * seconds, 1)}
        if key := _LOGGED_AS[activity.kind]:
            fields |= {key: activity.name, "outcome": activity.outcome}
            message = f"{activity.kind.title()} ({activity.name}): {activity.outcome}"
        else:
            message = f"{activity.name} {activity.facts['status']}"
        activity_logger.info("%s", message, extra={"fields": fields})


def _traces_if_asked() -> "Traces | None":
    """A platform may set these variables for every program, so a fault in them does not stop the start."""
    endpoint, protocol = _otlp("ENDPOINT"), _otlp("PROTOCOL")
    is_off = _variable("OTEL_SDK_DISABLED").lower() == "true" or _variable("OTEL_TRACES_EXPORTER").lower() == "none"
    if is_off or not endpoint:
        return None
    if protocol not in {"", "http/protobuf"}:
        advice = "Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, and name the collector's HTTP port (4318)."
    elif not endpoint.lower().startswith(("http://", "https://")):
        advice = "Give OTEL_EXPORTER_OTLP_ENDPOINT as an address like http://collector:4318."
    else:
        try:
            from citewell.monitoring.traces import Traces

            return Traces()
        except ImportError:
            advice = "They need an extra: in Citewell's folder, run .venv/bin/pip install -e '.[tracing]'."
        except ValueError as error:
            advice = f"Check the OTEL_ variables: {error}"
    logger.warning("No traces are sent. %s", advice)
    return None


def _otlp(name: str) -> str:
    return _variable(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or _variable(f"OTEL_EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
