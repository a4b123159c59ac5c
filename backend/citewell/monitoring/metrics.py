"""What this process has done since it started, as Prometheus counts it."""

from collections import defaultdict
from importlib.metadata import version
from itertools import product
from typing import assert_never, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from citewell.core.answers import Outcome
from citewell.core.events import Guard
from citewell.core.observing import Activity, Incident

MOST_NAMES = 200
"""Of tools, of models and of purposes. Admins and plug-ins name them, so nothing else bounds their number."""
_CHANNELS = ("portal", "api", "widget", "openai", "mcp", "a2a", "plan")
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("citewell_build", "The release.", registry=registry).info({"version": version("citewell")})

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"citewell_{name}", meaning, labels, registry=registry)

        def timer(name: str, meaning: str, *labels: str) -> Histogram:
            return Histogram(f"citewell_{name}_seconds", meaning, labels, registry=registry, buckets=_SECONDS)

        self._requests = counter("http_requests", "Requests served.", "method", "route", "status")
        self._request_time = timer("http_request", "Time to a response's last byte.", "method", "route")
        self._answers = counter("answers", "Answers ended.", "channel", "outcome")
        self._answer_time = timer("answer", "Time of answers that were not stopped and did not fail.", "channel")
        self._stage_time = timer("stage", "Time in a stage of an answer or a search.", "stage", "outcome")
        self._model_calls = counter("model_calls", "Tries at a chat model.", "model", "purpose", "outcome")
        self._model_time = timer("model_call", "Time of a try at a chat model.", "model")
        self._tokens = counter("tokens", "Tokens that chat models reported.", "model", "purpose", "direction")
        self._tool_calls = counter("tool_calls", "Calls of tools.", "tool", "outcome")
        self._tool_time = timer("tool_call", "Time of a tool's call.", "tool")
        self._jobs = counter("jobs", "Tries at background jobs.", "kind", "outcome")
        self._job_time = timer("job", "Time of a try at a job.", "kind")
        self._in_hand = Gauge("citewell_answers_in_hand", "Answers being worked on.", registry=registry)
        self._incidents: dict[Incident, Counter] = {
            "guard": counter("guard_trips", "Guards that tripped.", "guard"),
            "document": counter("documents_ingested", "Versions of documents that were read.", "result"),
            "lost": counter("answers_lost", "Runs closed because their process had fallen silent.", "kind"),
        }
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        self._begin_at_zero()

    def begin(self, activity: Activity) -> None:
        if activity.kind == "answer":
            self._in_hand.inc()

    def end(self, activity: Activity, seconds: float) -> None:
        name, outcome, facts = activity.name, activity.outcome, activity.facts
        match activity.kind:
            case "request":
                self._requests.labels(facts["method"], facts["route"], facts["status"]).inc()
                self._request_time.labels(facts["method"], facts["route"]).observe(seconds)
            case "answer":
                self._in_hand.dec()
                self._answers.labels(name, outcome).inc()
                if outcome not in {"stopped", "failed"}:
                    self._answer_time.labels(name).observe(seconds)
            case "stage":
                self._stage_time.labels(name, outcome).observe(seconds)
            case "model":
                model, purpose = self._bounded("model", name), self._bounded("purpose", str(facts["purpose"]))
                self._model_calls.labels(model, purpose, outcome).inc()
                self._model_time.labels(model).observe(seconds)
                for direction in ("input", "output"):
                    self._tokens.labels(model, purpose, direction).inc(int(facts.get(f"{direction}_tokens", 0)))
            case "tool":
                tool = self._bounded("tool", name)
                self._tool_calls.labels(tool, outcome).inc()
                if outcome != "declined":
                    self._tool_time.labels(tool).observe(seconds)
            case "job":
                self._jobs.labels(name, outcome).inc()
                self._job_time.labels(name).observe(seconds)
            case _:
                assert_never(activity.kind)

    def note(self, incident: Incident, name: str) -> None:
        self._incidents[incident].labels(name).inc()

    def _bounded(self, label: str, name: str) -> str:
        if len(known := self._names[label]) < MOST_NAMES:
            known.add(name)
        return name if name in known else "(other)"

    def _begin_at_zero(self) -> None:
        """`increase` misses the first count of a series that appears with it."""
        for channel, outcome in product(_CHANNELS, get_args(Outcome)):
            self._answers.labels(channel, outcome)
        known: dict[Incident, tuple[str, ...]] = {
            "guard": (*get_args(Guard), "sql"),
            "document": ("ready", "failed"),
            "lost": ("question", "step"),
        }
        for incident, names in known.items():
            for name in names:
                self._incidents[incident].labels(name)
